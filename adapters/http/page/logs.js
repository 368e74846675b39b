// The newest lines that the app and its build have written.

import { pathOf, request } from "./api.js";
import { onEvent } from "./connection.js";
import { complain, find, followingEnd, make, part, say, showList } from "./dom.js";
import { coalesced, state, watch } from "./state.js";

const KEPT = 1000;

const filter = find("log-filter", HTMLInputElement);
/** @type {LogLine[]} */
let lines = [];

/** @param {LogLine} line */
const build = ({ stream, text }) => make("div", `log ${stream}`, make("span", "stream", stream), make("span", "app", text));

const render = coalesced(
  async () => {
    const total = (lines.at(-1)?.index ?? -1) + 1;
    part("logs-count").textContent = total > 0 ? total.toLocaleString("en") : "";
    if (state.tab !== "logs") return;
    const wanted = filter.value.toLowerCase();
    const shown = lines.filter(({ stream, text }) => stream === wanted || text.toLowerCase().includes(wanted));
    const lack = lines.length > 0 ? "No line matches." : "The app has written nothing.";
    followingEnd(part("logs-panel"), () => {
      say(part("no-logs"), shown.length > 0 ? "" : lack);
      showList(part("logs"), shown, build, ({ index }) => `${state.run} ${index}`);
    });
  },
  (took) => Math.max(100, took * 4),
);

/**
 * @param {LogLine[]} older
 * @param {LogLine[]} newer
 */
function join(older, newer) {
  const end = older.at(-1)?.index ?? -1;
  lines = [...older, ...newer.filter(({ index }) => index > end)].slice(-KEPT);
  render();
}

async function load() {
  const { name, run } = state;
  join([], []);
  if (name === null) return;
  /** @type {{lines: LogLine[]}} */
  const page = await request(pathOf(name, "logs"), { max_lines: KEPT });
  if (run === state.run) join(page.lines, lines);
}

export function setUpLogs() {
  filter.oninput = render;
  onEvent("log", (event) => event.session === state.name && join(lines, event.lines));
  watch(["run"], () => load().catch(complain));
  watch(["tab"], render);
}
