// What the test's own environment says, and not the server's.

import { InvalidInputError } from "./errors.js";

const ON = ["1", "true", "yes", "on"];
const OFF = ["", "0", "false", "no", "off"];

const valueOf = (name: string) => (process.env[name] ?? "").toLowerCase();

export const isCi = () => !OFF.includes(valueOf("CI"));

export function isOn(name: string): boolean {
  if (![...ON, ...OFF].includes(valueOf(name))) throw new InvalidInputError(`${name} is ${JSON.stringify(valueOf(name))}; use 1 or 0`);
  return ON.includes(valueOf(name));
}
