// The list of sessions, with the windows of the one on show.

import { forget, request } from "./api.js";
import { onEvent } from "./connection.js";
import { button, make, part, showList } from "./dom.js";
import { ask } from "./question.js";
import { send } from "./remote.js";
import { coalesced, currentSession, isRunning, showSession, state, update, watch } from "./state.js";

/** @param {Session} session */
export function howItEnded({ exit }) {
  if (exit?.signal) return exit.signal;
  return typeof exit?.code === "number" ? `code ${exit.code}` : "";
}

/** @param {Session | undefined} session */
const isAlive = (session) => session?.state === "running" || session?.state === "starting";

/** @param {Session | undefined} session */
const isPaused = (session) => typeof session?.paused === "string";

/** @param {Session[]} sessions */
function adopt(sessions) {
  const wasAlive = new Set(state.sessions.filter(isAlive).map(({ name }) => name));
  const wasPaused = new Set(state.sessions.filter(isPaused).map(({ serial }) => serial));
  update({ sessions });
  const current = currentSession();
  const paused = sessions.findLast((session) => isPaused(session) && !wasPaused.has(session.serial));
  if (paused && paused !== current && !isPaused(current)) return showSession(paused.name);
  const newcomer = sessions.findLast((session) => isAlive(session) && !wasAlive.has(session.name));
  const next = newcomer && !isAlive(current) ? newcomer : (current ?? sessions.findLast(isAlive) ?? sessions.at(-1));
  if (next !== current || !current) showSession(next?.name ?? null);
}

const reload = coalesced(async () => {
  const sessions = await request("/sessions").catch(() => null);
  if (sessions) adopt(sessions);
});

export async function removeSession() {
  const { name } = state;
  if (name === null) return;
  const isUsed = currentSession()?.used || state.recording?.finished || state.recording?.replaced;
  if (isUsed && !(await ask("Remove the session?", "Its logs and recorded steps go with it.", ["Remove it"]))) return;
  await forget(name);
}

/** @param {number} step */
export function showNeighbour(step) {
  const { sessions, name } = state;
  const next = sessions.at((sessions.findIndex((session) => session.name === name) + step) % sessions.length);
  if (next && next.name !== name) showSession(next.name);
}

/** @param {Session} session */
function sessionRow(session) {
  const hasFailed = session.failed && session.state === "stopped";
  const detail = [isPaused(session) ? "paused" : hasFailed ? "did not start" : session.state, howItEnded(session), session.backend].filter(Boolean).join(" · ");
  const choose = () => session.name !== state.name && showSession(session.name);
  const hasCrashed = hasFailed || Boolean(session.exit?.signal ?? session.exit?.code);
  const look = `session ${hasCrashed ? "crashed" : session.state}`;
  const row = button(look, choose, make("b", "app", session.name), make("small", "", detail));
  row.dataset.name = session.name;
  return row;
}

/** @param {AppWindow} window */
function windowRow({ id, title, active }) {
  const row = button("window", () => active || send("select_window", { id }), make("span", "app", title || "Untitled"));
  row.title = active ? "The active window" : "Make this the app's active window";
  row.ariaCurrent = String(active);
  return row;
}

function render() {
  const windows = isRunning() ? state.windows.slice(-50).toSorted((a, b) => a.id - b.id) : [];
  const rows = state.sessions.flatMap((session) => [session, ...(session.name === state.name ? windows : [])]);
  showList(part("sessions"), rows, (row) => ("state" in row ? sessionRow(row) : windowRow(row)));
  for (const row of part("sessions").querySelectorAll(".session")) {
    row.ariaCurrent = String(row.getAttribute("data-name") === state.name);
  }
  document.title = state.name === null ? "glass" : `${state.name} · glass`;
}

export function setUpSessions() {
  onEvent("hello", ({ sessions }) => {
    adopt(sessions);
    showSession(state.name);
  });
  onEvent("sessions", reload);
  onEvent("pause", reload);
  onEvent("state", (event) => {
    reload();
    // It may be another session under the same name, whose log begins anew.
    if (event.session === state.name && event.state === "starting") showSession(event.session);
  });
  onEvent("action", ({ action, session }) => {
    if (action !== "launch" && action !== "restart") return;
    reload();
    if (session === state.name) showSession(session);
  });
  watch(["sessions", "name", "windows", "link"], render);
}
