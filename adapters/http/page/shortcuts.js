// The page's own keys, and the sheet that lists them.

import { find, make, part } from "./dom.js";
import { copySelector, toggleJson } from "./inspector.js";
import { LEAVE_KEY } from "./keyboard.js";
import { openLauncher } from "./launcher.js";
import { select } from "./picker.js";
import { toggleRecording } from "./recorder.js";
import { showNeighbour } from "./sessions.js";
import { setMode, toggleZoom } from "./stage.js";
import { state, update } from "./state.js";
import { toggleTheme } from "./theme.js";

const sheet = find("sheet", HTMLDialogElement);

/** One with no function is handled where it applies. @type {[key: string, meaning: string, run?: () => unknown][]} */
const SHORTCUTS = [
  ["I", "Inspect", () => setMode("inspect")],
  ["C", "Control the app", () => setMode("control")],
  [LEAVE_KEY, "Leave or take control", () => setMode(state.mode === "control" ? "inspect" : "control")],
  ["Ctrl+Shift+V", "Type your clipboard"],
  ["R", "Record, or finish", toggleRecording],
  ["Z", "Actual size, or fit", toggleZoom],
  ["/", "Search the elements", () => part("search").focus()],
  ["↑ ↓ ← →", "Move in the tree"],
  ["S", "Copy the selector", copySelector],
  ["J", "Show the element as JSON", toggleJson],
  ["Escape", "Select nothing", () => select(null)],
  ["1", "Actions", () => update({ tab: "feed" })],
  ["2", "Logs", () => update({ tab: "logs" })],
  ["3", "Recorder", () => update({ tab: "recorder" })],
  ["[", "Previous session", () => showNeighbour(-1)],
  ["]", "Next session", () => showNeighbour(1)],
  ["N", "Start an app", openLauncher],
  ["T", "Light or dark", toggleTheme],
  ["?", "This sheet", () => sheet.showModal()],
];

/** @param {KeyboardEvent} event */
function handle(event) {
  const { key, target } = event;
  const hasModifier = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (event.defaultPrevented || event.repeat || hasModifier || document.querySelector("dialog[open]")) return;
  if (target instanceof HTMLElement && target.matches("input, textarea, select") && key !== LEAVE_KEY) {
    if (key === "Escape" && !event.isComposing) target.blur();
    return;
  }
  // Keys that were meant for an app which has just ended are no commands.
  if (state.mode === "control" && key !== LEAVE_KEY) return;
  const run = SHORTCUTS.find(([name]) => name.toLowerCase() === key?.toLowerCase())?.[2];
  if (!run) return;
  event.preventDefault();
  run();
}

export function setUpShortcuts() {
  const rows = SHORTCUTS.map(([key, meaning]) => make("div", "", make("dt", "", meaning), make("dd", "", make("kbd", "", key))));
  part("shortcuts").append(...rows);
  part("help").onclick = () => sheet.showModal();
  document.addEventListener("keydown", handle);
}
