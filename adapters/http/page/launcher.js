// Starting an app from the page, or attaching to one on a server that reaches the desktop.

import { forget, request } from "./api.js";
import { button, find, make, messageOf, part, say, showList } from "./dom.js";
import { showSession, state, update } from "./state.js";

const dialog = find("launcher", HTMLDialogElement);
const go = find("launch-go", HTMLButtonElement);
const [command, folder, name] = ["run", "cwd", "name"].map((id) => find(`launch-${id}`, HTMLInputElement));

/** A running session of the same name would be stopped. @param {string} wanted */
const isTaken = (wanted) => state.sessions.some((it) => it.name === wanted && it.state !== "stopped");

/** The arguments of the API that the form has no field for. */
const OTHER_ARGUMENTS = /\b(readable|writable|window_hint|timeout_ms|backend|attach|headed|a11y|sandbox|call \w+)\b/;

/** The start that is under way. @type {{session: string, isCancelled: boolean} | null} */
let pending = null;

/** An error without the advice that only a caller of the API can take. @param {unknown} error */
function forPeople(error) {
  const [headline, ...lines] = messageOf(error).split("\n");
  const [cause, ...remedies] = headline.replace(/\bcwd\b/g, "the folder").split("; ");
  return [[cause, ...remedies.filter((it) => !OTHER_ARGUMENTS.test(it))].join("; "), ...lines].join("\n");
}

/** @param {Arguments} args */
async function start(args) {
  const session = name.value.trim();
  if (!session) return say(part("launch-failure"), "Give the session a name.");
  if (isTaken(session)) return say(part("launch-failure"), "A session of that name is there already.");
  if (pending) return;
  const attempt = (pending = { session, isCancelled: false });
  say(part("launch-failure"), "");
  Object.assign(go, { disabled: true, textContent: "Starting…" });
  const failure = await request("/sessions?typed=true", { ...args, session }).then(() => "", forPeople);
  pending = null;
  Object.assign(go, { disabled: false, textContent: "Start" });
  // The first removal may have come before the session did.
  if (attempt.isCancelled) return remove(session);
  if (failure) return say(part("launch-failure"), failure);
  dialog.close();
  update({ sessions: await request("/sessions") });
  showSession(session);
}

/** One that is gone already is as good. @param {string} session */
const remove = (session) => forget(session).catch(() => null);

function cancel() {
  if (!pending) return;
  pending.isCancelled = true;
  remove(pending.session);
}

async function listDesktop() {
  /** @type {DesktopWindow[]} */
  const windows = await request("/windows").catch(() => []);
  const free = windows.filter(({ session }) => session === null);
  part("desktop").hidden = free.length === 0;
  showList(part("desktop-windows"), free, (window) =>
    button("", () => start({ attach: `id:${window.id}` }), make("span", "app", window.title || window.class)),
  );
}

export function openLauncher() {
  if (state.link !== "open") return;
  let number = 1;
  while (state.sessions.some((it) => it.name === `app-${number}`)) number++;
  name.value = `app-${number}`;
  say(part("launch-failure"), "");
  dialog.showModal();
  listDesktop();
}

export function setUpLauncher() {
  part("start").onclick = part("first-start").onclick = openLauncher;
  part("launch-cancel").onclick = () => dialog.close();
  dialog.onclose = cancel;
  part("launch").onsubmit = (event) => {
    event.preventDefault();
    start({ run: command.value, cwd: folder.value || undefined });
  };
}
