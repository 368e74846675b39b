// Building selectors. A caller's text only ever enters one as a literal.

import { InvalidInputError } from "./errors.js";
import type { Text } from "./options.js";
import { flagsOf } from "./wire.js";

function quoted(text: string): string {
  if (typeof text !== "string") throw new InvalidInputError(`expected a string or a RegExp, not ${String(text)}`);
  const escaped = text.replace(/["\\]/g, "\\$&").replace(/\p{Cc}/gu, (it) => `\\u{${it.charCodeAt(0).toString(16)}}`);
  return `"${escaped}"`;
}

function pattern(text: Text, exact: boolean): string {
  if (!(text instanceof RegExp)) return (exact ? "" : "~") + quoted(text);
  // JavaScript leaves a slash in a class as it is, where it would end the selector's pattern.
  return `/${text.source.replace(/\\.|\//gs, (it) => (it === "/" ? "\\/" : it))}/${flagsOf(text)}`;
}

export function byRole(role: string, name: Text | undefined, exact = true): string {
  if (typeof role !== "string" || !/^[a-z][a-z_ -]*$/i.test(role)) {
    throw new InvalidInputError(`${JSON.stringify(role)} is no role; one is a word such as "button"`);
  }
  const word = role.replaceAll(" ", "_");
  return name === undefined ? word : `${word} ${pattern(name, exact)}`;
}

export function byText(text: Text, exact = false): string {
  return `text=${pattern(text, exact)}`;
}

export function byKey(key: "label" | "placeholder" | "test_id", text: Text, exact: boolean): string {
  return exact || text instanceof RegExp ? `[${key}=${pattern(text, true)}]` : `[${key}*=${quoted(text)}]`;
}

/** The filters for the states that are true or false. */
export function states(wanted: Record<string, boolean | undefined>): string {
  // A box that is mixed is neither.
  const spell = (state: string, isWanted?: boolean) =>
    ["checked", "pressed"].includes(state) ? `${isWanted ? "" : "un"}checked` : `${isWanted ? "" : "!"}${state}`;
  const given = Object.entries(wanted).filter(([, isWanted]) => isWanted !== undefined);
  return given.map(([state, isWanted]) => ` [${spell(state, isWanted)}]`).join("");
}

// A selector may end in text without quotes, as `css=li` does. Only `>>` is sure to end that.

export function nth(selector: string, index: number): string {
  if (!Number.isSafeInteger(index)) throw new InvalidInputError(`an index is a whole number, not ${String(index)}`);
  return `${selector} >> nth=${index}`;
}

export function has(selector: string, inner: string): string {
  return `${selector} >> :scope [has=(${inner})]`;
}

export function filtered(selector: string, filter: { hasText?: Text; hasNotText?: Text; hasNot?: string; visible?: boolean }): string {
  const { hasText, hasNotText, hasNot, visible } = filter;
  const filters = [
    hasText === undefined ? "" : ` [has_text=${pattern(hasText, false)}]`,
    hasNotText === undefined ? "" : ` [has_not_text=${pattern(hasNotText, false)}]`,
    hasNot === undefined ? "" : ` [has_not=(${hasNot})]`,
    states({ visible }),
  ].join("");
  return filters ? `${selector} >> :scope${filters}` : selector;
}

export function either(first: string, second: string): string {
  return `(${first} >> :scope) or (${second} >> :scope)`;
}
