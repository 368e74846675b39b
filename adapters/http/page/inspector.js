// The selected element: its selector, what can be done to it or expected of it, and its fields.

import { button, copyTextOf, find, make, part, showList, toast } from "./dom.js";
import { send } from "./remote.js";
import { isRunning, nodeOf, state, update, watch } from "./state.js";

/** @typedef {[label: string, operation: string, args: Arguments]} Verb */
/** A verb that takes the text of the field as its argument `name`. @typedef {[...Verb, name: string]} Entry */

const field = find("entry-text", HTMLInputElement);

/** @param {TreeNode} node */
function verbs({ actions, element }) {
  const isShowing = element.states.includes("visible");
  /** @type {[boolean, ...Verb][]} */
  const all = [
    [actions.includes("click"), "Click", "click_element", {}],
    [actions.includes("toggle"), "Toggle", "act", { op: "toggle" }],
    [actions.includes("expand"), "Expand", "act", { op: "expand" }],
    [actions.includes("collapse"), "Collapse", "act", { op: "collapse" }],
    [actions.includes("select") && element.role !== "combobox", "Select", "act", { op: "select" }],
    [actions.includes("focus"), "Focus", "act", { op: "focus" }],
    [isShowing, "Hover", "act", { op: "hover" }],
    [!isShowing, "Scroll into view", "act", { op: "scroll_into_view" }],
  ];
  return all.flatMap(([suits, ...verb]) => (suits ? [verb] : []));
}

/** @param {TreeNode} node */
function entries({ actions, element }) {
  const isCombo = element.role === "combobox";
  const isSettable = actions.includes("fill") || actions.includes("set_number");
  /** @type {[boolean, ...Entry][]} */
  const all = [
    [isSettable, isCombo ? "Choose" : "Fill", "set_value", {}, "text"],
    [actions.includes("key"), "Press", "key", {}, "chord"],
  ];
  return all.flatMap(([suits, ...entry]) => (suits ? [entry] : []));
}

/**
 * What holds of it now.
 * @param {TreeNode} node
 */
function claims({ actions, element: { states, value } }) {
  const [isChecked, isEnabled] = [states.includes("checked"), states.includes("enabled")];
  /** @type {[boolean, string, Arguments][]} */
  const all = [
    [states.includes("visible"), "visible", { expect: "visible" }],
    [value !== null && !states.includes("password"), "value", { expect: "value", expected: value }],
    [isChecked, "checked", { expect: "checked" }],
    [!isChecked && actions.includes("toggle"), "unchecked", { expect: "checked", not: true }],
    [isEnabled && actions.includes("click"), "enabled", { expect: "enabled" }],
    [!isEnabled, "disabled", { expect: "disabled" }],
  ];
  return all.flatMap(([holds, word, args]) => (holds ? [{ word, args }] : []));
}

/**
 * @param {string} operation
 * @param {Arguments} args
 */
const act = (operation, args) => send(operation, { ...args, target: `#${state.selected?.element.id}`, return: "changes" });

/** @param {{word: string, args: Arguments}} claim */
async function expect({ word, args }) {
  if (state.recording?.finished) return toast("The test is finished, so nothing was added. Record another to expect more.", true);
  if (!(await send("expect", { ...args, target: `#${state.selected?.element.id}` }))) return;
  update({ expectations: state.expectations + 1 });
  toast(`Added to the test: expect ${word}`);
}

/** @param {AppElement} element */
function properties({ id, role, native, name, label, value, description, bounds, states }) {
  const all = {
    Role: native && native !== role ? `${role} (${native})` : role,
    Name: name,
    Label: name ? null : label,
    Value: value,
    Description: description,
    States: states.join(", "),
    Bounds: bounds && `${bounds.x}, ${bounds.y} · ${bounds.width} × ${bounds.height}`,
    Id: `#${id}`,
  };
  return Object.entries(all).filter(([, text]) => text);
}

function render() {
  const { selected } = state;
  part("uninspected").hidden = selected !== null;
  part("inspected").hidden = selected === null;
  if (!selected) return;
  const node = isRunning() ? nodeOf(selected.element.id) : undefined;
  const typed = node ? entries(node) : [];
  part("selector").textContent = selected.selector;
  part("gone").hidden = node !== undefined || selected.isSpot === true;
  part("json").textContent = JSON.stringify({ selector: selected.selector, ...selected.element, actions: node?.actions }, null, 2);
  showList(part("verbs"), node ? verbs(node) : [], ([label, operation, args]) => button("", () => act(operation, args), label));
  showList(part("entry-verbs"), typed, ([label, operation, args, name]) =>
    button("", () => act(operation, { ...args, [name]: field.value }), label),
  );
  part("entry").hidden = typed.length === 0;
  field.type = selected.element.states.includes("password") ? "password" : "text";
  field.placeholder = typed[0]?.[1] === "key" ? "Keys, such as ctrl+a" : "Text, or keys to press";
  showList(part("claims"), node ? claims(node) : [], (claim) =>
    Object.assign(button("", () => expect(claim), claim.word), { ariaLabel: `Expect ${claim.word}` }),
  );
  showList(part("properties"), properties(selected.element), ([name, text]) =>
    make("div", "", make("dt", "", name), make("dd", "app", text)),
  );
}

export function toggleJson() {
  const isRaw = part("json").hidden;
  part("json").hidden = !isRaw;
  part("details").hidden = Boolean(isRaw);
  part("raw").ariaPressed = String(isRaw);
}

export const copySelector = () => state.selected && copyTextOf(part("selector"));

export function setUpInspector() {
  part("raw").onclick = toggleJson;
  part("copy-selector").onclick = copySelector;
  part("entry").onsubmit = (event) => {
    event.preventDefault();
    part("entry-verbs").querySelector("button")?.click();
  };
  /** @type {number | undefined} */
  let filledFor;
  // A password must not come to light in the field of the next element.
  watch(["selected"], () => {
    if (filledFor !== state.selected?.element.id) field.value = "";
    filledFor = state.selected?.element.id;
  });
  watch(["selected", "nodes", "sessions", "link"], render);
}
