// A question that the person has to answer before anything is lost.

import { button, find, part } from "./dom.js";

const dialog = find("question", HTMLDialogElement);

/**
 * Gives the label that was chosen, or "" for Cancel. The last is the one to prefer.
 * @param {string} title
 * @param {string} text
 * @param {string[]} labels
 * @returns {Promise<string>}
 */
export function ask(title, text, labels) {
  part("question-title").textContent = title;
  part("question-text").textContent = text;
  const choices = labels.map((label, index) => button(index === labels.length - 1 ? "primary" : "", () => dialog.close(label), label));
  part("answers").replaceChildren(button("", () => dialog.close(), "Cancel"), ...choices);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((answer) => (dialog.onclose = () => answer(dialog.returnValue)));
}
