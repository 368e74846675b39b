// This machine's files, on their way to and from the server.

import { randomUUID } from "node:crypto";
import { constants, createReadStream } from "node:fs";
import * as fs from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";

import { BackendFailedError, InvalidInputError } from "./errors.js";

const HEAD_BYTES = 4096;

export interface File {
  name: string;
  base64: string;
  /** Whether it is for its owner alone. */
  private?: boolean;
}

async function attempt<T>(what: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    throw new InvalidInputError(`cannot ${what}: ${(cause as Error).message}`, { cause });
  }
}

const stat = (path: string) => fs.stat(path).catch(() => null);

export async function exists(path: string): Promise<boolean> {
  return (await stat(path)) !== null;
}

export function pack(path: string, name: string): Promise<File> {
  return attempt(`read ${path}`, async () => {
    if (!(await fs.stat(path)).isFile()) throw new Error("it is not a regular file");
    return { name, base64: await fs.readFile(path, "base64") };
  });
}

/** The start of the file at `path`, which tells its kind. Empty if there is none. */
export function head(path: string): Promise<Buffer> {
  return attempt(`read ${path}`, async () => {
    const isFile = (await stat(path))?.isFile();
    return isFile ? buffer(createReadStream(path, { end: HEAD_BYTES - 1 })) : Buffer.alloc(0);
  });
}

/** Writes each file in `folder`, and gives the paths. */
export async function unpack(files: File[], folder: string): Promise<string[]> {
  const paths = [];
  for (const file of files) {
    const parts = file.name.split("/");
    if (parts.some((part) => ["", ".", ".."].includes(part) || basename(part) !== part)) {
      throw new BackendFailedError("the server sent a file whose name leads out of its folder");
    }
    const path = join(folder, ...parts);
    await write(path, Buffer.from(file.base64, "base64"), file.private);
    paths.push(path);
  }
  return paths;
}

/** Finds out that a file cannot be written while its content is still safe on the server. */
export function makeRoomFor(path: string): Promise<void> {
  return attempt(`write ${path}`, async () => {
    await fs.mkdir(dirname(path), { recursive: true });
    await fs.access(dirname(path), constants.W_OK);
    if ((await stat(path))?.isFile() === false) throw new Error("it is not a regular file");
  });
}

/** Replaces the file in one step. */
export async function write(path: string, content: Uint8Array | string, isPrivate = false): Promise<void> {
  await makeRoomFor(path);
  const draft = join(dirname(path), `.${randomUUID()}.tmp`);
  await attempt(`write ${path}`, async () => {
    try {
      await fs.writeFile(draft, content, { flag: "wx", mode: isPrivate ? 0o600 : 0o666 });
      await fs.rename(draft, path);
    } finally {
      await fs.rm(draft, { force: true });
    }
  });
}

/** Like `write`, but refuses a file that holds none of `known`. */
export async function replaceKnown(path: string, content: string, known: ReadonlySet<string>): Promise<void> {
  await makeRoomFor(path);
  await attempt(`write ${path}`, async () => {
    const old = (await exists(path)) ? await fs.readFile(path, "utf8") : "";
    if (old && !known.has(old)) throw new Error("it holds something else; remove it, or give another path");
  });
  await write(path, content);
}

export function remove(path: string): Promise<void> {
  return attempt(`remove ${path}`, () => fs.rm(path, { force: true }));
}

/** Puts `report` in `base`, or if a failure is there, in the first free one of `base/2`, `base/3`…. */
export function reserve(base: string, report: string): Promise<string> {
  return attempt(`write in ${base}`, async () => {
    for (let number = 1; number <= 1000; number++) {
      const folder = number > 1 ? join(base, String(number)) : base;
      await fs.mkdir(folder, { recursive: true });
      try {
        await fs.writeFile(join(folder, "failure.txt"), report, { flag: "wx" });
        return folder;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
      }
    }
    throw new Error("it holds 1,000 failures; empty it");
  });
}
