// Between this package's spelling and the server's.

import { InvalidInputError } from "./errors.js";

/** Fields whose keys are data, such as what a script returned. */
const VERBATIM = new Set(["value", "arguments", "headers"]);
const ARGUMENTS = new Map([
  ["observe", "return"],
  ["timeout", "timeout_ms"],
  ["duration", "duration_ms"],
  ["hold", "hold_ms"],
  ["quiet", "quiet_ms"],
  // Here `signal` is what aborts a call.
  ["exitSignal", "signal"],
]);

/** Options as a tool's arguments. One that the tool does not know is for the server to refuse. */
export function toArguments(options: object): Record<string, unknown> {
  const entries = Object.entries(options).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    entries.map(([option, value]) => {
      const name = ARGUMENTS.get(option) ?? option.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
      return [name, name.endsWith("_ms") ? millis(option, value) : value];
    }),
  );
}

/** A name as a part of a URL's path, in which one such as `..` would lead elsewhere. */
export function segment(what: string, name: string): string {
  if (/^[^.\p{Cs}][^\p{Cs}]*$/u.test(name)) return encodeURIComponent(name);
  throw new InvalidInputError(`${JSON.stringify(name)} cannot name a ${what}`);
}

export function millis(name: string, value: unknown): number {
  if (typeof value === "number" && value >= 0 && value < 2 ** 31) return Math.ceil(value);
  throw new InvalidInputError(`${name} must be a number of milliseconds, not ${String(value)}`);
}

/** JSON would turn NaN into null, which the server takes for an argument that is left out. */
export function encode(body: object): string {
  return JSON.stringify(body, (name, value: unknown) => {
    if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) {
      throw new InvalidInputError(`${name} cannot be sent: it is ${value}`);
    }
    return value;
  });
}

export function camelCased(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(camelCased);
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, field]) => [
      name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase()),
      VERBATIM.has(name) ? field : camelCased(field),
    ]),
  );
}

/** The flags that mean the same to the server. The others do not change whether a text matches. */
export function flagsOf(pattern: RegExp): string {
  if (pattern.sticky) throw new InvalidInputError("a pattern cannot be sticky; start it with ^");
  return pattern.flags.replace(/[^ims]/g, "");
}

/** A pattern's source, with its flags inside. */
export function regex(pattern: RegExp): string {
  const flags = flagsOf(pattern);
  return flags ? `(?${flags})${pattern.source}` : pattern.source;
}

/** The arguments of a wait, which fails on a timeout unless it is `optional`. */
export function waiting<T extends { optional?: boolean }>({ optional, ...options }: T) {
  return { ...options, required: !optional };
}
