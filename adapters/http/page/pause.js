// The bar of a test that is paused.

import { part } from "./dom.js";
import { send } from "./remote.js";
import { currentSession, state, watch } from "./state.js";

function render() {
  const reason = state.link === "open" ? currentSession()?.paused : null;
  part("paused").hidden = typeof reason !== "string";
  part("pause-reason").textContent = reason ?? "";
}

export function setUpPause() {
  part("step").onclick = () => send("resume", { step: true });
  part("resume").onclick = () => send("resume");
  watch(["name", "sessions", "link"], render);
}
