// Signing in, the socket of events, and getting it back when it is lost.

import { Failure, canSignIn, openSocket, setToken, signIn, signOut, takeTokenFromAddress } from "./api.js";
import { find, part } from "./dom.js";
import { state, update, watch } from "./state.js";

const RETRY_PAUSES = [250, 500, 1000, 2000, 2000, 4000, 4000, 8000];
const WORDS = { connecting: "Connecting…", locked: "Not signed in", open: "Connected", lost: "Disconnected" };

const events = new EventTarget();
/** @type {WebSocket | null} */
let socket = null;
let failures = 0;
let retry = 0;

/**
 * @template {keyof ServerEvents} K
 * @param {K} kind
 * @param {(event: ServerEvents[K]) => void} listener
 */
export function onEvent(kind, listener) {
  events.addEventListener(kind, (event) => listener(/** @type {CustomEvent} */ (event).detail));
}

async function connect() {
  clearTimeout(retry);
  if (!canSignIn()) return update({ link: "locked" });
  try {
    // A socket that is refused does not say why.
    await signIn();
  } catch (error) {
    if (!(error instanceof Failure && error.status === 401)) return lose();
    signOut();
    // To ask for the token now would hand it to whatever has taken the port.
    if (state.link === "lost") {
      part("lost-text").textContent = "Another server has this address now. To open its dashboard, run glass show again.";
      part("reconnect").hidden = true;
      return;
    }
    part("refused").hidden = false;
    return update({ link: "locked" });
  }
  if (socket) return;
  socket = openSocket("/ws");
  socket.onmessage = ({ data }) => {
    const detail = JSON.parse(data);
    events.dispatchEvent(new CustomEvent(detail.event, { detail }));
  };
  socket.onclose = () => {
    socket = null;
    lose();
  };
}

function lose() {
  const pause = RETRY_PAUSES[failures++];
  if (pause) retry = setTimeout(connect, pause);
  part("lost-text").textContent = pause
    ? "The server is gone, so this is how things last were. Trying again…"
    : "The server is gone, so this is how things last were.";
  update({ link: "lost" });
}

export function setUpConnection() {
  const field = find("token", HTMLInputElement);
  part("own-address").textContent = location.origin;
  part("sign-in").onsubmit = (event) => {
    event.preventDefault();
    setToken(field.value);
    field.value = "";
    connect();
  };
  part("reconnect").onclick = () => {
    failures = 0;
    connect();
  };
  onEvent("hello", () => {
    failures = 0;
    part("refused").hidden = true;
    part("reconnect").hidden = false;
    update({ link: "open" });
  });
  watch(["link", "sessions"], () => {
    const { link, sessions } = state;
    document.body.dataset.link = link;
    part("link").textContent = WORDS[link];
    part("lost").hidden = link !== "lost";
    part("sign-in").hidden = link !== "locked";
    part("welcome").hidden = link !== "open" || sessions.length > 0;
    part("desk").hidden = link === "locked" || sessions.length === 0;
    if (link === "locked") field.focus();
  });
  addEventListener("hashchange", () => takeTokenFromAddress() && connect());
  takeTokenFromAddress();
  connect();
}
