// What the person does, as ordinary operations of the session: one at a time, and in order.

import { pathOf, request } from "./api.js";
import { complain } from "./dom.js";
import { state } from "./state.js";

/** @typedef {{session: string, operation: string, args: Arguments, done: (worked: boolean) => void}} Call */

/** The first is under way. @type {Call[]} */
const queue = [];
/** @type {{timer: number, release: () => void} | null} */
let held = null;

async function drain() {
  for (let call = queue[0]; call; call = queue[0]) {
    try {
      await request(pathOf(call.session, call.operation), call.args);
      queue.shift()?.done(true);
    } catch (error) {
      complain(error);
      // What came after it was meant for an app in which it had worked.
      queue.splice(0).forEach((dropped) => dropped.done(false));
    }
  }
}

/**
 * @param {string | null} session
 * @param {string} operation
 * @param {Arguments} args
 * @returns {Promise<boolean>}
 */
function enqueue(session, operation, args) {
  return new Promise((done) => {
    if (session === null) return done(false);
    if (queue.push({ session, operation, args, done }) === 1) drain();
  });
}

/**
 * Gives whether it worked. A failure has been shown by then.
 * @param {string} operation
 * @param {Arguments} args
 */
export function send(operation, args = {}) {
  held?.release();
  return enqueue(state.name, operation, args);
}

/**
 * Like `send`, but joins a call that is still waiting, if `join` gives arguments for both.
 * @param {string} operation
 * @param {Arguments} args
 * @param {(waiting: Arguments) => Arguments | null} join
 */
export function sendJoined(operation, args, join) {
  held?.release();
  const last = queue.length > 1 ? queue.at(-1) : null;
  const joined = last?.session === state.name && last.operation === operation ? join(last.args) : null;
  if (last && joined) last.args = joined;
  else send(operation, args);
}

/**
 * Sends it after `delay`, or before the next call, unless it is withdrawn first.
 * @param {string} operation
 * @param {Arguments} args
 * @param {number} delay
 */
export function sendSoon(operation, args, delay) {
  held?.release();
  const session = state.name;
  const release = () => withdraw() && enqueue(session, operation, args);
  held = { timer: setTimeout(release, delay), release };
}

/** Takes back what `sendSoon` holds. False if that has gone out. */
export function withdraw() {
  const wasHeld = held !== null;
  clearTimeout(held?.timer);
  held = null;
  return wasHeld;
}
