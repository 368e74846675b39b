// The tree of elements. It is read again when the picture has changed or an action has ended.

import { Failure, pathOf, request } from "./api.js";
import { onEvent } from "./connection.js";
import { counted, find, make, messageOf, part, say, showList } from "./dom.js";
import { hover, select } from "./picker.js";
import { matches } from "./search.js";
import { coalesced, isRunning, state, update, watch } from "./state.js";

/** @typedef {{element: AppElement, depth: number, isOpen: boolean | null, isContext: boolean}} Row */

const MAX_ROWS = 1500;
/** Reading keeps the app busy, so it gets this long a rest at least, and more after a slow read. */
const REST = 300;
const NOTABLE = ["focused", "disabled", "checked", "selected", "expanded", "collapsed", "offscreen", "invalid"];

const tree = part("tree");
const search = find("search", HTMLInputElement);
/** @type {Set<number>} */
const folded = new Set();
/** @type {Row[]} */
let rows = [];
/** What the search has found, or why it has not. @type {AppElement[] | string | null} */
let found = null;
let remark = "";
/** Where the arrow keys have got to, which the selection follows. @type {number | undefined} */
let cursor;

/** @param {number} run */
async function read(run) {
  if (state.name === null || run !== state.run || !isRunning() || document.hidden) return;
  /** @type {{nodes: TreeNode[], partial: boolean}} */
  let answer = { nodes: [], partial: false };
  let lack = "";
  try {
    answer = await request(pathOf(state.name, "tree?timeout_ms=3000"));
  } catch (error) {
    // An app that hangs or has ended is shown as it last was.
    if (!(error instanceof Failure && error.code === "no_accessibility")) answer.nodes = state.nodes;
    lack = messageOf(error);
  }
  if (run !== state.run) return;
  remark = answer.partial ? "The app holds more than it shows here." : lack;
  if (JSON.stringify(answer.nodes) !== JSON.stringify(state.nodes)) update({ nodes: answer.nodes });
  else render();
}

/** Each run has its own, so that a slow app does not hold up the next. @type {() => void} */
let load;

function beginRun() {
  const { run } = state;
  load = coalesced(
    () => read(run),
    (took) => Math.max(REST, took * 4),
  );
  folded.clear();
  remark = "";
}

const runSearch = coalesced(async () => {
  const query = search.value.trim();
  found = query ? await matches(query).catch(messageOf) : null;
  render();
});

/** A search shows its matches with what they are in, whatever is folded. */
function visibleRows() {
  const hits = Array.isArray(found) ? new Set(found.map(({ id }) => id)) : null;
  const parents = new Set(state.nodes.map(({ parent }) => parent));
  const wanted = new Set(hits);
  for (const { element, parent } of state.nodes.toReversed()) {
    if (parent !== null && wanted.has(element.id)) wanted.add(parent);
  }
  /** @type {Map<number | null, number>} */
  const depthUnder = new Map([[null, 0]]);
  const inTree = state.nodes.flatMap(({ element, parent }) => {
    const depth = depthUnder.get(parent);
    if (depth === undefined || (hits && !wanted.has(element.id))) return [];
    const isOpen = parents.has(element.id) && !hits ? !folded.has(element.id) : null;
    if (isOpen !== false) depthUnder.set(element.id, depth + 1);
    return [{ element, depth, isOpen, isContext: hits !== null && !hits.has(element.id) }];
  });
  return [...inTree, ...spots().map((element) => ({ element, depth: 0, isOpen: null, isContext: false }))];
}

/** What the search has found that is not in the tree, such as a text in the pixels. */
function spots() {
  if (!Array.isArray(found)) return [];
  const known = new Set(state.nodes.map(({ element }) => element.id));
  return found.filter(({ id }) => !known.has(id));
}

/** @param {Row} row */
function build({ element: { id, role, name, label, value, states }, depth, isOpen, isContext }) {
  const row = make(
    "div",
    isContext || states.includes("offscreen") ? "node faint" : "node",
    make("span", "twist"),
    make("span", "role", role),
    name ? make("span", "app name", name) : label !== null && make("span", "app label", label),
    !!value && value !== name && make("span", "app value", value),
    ...NOTABLE.filter((it) => states.includes(it)).map((it) => make("span", "chip", it)),
  );
  Object.assign(row, { id: `node-${id}`, role: "treeitem", ariaLevel: `${depth + 1}` });
  if (isOpen !== null) row.ariaExpanded = String(isOpen);
  row.style.setProperty("--depth", String(depth));
  row.onpointerenter = () => hover({ id });
  row.onclick = ({ target }) => (target === row.firstChild && isOpen !== null ? fold(id, isOpen) : choose(id));
  return row;
}

function note() {
  if (typeof found === "string") return found;
  if (rows.length > MAX_ROWS) return `The first ${MAX_ROWS} of ${counted(rows.length, "element")}. Search for the rest.`;
  if (found) return found.length === 1 ? "1 match" : `${found.length || "No"} matches`;
  if (!isRunning()) return rows.length > 0 ? "As it last was." : "No app is running.";
  return remark;
}

function render() {
  rows = visibleRows();
  showList(tree, rows.slice(0, MAX_ROWS), build);
  say(part("tree-note"), note());
  part("tree-note").classList.toggle("code", typeof found === "string");
  markSelection();
}

function markSelection() {
  const row = document.getElementById(`node-${cursor}`);
  tree.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  row?.setAttribute("aria-selected", "true");
  tree.setAttribute("aria-activedescendant", row?.id ?? "");
  return row;
}

/** Scrolls only the tree, never the page. @param {number | undefined} id */
function moveCursor(id) {
  cursor = id;
  const row = markSelection();
  if (!row) return;
  const [top, bottom] = [row.offsetTop, row.offsetTop + row.offsetHeight - tree.clientHeight];
  tree.scrollTop = Math.min(top, Math.max(bottom, tree.scrollTop));
}

/** @param {number | undefined} id */
function choose(id) {
  if (id === undefined) return;
  moveCursor(id);
  const element = spots().find((spot) => spot.id === id);
  if (element) update({ selected: { element, selector: search.value.trim(), isSpot: true } });
  else select({ id });
}

/**
 * @param {number} id
 * @param {boolean} isFolded
 */
function fold(id, isFolded) {
  if (isFolded) folded.add(id);
  else folded.delete(id);
  render();
}

/** @param {KeyboardEvent} event */
function navigate(event) {
  const shown = rows.slice(0, MAX_ROWS);
  const at = shown.findIndex(({ element }) => element.id === cursor);
  /** @type {Row | undefined} */
  const row = shown[at];
  const parent = shown.slice(0, at).findLastIndex(({ depth }) => row && depth < row.depth);
  /** @type {Record<string, number>} */
  const goals = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: shown.length - 1, ArrowLeft: parent, ArrowRight: at + 1 };
  if (!(event.key in goals)) return;
  event.preventDefault();
  if (event.key === "ArrowLeft" && row?.isOpen) fold(row.element.id, true);
  else if (event.key === "ArrowRight" && row?.isOpen === false) fold(row.element.id, false);
  else choose(shown[goals[event.key]]?.element.id);
}

export function setUpTree() {
  tree.onkeydown = navigate;
  tree.onpointerleave = () => hover(null);
  search.oninput = runSearch;
  search.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    choose(rows.find(({ isContext }) => !isContext)?.element.id);
    tree.focus();
  };
  document.addEventListener("visibilitychange", () => load());
  onEvent("action", ({ session }) => session === state.name && load());
  watch(["run"], beginRun);
  watch(["pictures"], () => load());
  watch(["nodes", "sessions", "link"], runSearch);
  watch(["selected"], () => {
    const id = state.selected?.element.id;
    if (id !== cursor) moveCursor(id);
  });
}
