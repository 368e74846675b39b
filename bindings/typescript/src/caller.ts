// The line that is calling this package.

import { readFileSync } from "node:fs";
import { dirname, isAbsolute, relative } from "node:path";
import { fileURLToPath } from "node:url";

const OWN_FOLDER = dirname(fileURLToPath(import.meta.url));
const FRAME = /^\s*at (?:async )?(?:.*? \()?(.+):(\d+):\d+\)?$/gm;

const sources = new Map<string, string[]>();

/** The innermost place on the stack that is not of this package. */
export function callingPlace(): { path: string; line: number } | undefined {
  const frames = [...(new Error().stack ?? "").matchAll(FRAME)];
  const places = frames.map(([, file = "", line]) => ({ path: file.startsWith("file:") ? fileURLToPath(file) : file, line: Number(line) }));
  return places.find(({ path }) => isAbsolute(path) && dirname(path) !== OWN_FOLDER);
}

/** That place as a trace shows it. */
export function caller(): { file: string; line: number; code?: string } | undefined {
  const place = callingPlace();
  if (!place) return undefined;
  if (!sources.has(place.path)) sources.set(place.path, linesOf(place.path));
  return { file: relative(".", place.path), line: place.line, code: sources.get(place.path)?.[place.line - 1]?.trim() };
}

function linesOf(path: string): string[] {
  try {
    return readFileSync(path, "utf8").split("\n");
  } catch {
    // A bundler or a source map may name a file that is not there.
    return [];
  }
}
