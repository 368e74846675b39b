// Starting an app from the page, or attaching to one on a server that reaches the desktop.

import { request } from "./api.js";
import { button, find, make, messageOf, part, say, showList } from "./dom.js";
import { showSession, state, update } from "./state.js";

const dialog = find("launcher", HTMLDialogElement);
const go = find("launch-go", HTMLButtonElement);
const [command, folder, name] = ["run", "cwd", "name"].map((id) => find(`launch-${id}`, HTMLInputElement));

/** A running session of the same name would be stopped. @param {string} wanted */
const isTaken = (wanted) => state.sessions.some((it) => it.name === wanted && it.state !== "stopped");

/** @param {Arguments} args */
async function start(args) {
  const session = name.value.trim();
  if (isTaken(session)) return say(part("launch-failure"), "A session of that name is there already.");
  say(part("launch-failure"), "");
  Object.assign(go, { disabled: true, textContent: "Starting…" });
  try {
    /** @type {{session: string}} */
    const started = await request("/sessions", { ...args, session });
    update({ sessions: await request("/sessions") });
    showSession(started.session);
    dialog.close();
  } catch (error) {
    say(part("launch-failure"), messageOf(error));
  }
  Object.assign(go, { disabled: false, textContent: "Start" });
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
  while (isTaken(`app-${number}`)) number++;
  name.value = `app-${number}`;
  say(part("launch-failure"), "");
  dialog.showModal();
  listDesktop();
}

export function setUpLauncher() {
  part("start").onclick = part("first-start").onclick = openLauncher;
  part("launch-cancel").onclick = () => dialog.close();
  part("launch").onsubmit = (event) => {
    event.preventDefault();
    start({ run: command.value, cwd: folder.value || undefined });
  };
}
