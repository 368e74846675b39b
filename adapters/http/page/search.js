// What a search finds: what the API would for a selector, or else the elements that have its words.

import { pathOf, request } from "./api.js";
import { isRunning, state } from "./state.js";

/** A query with one of these is meant as a selector, so the server's complaint is worth showing. */
const SELECTOR_SIGNS = /["'/[>=~]|^#\d/;

/** @param {string} query */
function withWords(query) {
  const words = query.toLowerCase().split(/\s+/);
  return state.nodes
    .map(({ element }) => element)
    .filter(({ role, name, label, value, description }) => {
      const text = [role, name, name ? "" : label, value, description].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
}

/**
 * @param {string} query
 * @returns {Promise<AppElement[]>}
 */
export async function matches(query) {
  if (state.name === null || !isRunning()) return withWords(query);
  try {
    /** @type {AppElement[]} */
    const found = await request(pathOf(state.name, "find_all"), { target: query, timeout_ms: 5000 });
    return found.length > 0 ? found : withWords(query);
  } catch (error) {
    const found = withWords(query);
    if (found.length === 0 && SELECTOR_SIGNS.test(query)) throw error;
    return found;
  }
}
