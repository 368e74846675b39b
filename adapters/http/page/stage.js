// Around the picture: its size, the boxes on it, the two modes, and what stands in for it.

import { complain, find, part, say } from "./dom.js";
import { LEAVE_KEY } from "./keyboard.js";
import { placeOf } from "./picture.js";
import { send } from "./remote.js";
import { howItEnded, removeSession } from "./sessions.js";
import { currentSession, isRunning, nodeOf, state, update, watch } from "./state.js";

const screen = part("screen");
const keys = part("keys");

/** @param {typeof state.mode} mode */
export function setMode(mode) {
  if (mode === "control" && (state.link !== "open" || state.name === null)) return;
  update({ mode });
  if (mode === "control") keys.focus({ preventScroll: true });
  else keys.blur();
}

export function toggleZoom() {
  part("zoom").ariaPressed = String(part("viewport").classList.toggle("actual"));
}

function drawPicture() {
  const { area, windows } = state;
  screen.hidden = area === null;
  screen.classList.toggle("past", !isRunning() || windows.length === 0);
  screen.style.setProperty("--width", String(area?.width ?? 1));
  screen.style.setProperty("--height", String(area?.height ?? 1));
  const active = windows.find((window) => window.active);
  const isCut = active && area && (area.width < active.width || area.height < active.height);
  const size = `${active?.width} × ${active?.height}${isCut ? ", partly off the display" : ""}`;
  part("caption").textContent = active && isRunning() ? size : "";
}

/**
 * @param {string} id
 * @param {Picked | null} picked
 */
function drawBox(id, picked) {
  const node = nodeOf(picked?.element.id);
  const element = picked?.isSpot ? picked.element : node?.active && node.element;
  const bounds = element && isRunning() ? element.bounds : null;
  part(id).hidden = !bounds;
  if (bounds) Object.assign(part(id).style, placeOf(bounds));
}

function drawMarks() {
  drawBox("hovered-box", state.hovered);
  drawBox("selected-box", state.selected);
  part("pointed").textContent = state.hovered?.selector ?? "";
}

function hint() {
  if (!isRunning()) return "";
  if (state.mode === "inspect") return "Watching. A click only picks an element.";
  return `Keys go to the app. ${LEAVE_KEY} leaves.`;
}

function drawMode() {
  const { mode } = state;
  part("inspect").ariaPressed = String(mode === "inspect");
  part("control").ariaPressed = String(mode === "control");
  screen.dataset.mode = isRunning() ? mode : "";
  part("hint").textContent = hint();
}

/** @returns {[title: string, text: string] | null} */
function notice() {
  const session = currentSession();
  if (!session || state.link !== "open") return null;
  if (session.state === "starting") return ["Starting…", "What the build writes is in the logs."];
  if (session.state === "stopped" && session.failed) return ["The app did not start", "What it wrote is in the logs."];
  if (session.state === "stopped" && !howItEnded(session)) return ["The session is stopped", "Its logs and recorded steps are still here."];
  if (session.state !== "running") {
    const how = howItEnded(session);
    return [how ? `The app exited with ${how}` : "The app has exited", "Its logs and recorded steps are still here."];
  }
  return state.windows.length > 0 ? null : ["Waiting for a window…", ""];
}

function drawNotice() {
  const [title, text] = notice() ?? ["", ""];
  const phase = state.link === "open" ? currentSession()?.state : undefined;
  part("notice").hidden = !title;
  part("notice").classList.toggle("waiting", phase === "running" || phase === "starting");
  say(part("notice-title"), title);
  say(part("notice-text"), text);
  part("revive").hidden = part("remove").hidden = phase !== "exited" && phase !== "stopped";
  find("control", HTMLButtonElement).disabled = !isRunning();
  find("restart", HTMLButtonElement).disabled = !phase || phase === "starting";
  find("stop", HTMLButtonElement).disabled = !phase || phase === "stopped";
}

export function setUpStage() {
  part("inspect").onclick = () => setMode("inspect");
  part("control").onclick = () => setMode("control");
  part("zoom").onclick = toggleZoom;
  part("restart").onclick = part("revive").onclick = () => send("restart");
  part("stop").onclick = () => send("stop");
  part("remove").onclick = () => removeSession().catch(complain);
  watch(["area", "windows", "sessions", "link"], drawPicture);
  watch(["hovered", "selected", "nodes", "area", "sessions", "link"], drawMarks);
  watch(["mode", "name", "sessions", "link"], drawMode);
  watch(["name", "sessions", "windows", "link"], drawNotice);
  // Keys must never go on to a session that has taken another's place on show.
  watch(["mode"], () => state.mode === "inspect" && keys.blur());
}
