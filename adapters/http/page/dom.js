// Building the page. Text only ever becomes a text node; the server's policy forbids anything else.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 */
export function find(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${id}`);
  return found;
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {(Node | string | null | false)[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter((child) => child !== null && child !== false));
  return element;
}

/**
 * @param {string} className
 * @param {() => unknown} onClick
 * @param {(Node | string | null | false)[]} children
 */
export function button(className, onClick, ...children) {
  return Object.assign(make("button", className, ...children), { type: "button", onclick: onClick });
}

/** @type {WeakMap<Element, Map<string, Element>>} */
const built = new WeakMap();

/**
 * Shows `items` in `parent`. One whose key is as before keeps its element, and so its focus, its
 * selected text and a click that is half done.
 * @template T
 * @param {Element} parent
 * @param {T[]} items
 * @param {(item: T) => Element} build
 * @param {(item: T) => string} key
 */
export function showList(parent, items, build, key = JSON.stringify) {
  const old = built.get(parent);
  /** @type {Map<string, Element>} */
  const now = new Map();
  for (const item of items) {
    const name = key(item);
    now.set(name, old?.get(name) ?? build(item));
  }
  old?.forEach((element, name) => now.has(name) || element.remove());
  let next = parent.firstElementChild;
  for (const element of now.values()) {
    if (element === next) next = element.nextElementSibling;
    else parent.insertBefore(element, next);
  }
  built.set(parent, now);
}

/**
 * Makes a change, and stays at the end of `panel` unless the reader has scrolled away from it.
 * @param {Element} panel
 * @param {() => void} change
 */
export function followingEnd(panel, change) {
  const wasAtEnd = panel.scrollHeight - panel.scrollTop - panel.clientHeight < 24;
  change();
  if (wasAtEnd) panel.scrollTop = panel.scrollHeight;
}

/**
 * Sets the text, and hides the element if there is none.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
  element.hidden = !text;
}

let toastTimer = 0;

/** @param {string} text */
export function toast(text, isBad = false) {
  const element = part("toast");
  say(element, text);
  element.classList.toggle("bad", isBad);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => say(element, ""), isBad ? 8000 : 2000);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const complain = (error) => toast(messageOf(error), true);

/** @param {Element} element */
export async function copyTextOf(element) {
  try {
    await navigator.clipboard.writeText(element.textContent ?? "");
    toast("Copied");
  } catch {
    // Plain HTTP from another machine has no clipboard.
    getSelection()?.selectAllChildren(element);
    toast("Selected. Press Ctrl+C to copy it.");
  }
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
