// What calls give back. Positions are pixels from the top-left corner of the active window.

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Rect extends Point, Size {}

/** How a process ended. Of an app that glass had attached to, neither is known. */
export interface Exit {
  code?: number | null;
  signal?: string;
}

export type Stream = "stdout" | "stderr" | "build";
export type State = "starting" | "running" | "exited" | "stopped";
export type EndedBy = "close" | "term" | "kill" | "exited" | "detached";
export type Rule = "no_name" | "no_label" | "no_keyboard" | "overlap" | "cut_off" | "tiny_target" | "low_contrast";

export interface Status {
  name: string;
  backend: string;
  state: State;
  /** How the app ended, if it ended by itself. */
  exit: Exit | null;
  /** What to know about how it is run, such as that Chromium's own sandbox is off. */
  warning: string | null;
  /** What tells its baselines from those of other backends and looks, such as `x11.dark`. */
  variant: string;
  /** The app's home folder. One that `launch` was not given is removed when the session stops. */
  home: string | null;
}

/** An element as it was at one moment. */
export interface Element {
  /** Its id for the whole session. */
  id: number;
  role: string;
  /** The toolkit's own word for the role. */
  native: string;
  name: string;
  label: string | null;
  description: string;
  /** Its text, choice or number: only the start of a long text, and never a password. */
  value: string | null;
  level: number | null;
  /** The part that is in view. */
  bounds: Rect | null;
  /** Each state that holds, in a selector's words, such as `enabled`. */
  states: string[];
  /** Its outline line, which is a selector. */
  line: string;
}

/** A window of the app, with its place on the display. */
export interface Window extends Rect {
  id: number;
  title: string;
  class: string;
  active: boolean;
}

export interface Snapshot {
  /** The outline. */
  text: string;
  /** Grows whenever the tree changes. */
  revision: number;
  /** How many elements `maxNodes` left out. */
  cut: number;
}

export interface Resolution {
  verdict: "exact" | "unique" | "ambiguous" | "none";
  /** The best first. There are `more` that are not listed. */
  candidates: { element: Element; selector: string; score: number; evidence: string[] }[];
  more: number;
  /** Whether the tree lacks elements, such as rows that only scrolling creates. */
  incomplete: boolean;
}

export interface Image extends Size {
  /** The content of a PNG file. */
  png: Uint8Array;
}

export interface Screenshot extends Image {
  /** Where its top-left pixel is in the window. */
  origin: Point;
  /** Whether a part was left out because it is off the display. */
  clipped: boolean;
  /** Whether another window lies over this one, and so shows in the picture. */
  covered: boolean;
}

/** A screenshot in which each of `elements` has a box with its id. `cut` more have none. */
export interface Marks {
  screenshot: Screenshot;
  elements: Element[];
  cut: number;
  revision: number;
}

export interface LogLine {
  /** The cursor that reads from this line on. */
  index: number;
  stream: Stream;
  text: string;
}

export interface Logs {
  lines: LogLine[];
  /** From where to read on. */
  cursor: number;
  /** How many lines after the caller's cursor were no longer kept. */
  dropped: number;
  /** Whether `maxLines` left some out. */
  more: boolean;
  exit: Exit | null;
}

export interface Changes {
  /** Outline lines that were added (`+`), removed (`-`) or changed (`~`). */
  elements: string[];
  /** The rectangle around the changed pixels, where `elements` does not tell more. */
  bbox: Rect | null;
  opened: Window[];
  closed: Window[];
  /** The newest of the lines that the app logged; `earlierLogs` counts the others. */
  logs: LogLine[];
  earlierLogs: number;
}

export interface Page {
  url: string;
  title: string;
  status: number | null;
}

/** What came of an action. */
export interface Outcome {
  /** With `observe: "changes"`. */
  changes?: Changes | null;
  /** With `observe: "settle"`, whether the pixels came to rest. */
  settled?: boolean | null;
  /** With `observe: "snapshot"`. */
  snapshot?: Snapshot | null;
  /** The element that was acted on, as it was last seen. */
  element?: Element | null;
  /** How the action reached it. There is none if it already was as asked. */
  method?: "pointer" | "keyboard" | "paste" | "accessibility" | null;
  /** The result could not be read back: it is a password, or the element went away. */
  unverified?: boolean;
  /** After a highlight, the window with the element boxed. */
  screenshot?: Screenshot | null;
  /** After an action on a window that is still open, its place on the display. */
  window?: Rect | null;
  /** In a browser, the page that the action led to, if that is another. */
  page?: Page | null;
  /** In a browser, the next page has been asked for, but has not arrived yet. */
  navigating?: boolean;
  /** How the app ended, if it did. An action that makes it exit is a success. */
  exit?: Exit | null;
  /** The input was sent, but the app has not taken it within a second. */
  notResponding?: boolean;
  /** The Rust panic or Python traceback that the app printed meanwhile. */
  traceback?: string | null;
}

export interface Comparison {
  changedPixels: number;
  totalPixels: number;
  changedPct: number;
  ignoredPixels: number;
  bbox: Rect | null;
  /** The baseline's size, if the window's is another now. */
  baselineSize?: Size | null;
  /** Those, at most eight, that share most with `bbox`. */
  elements: Element[];
  /** With `includeImage`, the changed pixels marked. */
  image?: Image;
}

export interface LogMatch {
  matched: boolean;
  line: LogLine | null;
  /** From where to wait for the next one. */
  cursor: number;
  dropped: number;
  exit: Exit | null;
}

export interface ElementMatch {
  matched: boolean;
  element: Element | null;
  /** If it timed out, what was there. */
  lastSeen: string[];
  elapsedMs: number;
}

export interface RegionMatch {
  matched: boolean;
  changedPct: number;
  bbox: Rect | null;
  elapsedMs: number;
}

export interface Stability {
  settled: boolean;
  sawMotion: boolean;
  /** If it timed out, what kept changing. */
  moving?: Rect | null;
  notResponding?: boolean;
}

export interface LintReport {
  findings: { rule: Rule; selector: string; detail: string; remedy: string; element: Element }[];
  /** How many elements were looked at. */
  checked: number;
  /** Notes on parts of the tree that could not be read, and so were not checked. */
  unread: string[];
}

export interface OcrText {
  text: string;
  lines: { text: string; bounds: Rect }[];
}

export interface Stack {
  debugger: string;
  pid: number;
  text: string;
}

export interface Trace {
  text: string;
  steps: number;
}

export interface ExportedTest {
  source: string;
  steps: number;
  expectations: number;
  /** The variables that it reads passwords and other secrets from. */
  variables: string[];
}

export interface Cookie {
  name: string;
  value: string;
  domain: string;
  path: string;
  /** In seconds since 1970, and negative for the end of the session. */
  expires: number;
  httpOnly: boolean;
  secure: boolean;
  sameSite?: string | null;
}

export interface Download {
  url: string;
  /** The name that the page suggested. */
  name: string;
  bytes: number;
}

/** A named browser profile, and whether a session has it open. */
export interface Profile {
  name: string;
  inUse: boolean;
}

/** What `doctor` found. It is `healthy` if no check failed. */
export interface Diagnosis {
  healthy: boolean;
  /** The one command that installs every package that is missing. */
  install: string | null;
  checks: { name: string; status: "ok" | "warn" | "fail"; detail: string; remedy?: string }[];
  /** What each backend can do there. */
  backends: Record<string, string[]>;
  /** All of it, to print. */
  text: string;
}

/** Something that happened on the server, `ts` milliseconds after 1970. Later versions may add kinds. */
export type ServerEvent = { ts: number } & (
  | { event: "hello"; sessions: Status[] }
  | { event: "state"; session: string; state: State; exit?: Exit | null }
  | { event: "log"; session: string; lines: LogLine[]; dropped: number }
  | { event: "missed"; session: string; actions: number }
  | {
      event: "action";
      session: string;
      action: string;
      /** As the tool spells them, without text that may be a password. */
      arguments: Record<string, unknown>;
      redacted: boolean;
      success: boolean;
      error: { code: string; message: string } | null;
      elapsedMs: number;
      element: Element | null;
      method: Outcome["method"];
      changes: Changes | null;
    }
);
