// The live picture: a socket that gives what has changed, and is asked for more once that shows.

import { openSocket, pathOf } from "./api.js";
import { find } from "./dom.js";
import { isRunning, state, update, watch } from "./state.js";

const NEWLINE = 10;
const REOPEN_PAUSE = 1000;

const canvas = find("picture", HTMLCanvasElement);
/** @type {WebSocket | null} */
let socket = null;
let openedFor = -1;

/**
 * @param {WebSocket} source
 * @param {Uint8Array<ArrayBuffer>} message
 */
async function paint(source, message) {
  const end = message.indexOf(NEWLINE);
  /** @type {PictureHead} */
  const { area, changed, windows, popups } = JSON.parse(new TextDecoder().decode(message.subarray(0, end)));
  const patch = changed && (await createImageBitmap(new Blob([message.subarray(end + 1)])));
  if (source !== socket) return;
  if (area && changed && patch) {
    if (canvas.width !== area.width || canvas.height !== area.height) {
      Object.assign(canvas, { width: area.width, height: area.height });
    }
    canvas.getContext("2d")?.drawImage(patch, changed.x, changed.y);
    patch.close();
  }
  // With no area the last picture stays, to show how the app ended.
  update({
    area: unlessSame(state.area, area ?? state.area),
    windows: unlessSame(state.windows, windows),
    popups: unlessSame(state.popups, popups),
    pictures: state.pictures + 1,
  });
  // A hidden tab gets no animation frame, and so costs the server nothing.
  requestAnimationFrame(() => source.readyState === WebSocket.OPEN && source.send("next"));
}

/**
 * @template T
 * @param {T} old
 * @param {T} now
 */
const unlessSame = (old, now) => (JSON.stringify(old) === JSON.stringify(now) ? old : now);

function follow() {
  if (socket && openedFor === state.run && isRunning()) return;
  socket?.close();
  socket = null;
  if (state.name === null || !isRunning()) return;
  const source = openSocket(pathOf(state.name, "live"));
  [socket, openedFor] = [source, state.run];
  source.binaryType = "arraybuffer";
  source.onmessage = ({ data }) => paint(source, new Uint8Array(data)).catch(() => source.close());
  source.onclose = () => {
    if (source !== socket) return;
    socket = null;
    setTimeout(follow, REOPEN_PAUSE);
  };
}

/**
 * The window's pixel under the mouse, or the nearest one in the picture.
 * @param {MouseEvent} event
 * @returns {Point}
 */
export function pixelAt({ clientX, clientY }) {
  const shown = canvas.getBoundingClientRect();
  /** @type {(share: number, size: number) => number} */
  const along = (share, size) => Math.min(Math.max(Math.floor(share * size), 0), size - 1);
  return {
    x: (state.area?.x ?? 0) + along((clientX - shown.left) / shown.width, canvas.width),
    y: (state.area?.y ?? 0) + along((clientY - shown.top) / shown.height, canvas.height),
  };
}

/**
 * A rectangle of the window, in percentages of the picture.
 * @param {Rect} rect
 */
export function placeOf({ x, y, width, height }) {
  /** @type {(length: number, whole: number) => string} */
  const percent = (length, whole) => `${(100 * length) / whole}%`;
  return {
    left: percent(x - (state.area?.x ?? 0), canvas.width),
    top: percent(y - (state.area?.y ?? 0), canvas.height),
    width: percent(width, canvas.width),
    height: percent(height, canvas.height),
  };
}

/** Leaves out the part of the display that an overhanging popup brings into the picture. */
function clip() {
  const active = state.windows.find((window) => window.active);
  const shapes = active && state.popups.length > 0 ? [{ ...active, x: 0, y: 0 }, ...state.popups] : [];
  const corners = shapes.flatMap(({ x, y, width, height }) => {
    const around = [[x, y], [x + width, y], [x + width, y + height], [x, y + height], [x, y], [0, 0]];
    return around.map(([x, y]) => placeOf({ x, y, width: 0, height: 0 })).map(({ left, top }) => `${left} ${top}`);
  });
  canvas.style.clipPath = corners.length > 0 ? `polygon(${corners.join()})` : "";
}

export function setUpPicture() {
  watch(["run", "sessions", "link"], follow);
  watch(["area", "windows", "popups"], clip);
}
