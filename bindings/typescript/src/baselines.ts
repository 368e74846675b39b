// Stored screenshots and outlines, which stay on this machine.

import { basename, dirname, isAbsolute, join, parse, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import type { Channel, Transfer } from "./channel.js";
import { InvalidInputError } from "./errors.js";
import { exists, pack } from "./files.js";

const ON = ["1", "true", "yes", "on"];
const OFF = ["", "0", "false", "no", "off"];
const OWN_FOLDER = dirname(fileURLToPath(import.meta.url));
const FRAME = /^\s*at (?:async )?(?:.*? \()?(.+):\d+:\d+\)?$/gm;

/** `snapshots/<file's name>` beside the innermost file on the stack that is not of this package. */
export function folderOfCaller(): string {
  const places = [...(new Error().stack ?? "").matchAll(FRAME)].map(([, place = ""]) => place);
  const paths = places.map((place) => (place.startsWith("file:") ? fileURLToPath(place) : place));
  const caller = paths.find((path) => isAbsolute(path) && dirname(path) !== OWN_FOLDER);
  return caller ? join(dirname(caller), "snapshots", parse(caller).name) : resolve("snapshots");
}

/** The baseline called `name`, if there is one, ready to go to the server. */
export async function transferOf(channel: Channel, folder: string, name: string, extension: string, signal?: AbortSignal): Promise<Transfer> {
  const stem = name.endsWith(extension) ? name.slice(0, -extension.length) : name;
  const file = `${stem}.${(await channel.status(signal)).variant}${extension}`;
  // The server is the judge of names, and gets no file for one that is a path.
  const isThere = basename(file) === file && (await exists(join(folder, file)));
  return { folder, files: isThere ? [await pack(join(folder, file), file)] : [] };
}

/** Whether baselines are written is for the test's environment to say, not the server's. */
export function switches(): { update: boolean; ci: boolean } {
  const update = (process.env.GLASS_UPDATE_SNAPSHOTS ?? "").toLowerCase();
  if (!ON.includes(update) && !OFF.includes(update)) {
    throw new InvalidInputError(`GLASS_UPDATE_SNAPSHOTS is ${JSON.stringify(update)}; use 1 or 0`);
  }
  return { update: ON.includes(update), ci: !OFF.includes((process.env.CI ?? "").toLowerCase()) };
}
