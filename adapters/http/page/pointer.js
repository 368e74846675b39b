// The mouse over the picture. A gesture is sent whole when it ends, so that it is one step.

import { find, part } from "./dom.js";
import { modifiersOf } from "./keyboard.js";
import { hover, select } from "./picker.js";
import { pixelAt, placeOf } from "./picture.js";
import { send, sendJoined, sendSoon, withdraw } from "./remote.js";
import { isRunning, state } from "./state.js";

const BUTTONS = ["left", "middle", "right"];
/** How long a click waits to become a double click, in milliseconds. */
const DOUBLE_CLICK = 250;
/** How far the mouse may slip in a click, in pixels of the page. */
const SLIP = 4;
/** How much scrolling makes a notch, by `WheelEvent.deltaMode`: pixels, lines, pages. */
const NOTCH = [100, 3, 1 / 3];

const screen = part("screen");
const trail = find("trail", SVGLineElement);
/** @type {{down: PointerEvent, from: Point, isDrag: boolean, count: number} | null} */
let press = null;
/** @type {{down: PointerEvent, count: number} | null} */
let lastClick = null;
const unsent = { dx: 0, dy: 0 };

const isControlling = () => state.mode === "control" && isRunning();

/** @type {(a: MouseEvent, b: MouseEvent) => boolean} */
const isNear = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) <= SLIP;

/** @param {PointerEvent} down */
function begin(down) {
  if (!isControlling() || !BUTTONS[down.button]) return;
  screen.setPointerCapture(down.pointerId);
  const earlier = lastClick && down.button === 0 && isNear(lastClick.down, down) && withdraw() ? lastClick.count : 0;
  press = { down, from: pixelAt(down), isDrag: false, count: earlier + 1 };
}

/** @param {PointerEvent} event */
function move(event) {
  if (!press) return hover(pixelAt(event));
  press.isDrag ||= !isNear(press.down, event);
  if (!press.isDrag) return;
  const [from, to] = [press.from, pixelAt(event)].map((point) => placeOf({ ...point, width: 0, height: 0 }));
  const line = { x1: from.left, y1: from.top, x2: to.left, y2: to.top, visibility: "visible" };
  Object.entries(line).forEach(([name, value]) => trail.setAttribute(name, value));
}

/** @param {PointerEvent} up */
function end(up) {
  if (!press) return;
  const { down, from, isDrag, count } = press;
  cancel();
  const button = down.button === 0 ? undefined : BUTTONS[down.button];
  const common = { button, modifiers: modifiersOf(down), return: "changes" };
  /** @param {number} count */
  const click = (count) => ({ ...from, ...common, count: count > 1 ? count : undefined });
  lastClick = isDrag || button ? null : { down, count };
  if (isDrag) {
    const to = pixelAt(up);
    if (count > 1) send("click", click(count - 1));
    send("drag", { x1: from.x, y1: from.y, x2: to.x, y2: to.y, ...common });
  } else if (button) {
    send("click", click(1));
  } else {
    sendSoon("click", click(count), DOUBLE_CLICK);
  }
}

function cancel() {
  press = null;
  trail.setAttribute("visibility", "hidden");
}

/** @param {WheelEvent} event */
function turn(event) {
  if (!isControlling()) return;
  event.preventDefault();
  unsent.dx += event.deltaX / NOTCH[event.deltaMode];
  unsent.dy += event.deltaY / NOTCH[event.deltaMode];
  const [dx, dy] = [Math.round(unsent.dx), Math.round(unsent.dy)];
  if (dx === 0 && dy === 0) return;
  unsent.dx -= dx;
  unsent.dy -= dy;
  const args = { ...pixelAt(event), dx, dy, modifiers: modifiersOf(event) };
  sendJoined("scroll", args, (waiting) => {
    const joined = { ...args, dx: dx + Number(waiting.dx), dy: dy + Number(waiting.dy) };
    const isAlike = waiting.x === args.x && waiting.y === args.y && `${waiting.modifiers}` === `${args.modifiers}`;
    return isAlike && (joined.dx !== 0 || joined.dy !== 0) ? joined : null;
  });
}

export function setUpPointer() {
  screen.onpointerdown = begin;
  screen.onpointermove = move;
  screen.onpointerup = end;
  screen.onpointercancel = cancel;
  screen.onpointerleave = () => hover(null);
  screen.onclick = (event) => state.mode === "inspect" && select(pixelAt(event));
  screen.oncontextmenu = () => !isControlling();
  screen.onmousedown = (event) => {
    if (!isControlling()) return;
    event.preventDefault();
    part("keys").focus({ preventScroll: true });
  };
  screen.addEventListener("wheel", turn, { passive: false });
}
