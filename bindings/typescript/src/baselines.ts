// Stored screenshots and outlines, which stay on this machine.

import { basename, dirname, join, parse, resolve } from "node:path";

import { callingPlace } from "./caller.js";
import type { Channel, Transfer } from "./channel.js";
import { exists, pack } from "./files.js";

/** `snapshots/<file's name>` beside the innermost file on the stack that is not of this package. */
export function folderOfCaller(): string {
  const caller = callingPlace()?.path;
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
