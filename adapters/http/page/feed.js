// The actions of each session since the page was opened, whoever made them.

import { report } from "./api.js";
import { onEvent } from "./connection.js";
import { counted, followingEnd, make, part, showList } from "./dom.js";
import { coalesced, state, watch } from "./state.js";

/** @typedef {{number: number, ts: number, verb: string, subject: string, took: string, detail: string, failed: boolean, typed?: string | null}} Entry */

const KEPT = 500;
/** Letters that are typed within so many milliseconds of each other are listed as one text. */
const TYPING_PAUSE = 5000;
const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });

/** @type {Map<string, Entry[]>} */
const feeds = new Map();
let numbered = 0;

/** @param {ServerEvents["action"]} action */
function subjectOf({ arguments: args, element, redacted }) {
  const { target, id, text, chord, value, run, x, y, x1, y1, x2, y2, ...others } = args;
  const name = element && (element.name || element.label);
  const isNews = (/** @type {unknown} */ it) => it !== false && it !== 0 && `${it}` !== "";
  const words = [
    element ? [element.role, name && JSON.stringify(name)] : (target ?? (id !== undefined && `#${id}`)),
    x !== undefined && !name && `at ${x}, ${y}`,
    x1 !== undefined && `from ${x1}, ${y1} to ${x2}, ${y2}`,
    run,
    chord,
    redacted ? "•••" : [text, value].map((it) => JSON.stringify(it)),
    Object.entries(others).map(([key, it]) => key !== "op" && isNews(it) && `${key}=${JSON.stringify(it)}`),
  ];
  return words.flat().filter(Boolean).join(" ");
}

/** @param {Changes} changes */
function linesOf({ opened, closed, elements, logs }) {
  return [
    ...opened.map(({ title }) => `opened ${JSON.stringify(title)}`),
    ...closed.map(({ title }) => `closed ${JSON.stringify(title)}`),
    ...elements.slice(0, 20),
    ...logs.map(({ stream, text }) => `${stream}: ${text}`),
  ].join("\n");
}

/** @param {Entry} entry */
function build({ ts, verb, subject, took, detail, failed }) {
  const line = [
    make("time", "", clock.format(ts)),
    make("b", "", verb),
    make("span", "app subject", subject),
    make("small", "", failed ? `failed · ${took}` : took),
  ];
  if (!detail) return make("div", "action", make("div", "line", ...line));
  const row = make("details", failed ? "action failed" : "action", make("summary", "line", ...line), make("pre", "app", detail));
  row.open = failed;
  return row;
}

const render = coalesced(
  async () => {
    const entries = feeds.get(state.name ?? "") ?? [];
    followingEnd(part("feed-panel"), () => showList(part("feed"), entries, build, ({ number }) => `${number}`));
    part("no-actions").hidden = entries.length > 0;
    part("feed-count").textContent = entries.length > 0 ? `${entries.length}` : "";
  },
  () => 50,
);

/**
 * @param {string} session
 * @param {Omit<Entry, "number">} entry
 */
function add(session, entry) {
  const entries = (feeds.get(session) ?? []).slice(1 - KEPT);
  const last = entries.at(-1);
  if (last && entry.typed !== undefined && typeof last.typed === typeof entry.typed && entry.ts - last.ts < TYPING_PAUSE) {
    entries.pop();
    if (entry.typed !== null) entry = { ...entry, typed: last.typed + entry.typed, subject: JSON.stringify(last.typed + entry.typed) };
  }
  feeds.set(session, [...entries, { ...entry, number: numbered++ }]);
  if (session === state.name) render();
}

export function setUpFeed() {
  onEvent("action", (action) => {
    const { session, ts, error, changes, elapsed_ms } = action;
    const { op } = action.arguments;
    const verb = action.action === "act" ? `${op}` : [action.action, op].join(" ").trim();
    const detail = error ? report(error) : changes ? linesOf(changes) : "";
    // A password is typed as null.
    const isTyping = verb === "type" && !detail && !action.element;
    const typed = isTyping ? (action.redacted ? null : `${action.arguments.text}`) : undefined;
    if (verb === "launch") feeds.delete(session);
    add(session, { ts, verb, subject: subjectOf(action), took: `${elapsed_ms} ms`, detail, failed: error !== null, typed });
  });
  onEvent("missed", ({ session, ts, actions }) => {
    add(session, { ts, verb: "missed", subject: counted(actions, "action"), took: "", detail: "", failed: false });
  });
  watch(["name"], render);
}
