// Reads the document as a list of rows, parents first:
// [id, parent's id, role, tag, name, states, [x, y, width, height], rarer things].

const MAX_ROWS = 1000000;
const MAX_DEPTH = 200;
const MAX_NESTING = 1000;
const MAX_NAME = 1000000;
const MAX_TEXT = 4000;

const FORM_CONTROLS = words("input textarea select option");
// Elements whose description takes in others, which may lie anywhere.
const REFERRING = "[aria-labelledby], [aria-describedby], [aria-controls], [aria-owns], [popovertarget]";
const COLLECTIONS = words("list listbox table grid tree treegrid feed");

const ids = new WeakMap();
const runIds = new WeakMap();
let lastId = 0;
const idOf = (element) => ids.get(element) ?? (ids.set(element, ++lastId), lastId);

// Elements that a CSS selector has picked. They keep a row, however plain they are.
const picked = new WeakSet();
// The drawings that hold such an element.
const pickedIn = new WeakSet();
// What each row stands for: {element}, or for a run of text {element, nodes, text}.
let things = new Map();
// Custom elements that may have a closed shadow root, which only the debugger can find.
const examined = new WeakSet();
let unexamined = [];

function focused() {
  let element = document.activeElement;
  while (element && shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element === document.body ? null : element;
}

const corners = ({ left, top, right, bottom }) => {
  const [x, y] = [Math.round(left), Math.round(top)];
  return [x, y, Math.round(right) - x, Math.round(bottom) - y];
};

// The middle of an inline element that wraps may belong to its neighbour, so its largest line counts.
function boxOf(element, style) {
  if (style.display === "contents") return null;
  const lines = style.display === "inline" ? element.getClientRects() : [];
  if (lines.length < 2) return corners(lines[0] ?? element.getBoundingClientRect());
  return corners([...lines].reduce((a, b) => (b.width * b.height > a.width * a.height ? b : a)));
}

const span = document.createRange();
function boxOfRun(nodes) {
  span.setStartBefore(nodes[0]);
  span.setEndAfter(nodes.at(-1));
  return corners(span.getBoundingClientRect());
}

// The matrix that takes a point of a frame's content into this document's viewport.
function placeOfFrame(frame, style) {
  let turn = new DOMMatrix();
  for (const it of selfAndAncestors(frame)) {
    const { rotate, scale, transform } = styleOf(it);
    const own = [/^\S+deg$/.test(rotate) && `rotate(${rotate})`, scale !== "none" && `scale(${scale.split(" ").slice(0, 2)})`, transform !== "none" && transform];
    turn = new DOMMatrix(own.filter(Boolean).join(" ")).multiply(turn);
  }
  const { offsetWidth: width, offsetHeight: height } = frame;
  const box = frame.getBoundingClientRect();
  // The box tells what the transforms leave out, such as a zoom. Its middle is the frame's own.
  const zoom = box.width / (Math.abs(turn.a) * width + Math.abs(turn.c) * height) || 1;
  const { a, b, c, d, e, f } = new DOMMatrix([turn.a, turn.b, turn.c, turn.d, box.x + box.width / 2, box.y + box.height / 2])
    .scale(Number.isFinite(zoom) ? zoom : 1)
    .translate(frame.clientLeft + parseFloat(style.paddingLeft) - width / 2, frame.clientTop + parseFloat(style.paddingTop) - height / 2);
  return [a, b, c, d, e, f];
}

function allMatching(selector, root = document, found = []) {
  for (const element of root.querySelectorAll(selector)) found.push(element);
  for (const element of root.querySelectorAll("*")) {
    if (shadowOf(element)) allMatching(selector, shadowOf(element), found);
  }
  return found;
}

// Whether a picture is a drawing with more in it than shapes.
const hasParts = (picture, tag) =>
  tag === "svg" && (pickedIn.has(picture) || picture.querySelector("text, a, foreignObject, [role], [tabindex]"));

function pick(element) {
  if (!picked.has(element)) outdate(element);
  picked.add(element);
  for (let drawing = element.ownerSVGElement; drawing; drawing = drawing.ownerSVGElement) pickedIn.add(drawing);
  return idOf(element);
}

const isPage = (element) => element === document.documentElement || element === document.body;
const clipsContent = (style) =>
  style.display !== "inline" && style.display !== "contents" && (style.overflowX !== "visible" || style.overflowY !== "visible");

// The descriptions of the last walk, and the elements whose description may change unnoticed.
let descriptions = new Map();
let unwatchable = [];

class Walk {
  rows = [];
  things = new Map();
  focus = focused();
  // The first row of each element that may be a label, and the rows that have labels.
  starts = new Map();
  labelled = [];
  volatile = [];
  descriptions = new Map();
  unwatchable = [];
  isCut = false;

  add(id, thing, parent, role, tag, name, states, box) {
    this.isCut ||= name.length > MAX_NAME;
    const row = [id, parent, roleNumbers.get(role), tag, name.slice(0, MAX_NAME), states, box, {}];
    this.rows.push(row);
    this.things.set(id, thing);
    return row;
  }

  // The text of an element that only styles it, else null. Those worth a row go into `marked`.
  plainText(element, around, marked, nesting = 0) {
    const tag = tagOf(element);
    if (tag === "br") return "\n";
    if (nesting > 16 || tag.includes("-") || tag === "label" || tag === "img") return null;
    if (roleOf(element, tag) !== "generic" || shadowOf(element)) return null;
    const style = styleOf(element);
    if (style.display !== "inline" || style.visibility !== "visible" || style.cursor !== around.cursor) return null;
    if (element.matches("[tabindex], [aria-label], [aria-labelledby], [aria-hidden], [onclick]")) return null;
    const inner = [];
    let text = "";
    for (const node of childrenOf(element)) {
      const type = typeOf(node);
      const part = type === Node.ELEMENT_NODE ? this.plainText(node, around, inner, nesting + 1)
        : type === Node.TEXT_NODE ? node.data : "";
      if (part === null) return null;
      text += part;
    }
    if (picked.has(element) || testIdOf(element) || (element.id && text.trim())) marked.push([element, text]);
    marked.push(...inner);
    return text;
  }

  // The children of an element as they read: elements, and runs of text with their styling.
  /** @returns {{element?: any, nodes?: Node[], text?: string, marked?: [Element, string][]}[]} */
  parts(element, style) {
    const parts = [];
    let run = null;
    for (const node of childrenOf(element)) {
      const type = typeOf(node);
      if (type !== Node.TEXT_NODE && (type !== Node.ELEMENT_NODE || UNSHOWN.has(tagOf(node)))) continue;
      const marked = [];
      const text = type === Node.TEXT_NODE ? node.data : this.plainText(node, style, marked);
      if (text === null) {
        parts.push({ element: node });
        if (styleOf(node).display !== "none") run = null;
        continue;
      }
      if (!run) parts.push((run = { nodes: [], text: "", marked: [] }));
      run.text += text;
      run.marked.push(...marked);
      if (text.trim() || marked.length) run.nodes.push(node);
    }
    const isOneElement = ({ nodes = null }) => nodes?.length === 1 && typeOf(nodes[0]) === Node.ELEMENT_NODE;
    return parts.filter((part) => part.element || part.nodes.length)
      .map((part) => (isOneElement(part) ? { element: part.nodes[0] } : part));
  }

  addMarked(run, parent, states) {
    for (const [element, text] of run.marked) {
      this.starts.set(element, this.rows.length);
      const box = boxOf(element, styleOf(element));
      const row = this.add(idOf(element), { element }, parent, "text", tagOf(element), squeeze(text), states, box);
      Object.assign(row[7], { domId: element.id, testId: testIdOf(element) });
    }
  }

  addRun(run, index, element, parent, states) {
    if (!runIds.has(element)) runIds.set(element, []);
    const id = (runIds.get(element)[index] ??= ++lastId);
    const box = states & S.HIDDEN ? null : boxOfRun(run.nodes);
    this.add(id, { element, ...run }, parent, "text", "#text", squeeze(run.text), states, box);
    this.addMarked(run, id, states);
  }

  // All that is said of an element apart from its layout and the focus.
  describe(element, tag, style, labels, isMuted, isHidden) {
    let role = isMuted ? "generic" : roleOf(element, tag);
    const isLeaf = isField(element) || (role === "img" && !hasParts(element, tag)) || role === "document" || tag === "option" ||
      (role === "textbox" && element.isContentEditable) || ["audio", "video", "progress", "meter"].includes(tag);
    let parts = isLeaf ? [] : this.parts(element, style);
    if (isMuted || tag === "select" || tag === "optgroup") parts = parts.filter((part) => part.element);
    if (tag === "select") parts = parts.filter((part) => tagOf(part.element).startsWith("opt"));
    const only = parts.length === 1 && parts[0].nodes ? parts[0] : null;
    let name = isMuted ? "" : nameOf(element, tag, role, labels, isHidden);
    if (only && !name && role === "generic" && !isPage(element)) [role, name] = ["text", squeeze(only.text)];
    const isSaid = only && name === squeeze(only.text) && role !== "heading";

    const detail = role === "text" || role === "generic" ? {} : this.detail(element, tag, role, name);
    Object.assign(detail, { domId: attribute(element, "id") || undefined, testId: testIdOf(element) });
    const isNotable = role !== "generic" || name || picked.has(element) || detail.testId ||
      (!isMuted && (detail.domId || element.hasAttribute("tabindex")));
    if (FORM_CONTROLS.has(tag) || tag === "slot" || labels.length || detail.value !== undefined || Element.prototype.matches.call(element, REFERRING)) {
      this.unwatchable.push(element);
    }
    return { isMuted, isHidden, role, name, parts, only, isSaid, isNotable, detail, states: statesOf(element, tag, role) };
  }

  // `at` holds what the ancestors pass down: parent, depth, nesting, isGone, isMuted, isRenewed, scroller.
  visit(element, at) {
    if (this.rows.length >= MAX_ROWS || at.depth > MAX_DEPTH || at.nesting > MAX_NESTING) {
      this.isCut = true;
      return;
    }
    const tag = tagOf(element);
    const style = styleOf(element);
    const domId = attribute(element, "id");
    if (shadowOf(element)) watch(shadowOf(element));
    else if (tag.includes("-") && !examined.has(element) && element.matches(":defined")) unexamined.push(element);
    if (domId || tag === "label") this.starts.set(element, this.rows.length);

    const clips = !isPage(element) && clipsContent(style);
    const isGone = at.isGone || style.display === "none" ||
      (clips && element instanceof HTMLElement && !(element.offsetWidth && element.offsetHeight));
    const isHidden = isGone || style.visibility !== "visible";
    const isMuted = at.isMuted || attribute(element, "aria-hidden") === "true";
    const scrolls = !isGone && (clips || (element === document.body && this.bodyScrolls())) &&
      (element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1);
    if (scrolls || shadowOf(element) || FORM_CONTROLS.has(tag)) this.volatile.push(element);
    const escapes = at.scroller && !isHidden && this.escapes(element, style, at.scroller);

    const labels = isMuted ? [] : labelsOf(element, tag);
    const isRenewed = at.isRenewed || renewed.has(element);
    let description = isRenewed || labels.length || outdated.has(element) ? null : descriptions.get(element);
    if (description?.isMuted !== isMuted || description.isHidden !== isHidden) {
      description = this.describe(element, tag, style, labels, isMuted, isHidden);
    }
    this.descriptions.set(element, description);
    const { role, name, parts, only, isSaid, detail } = description;

    const hasRow = description.isNotable || scrolls || escapes;
    const below = { parent: at.parent, depth: at.depth, nesting: at.nesting + 1, isGone, isMuted, isRenewed, scroller: at.scroller };
    const hidden = isHidden ? S.HIDDEN : 0;
    // What is only invisible may have children that are not.
    if (hasRow && (isGone || !isHidden || role !== "generic")) {
      const states = hidden | description.states | (scrolls ? S.SCROLLS : 0) |
        (scrolls && !/auto|scroll/.test(style.overflow) ? S.CLIPS : 0) |
        (element === this.focus && role !== "document" ? S.FOCUSED : 0);
      let box = isHidden ? null : this.box(element, style, role, labels);
      if (!box && !isHidden && only) box = boxOfRun(only.nodes);
      const row = this.add(idOf(element), { element }, at.parent, role, tag, name, states, box);
      row[7] = { ...detail };
      if (labels.length && role !== "text" && role !== "generic") this.labelled.push([row, labels]);
      if (role === "document" && !isHidden && "contentWindow" in element) row[7].frame = placeOfFrame(element, style);
      if (escapes) row[7].escapes = true;
      Object.assign(below, { parent: row[0], depth: at.depth + 1 });
    }
    const first = this.rows.length;
    if (scrolls || escapes) below.scroller = scrolls ? element : null;
    if (isSaid) return this.addMarked(only, below.parent, hidden);

    const isShut = (tag === "details" && !element.open) || isDropDown(element) || style.contentVisibility === "hidden";
    let runs = 0;
    for (const part of parts) {
      if (part.nodes) this.addRun(part, runs++, element, below.parent, isShut ? S.HIDDEN : hidden);
      else this.visit(part.element, isShut && tagOf(part.element) !== "summary" ? { ...below, isGone: true } : below);
    }
    if (hasRow && !isHidden && (scrolls || COLLECTIONS.has(role))) this.noteMissingRows(element, first, scrolls);
  }

  // Marks a virtual list, whose row is the one before `first`, with how many rows it lacks. One
  // that does not say shows it by rows that fill its view and little of the room that it scrolls.
  noteMissingRows(list, first, scrolls) {
    const [detail, inner] = [this.rows[first - 1][7], this.rows.slice(first)];
    const counted = list.hasAttribute("aria-rowcount");
    const held = list.querySelectorAll(counted ? "tr, [role=row]" : "[aria-setsize]");
    const stated = parseInt(counted ? attribute(list, "aria-rowcount") : held[0] && attribute(held[0], "aria-setsize"));
    if (stated > held.length || stated === -1) {
      detail.missing = stated === -1 ? 0 : Math.min(stated - held.length, 1e9);
    } else if (scrolls && !stated) {
      const boxes = inner.filter((row) => row[4] && row[6]).map((row) => row[6]);
      const top = boxes.reduce((least, box) => Math.min(least, box[1]), Infinity);
      const filled = boxes.reduce((most, box) => Math.max(most, box[1] + box[3]), -Infinity) - top;
      const { clientHeight, scrollHeight } = list;
      if (boxes.length > 2 && filled > clientHeight * 0.8 && scrollHeight - filled > clientHeight) detail.missing = 0;
    }
  }

  // The body's overflow is the viewport's, unless the root has its own.
  bodyScrolls() {
    return [document.documentElement, document.body].every((it) => clipsContent(styleOf(it)));
  }

  // Whether it is drawn in the viewport regardless of the scroller that it is in.
  escapes(element, style, scroller) {
    if (style.position !== "fixed" && style.position !== "absolute") return false;
    const holder = element.offsetParent;
    if (holder === undefined || (holder && [...selfAndAncestors(holder)].includes(scroller))) return false;
    const box = element.getBoundingClientRect();
    return box.right > 0 && box.bottom > 0 && box.left < innerWidth && box.top < innerHeight;
  }

  // A styled check box is often a speck, or off the page, and its label is what people click.
  box(element, style, role, labels) {
    const box = boxOf(element, style);
    if (!box || !labels.length || !(TOGGLES.has(role) || element.type === "file")) return box;
    const isSpeck = box[2] <= 1 || box[3] <= 1 || box[0] + scrollX < -999;
    const label = isSpeck && labels.find((it) => it.checkVisibility());
    return label ? boxOf(label, styleOf(label)) : box;
  }

  detail(element, tag, role, name) {
    const value = valueOf(element, role);
    const described = referredTo(element, "aria-describedby").map((it) => contentOf(it, true)).join(" ");
    const description = squeeze(described || attribute(element, "aria-description") || attribute(element, "title") || "");
    const level = parseInt(attribute(element, "aria-level") ?? (role === "heading" ? tag[1] : ""));
    return {
      value: value?.slice(0, MAX_TEXT),
      isCut: value?.length > MAX_TEXT || undefined,
      range: rangeOf(element, role),
      placeholder: (attribute(element, "placeholder") ?? attribute(element, "aria-placeholder"))?.slice(0, MAX_TEXT),
      optionValue: tag === "option" ? element.value.slice(0, MAX_TEXT) : undefined,
      description: (description !== name && description.slice(0, MAX_TEXT)) || undefined,
      level: level > 0 && level < 1000 ? level : undefined,
      controls: role === "combobox" ? ["aria-controls", "aria-owns"].flatMap((it) => referredTo(element, it)).map(idOf) : undefined,
    };
  }

  finish() {
    for (const [row, labels] of this.labelled) {
      const textOf = (label) => this.rows.slice(this.starts.get(label) ?? Infinity, this.starts.get(label) + 8)
        .find((other) => other !== row && other[4] && label.contains(this.things.get(other[0]).element));
      row[7].labels = labels.map(textOf).filter(Boolean).map((other) => other[0]);
    }
  }
}

// Those of the last reading whose state can change with no trace in the document or its layout.
let volatile = [];
let pulse = { count: 0, signs: [] };

// A number that stays the same while nothing changes, apart from styles and layout. Those it
// brings up to date, so that the debugger's count of them tells the rest.
function takePulse() {
  isAwake = false;
  noteMutations(watcher.takeRecords());
  document.documentElement?.getBoundingClientRect();
  const roots = [document, ...volatile.map(shadowOf).filter(Boolean)];
  const isAnimated = roots.some((root) => root.getAnimations().some((it) => it.playState === "running"));
  const signs = [mutations, focused(), scrollX, scrollY, innerWidth, innerHeight, isAnimated && {}];
  for (const it of volatile) {
    signs.push(it.value, it.checked, it.indeterminate, it.selected, it.validity?.valid, it.scrollLeft, it.scrollTop);
  }
  const isSame = signs.length === pulse.signs.length && signs.every((sign, at) => Object.is(sign, pulse.signs[at]));
  if (!isSame) pulse = { count: pulse.count + 1, signs };
  return pulse.count;
}

let reading = { serial: 0, text: "" };

// The reading as JSON, or null if it is the one that the caller has.
function read(known, selectors) {
  isAwake = false;
  watch(document);
  unexamined = [];
  const matches = selectors.map((selector) => {
    try {
      return allMatching(selector).map(pick);
    } catch {
      return null;
    }
  });
  const walk = new Walk();
  unwatchable.forEach(outdate);
  withChanges(() => document.documentElement && walk.visit(document.documentElement, { parent: 0, depth: 0, nesting: 0 }));
  walk.finish();
  ({ things, volatile, descriptions, unwatchable } = walk);
  const { rows, isCut } = walk;
  const text = JSON.stringify({ title: document.title, size: [innerWidth, innerHeight], rows, isCut, hasFrames: window.length > 0 });
  if (text !== reading.text) reading = { serial: reading.serial + 1, text };
  const { serial } = reading;
  return { serial, text: serial === known ? null : text, matches, hasUnexamined: unexamined.length > 0 };
}

function takeUnexamined() {
  unexamined.forEach((element) => examined.add(element));
  return unexamined.splice(0);
}

function adoptRoot(root) {
  closedRoots.set(root.host, root);
  mutations++;
}
