// What calls give back. Positions are pixels from the top-left corner of the active window.

import type { Action, LogLine, Size, State, Status } from "./replies.js";

export type * from "./replies.js";

/** How a process ended. Of an app that glass had attached to, neither is known. */
export interface Exit {
  code?: number | null;
  signal?: string;
}

export interface Image extends Size {
  /** The content of a PNG file. */
  png: Uint8Array;
}

export interface Trace {
  text: string;
  steps: number;
}

/** Something that happened on the server, `ts` milliseconds after 1970. Later versions may add kinds. */
export type ServerEvent = { ts: number } & (
  | { event: "hello" | "sessions"; sessions: Status[] }
  | { event: "pause"; session: string; reason: string | null }
  | { event: "state"; session: string; state: State; exit?: Exit | null }
  | { event: "log"; session: string; lines: LogLine[]; dropped: number }
  | { event: "missed"; session: string; actions: number }
  | ({ event: "action"; session: string; success: boolean } & Action)
);
