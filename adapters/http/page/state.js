// What the parts of the page share, and how they hear of changes.

const initial = {
  link: /** @type {"connecting" | "locked" | "open" | "lost"} */ ("connecting"),
  sessions: /** @type {Session[]} */ ([]),
  /** The session on show. */
  name: /** @type {string | null} */ (null),
  /** Changes whenever what is known of the app has to be read anew. */
  run: 0,
  mode: /** @type {"inspect" | "control"} */ ("inspect"),
  /** Where the picture lies in the active window. */
  area: /** @type {Rect | null} */ (null),
  /** Counts the pictures, so that it changes with each. */
  pictures: 0,
  windows: /** @type {AppWindow[]} */ ([]),
  popups: /** @type {Rect[]} */ ([]),
  nodes: /** @type {TreeNode[]} */ ([]),
  hovered: /** @type {Picked | null} */ (null),
  selected: /** @type {Picked | null} */ (null),
  tab: /** @type {"feed" | "logs" | "recorder"} */ ("feed"),
  /** That of the session on show, once the server has told. */
  recording: /** @type {Recording | null} */ (null),
  /** Counts the expectations that held, of which the server sends no event. */
  expectations: 0,
};

/** @typedef {typeof initial} State */

/** @type {Readonly<State>} */
export const state = initial;

/** @type {{keys: (keyof State)[], listener: () => void}[]} */
const watchers = [];

/** @param {Partial<State>} changes */
export function update(changes) {
  const before = { ...state };
  Object.assign(state, changes);
  const concerned = watchers.filter(({ keys }) => keys.some((key) => before[key] !== state[key]));
  concerned.forEach(({ listener }) => listener());
}

/**
 * Calls `listener` now, and after each change to one of `keys`.
 * @param {(keyof State)[]} keys
 * @param {() => void} listener
 */
export function watch(keys, listener) {
  watchers.push({ keys, listener });
  listener();
}

export const currentSession = () => state.sessions.find((session) => session.name === state.name);

export const isRunning = () => state.link === "open" && currentSession()?.state === "running";

/** @param {number | undefined} id */
export const nodeOf = (id) => state.nodes.find((node) => node.element.id === id);

/**
 * Shows a session from scratch, also if it is the one on show.
 * @param {string | null} name
 */
export function showSession(name) {
  if (name !== state.name) update({ mode: "inspect", recording: null });
  update({ name, run: state.run + 1, area: null, windows: [], nodes: [], hovered: null, selected: null });
}

/**
 * A function that asks for `work` to be done. Only one is under way at a time, and all that is
 * asked for meanwhile makes one more.
 * @param {() => Promise<void>} work
 * @param {(took: number) => number} rest Milliseconds to leave before the next.
 */
export function coalesced(work, rest = () => 0) {
  let isWanted = false;
  let isBusy = false;
  return async () => {
    isWanted = true;
    if (isBusy) return;
    isBusy = true;
    while (isWanted) {
      isWanted = false;
      const began = performance.now();
      await work().catch(reportError);
      await new Promise((resume) => setTimeout(resume, rest(performance.now() - began)));
    }
    isBusy = false;
  };
}
