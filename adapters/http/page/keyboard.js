// Keys for the app. Text comes through a hidden field, so that dead keys and input methods work.

import { find } from "./dom.js";
import { send, sendJoined } from "./remote.js";
import { isRunning, state } from "./state.js";

/** The one key that never reaches the app. */
export const LEAVE_KEY = "F8";

const SILENT = /^(Shift|Control|Alt|AltGraph|Meta|OS|Super|Hyper|Fn|(Caps|Num|Scroll)Lock|Dead|Compose|Process|Unidentified)$/;
/** @type {Record<string, string>} */
const NAMES = { Enter: "Return", " ": "space", "+": "plus", "{": "braceleft", "}": "braceright" };
const IS_MAC = navigator.userAgent.includes("Mac OS");

/**
 * Command stands for Ctrl, which is what the app's shortcuts use.
 * @param {MouseEvent | KeyboardEvent} event
 */
export function modifiersOf({ ctrlKey, altKey, shiftKey, metaKey }) {
  const held = { ctrl: ctrlKey || (IS_MAC && metaKey), alt: altKey, shift: shiftKey, super: metaKey && !IS_MAC };
  return Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? [name] : []));
}

/**
 * `null` for what the hidden field is to handle: text, and pasting the person's own clipboard.
 * @param {KeyboardEvent} event
 */
function chordOf(event) {
  const { key } = event;
  if (event.isComposing || key === LEAVE_KEY || SILENT.test(key)) return null;
  const modifiers = modifiersOf(event);
  const isCharacter = [...key].length === 1;
  const makesText = modifiers.every((it) => it === "shift" || (IS_MAC && it === "alt"));
  if (isCharacter && (makesText || event.getModifierState("AltGraph"))) return null;
  const name = NAMES[key] ?? (isCharacter ? key.toLowerCase() : key.replace("Arrow", ""));
  const chord = [...modifiers, name].join("+");
  return chord === "ctrl+shift+v" ? null : chord;
}

export function setUpKeyboard() {
  const field = find("keys", HTMLTextAreaElement);
  const typeText = () => {
    const text = field.value;
    field.value = "";
    if (text) sendJoined("type", { text }, (waiting) => ({ text: waiting.text + text }));
  };
  /** @param {KeyboardEvent} event */
  const press = (event) => {
    const isElsewhere = event.target !== field && event.target instanceof Element && event.target.matches("input, textarea");
    if (state.mode !== "control" || !isRunning() || isElsewhere || document.querySelector("dialog[open]")) return;
    // Whatever was clicked last, the key is the app's. Its text goes to what has the focus now.
    field.focus({ preventScroll: true });
    if (event.key !== LEAVE_KEY) event.stopPropagation();
    const chord = chordOf(event);
    if (chord === null) return;
    event.preventDefault();
    // A held key repeats only as fast as the app takes it.
    if (event.repeat) sendJoined("key", { chord }, (waiting) => (waiting.chord === chord ? waiting : null));
    else send("key", { chord });
  };
  addEventListener("keydown", press, { capture: true });
  field.oninput = (event) => (event instanceof InputEvent && event.isComposing) || typeText();
  field.addEventListener("compositionend", typeText);
}
