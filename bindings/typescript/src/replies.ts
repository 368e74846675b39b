// The results that the server gives. bindings/result_types.py writes this file.

import type { Exit, Image } from "./results.js";

/** The step of a stop that ended the app. */
export type EndedBy = "close" | "term" | "kill" | "exited" | "detached";

export type Rule = "no_name" | "no_label" | "no_keyboard" | "overlap" | "cut_off" | "tiny_target" | "low_contrast";

/** Where a session is in its life. */
export type State = "starting" | "running" | "exited" | "stopped";

/** Where a log line came from. */
export type Stream = "stdout" | "stderr" | "build";

/** An action that has ended. */
export interface Action {
  action: string;
  /** Its arguments. A text is cut after 2 kB. */
  arguments: Record<string, unknown>;
  /** Whether a text is left out of the arguments, because it may be a password. */
  redacted: boolean;
  /** How long it took. */
  elapsedMs: number;
  /** Why it failed, if it did. */
  error: { code: string; message: string } | null;
  /** The element that it acted on, or that was under the pointer. */
  element: Element | null;
  /** How it reached that element. */
  method: "pointer" | "keyboard" | "paste" | "accessibility" | null;
  /** What it changed, if its caller asked for that. */
  changes: Changes | null;
}

/** An element that a description may mean. */
export interface Candidate {
  /** The element. */
  element: Element;
  /** A selector that matches this element and no other. */
  selector: string;
  /** The fit, from 0 to 1. It orders candidates, and is not a probability. */
  score: number;
  /** The reasons why it fits. */
  evidence: string[];
}

/** What changed during an action. */
export interface Changes {
  /** Outline lines that were added (`+`), removed (`-`) or changed (`~`). */
  elements: string[];
  /** The rectangle around the pixels that changed in the active window, unless `elements` tells more than that the focus moved. */
  bbox: Rect | null;
  /** Windows that appeared. */
  opened: Window[];
  /** Windows that went away. */
  closed: Window[];
  /** The newest of the lines that the app logged. */
  logs: LogLine[];
  /** How many lines it logged before those. */
  earlierLogs: number;
}

/** One thing that was checked. */
export interface Check {
  /** What it was: a program, a variable or a part of a session. */
  name: string;
  /** How it went. */
  status: "ok" | "warn" | "fail";
  /** What was found. */
  detail: string;
  /** What to do, unless the status is `Ok`. */
  remedy?: string;
}

/** How the window differs from a baseline. */
export interface Comparison {
  /** Pixels that differ. */
  changedPixels: number;
  /** Pixels that were compared. */
  totalPixels: number;
  /** `changedPixels` as a percentage of `totalPixels`; zero only if none changed. */
  changedPct: number;
  /** Pixels in the region that were left out. */
  ignoredPixels: number;
  /** The smallest rectangle around the changed pixels, in the images' coordinates. */
  bbox: Rect | null;
  /** The baseline's size, if the window's is another now. */
  baselineSize?: Size | null;
  /** The elements, at most eight, that share most with the bounding box. */
  elements: Element[];
  /** With `includeImage`, the changed pixels marked. */
  image?: Image;
}

/** A cookie. Its JSON form is the browser's own. */
export interface Cookie {
  /** Its name. */
  name: string;
  /** Its value. */
  value: string;
  /** Its host; with a leading dot, also the hosts below that. */
  domain: string;
  /** The path below which it is sent. */
  path: string;
  /** When it expires, in seconds since 1970. Negative for the end of the session. */
  expires: number;
  /** Whether scripts are kept from it. */
  httpOnly: boolean;
  /** Whether it is for secure connections only. */
  secure: boolean;
  /** `Strict`, `Lax` or `None`, if it says. */
  sameSite?: string | null;
}

/** What `doctor` found. It is `healthy` if no check failed. */
export interface Diagnosis {
  healthy: boolean;
  /** The checks. */
  checks: Check[];
  /** What each backend can do here. */
  backends: Record<string, string[]>;
  /** The one command that installs every package that is missing. */
  install: string | null;
  /** All of it, to print. */
  text: string;
}

/** A file that a page has downloaded. */
export interface Download {
  /** Where it came from. */
  url: string;
  /** The name that the page suggested. */
  name: string;
  /** Its length. */
  bytes: number;
}

/** An element as it was at one moment. */
export interface Element {
  /** The element's id, which holds for the whole session. */
  id: number;
  /** The kind of element. */
  role: string;
  /** The toolkit's own word for the role. */
  native: string;
  /** The accessible name, which for a text is the text itself. Empty if it has none. */
  name: string;
  /** The text that labels it, as the app states it or as the layout suggests. */
  label: string | null;
  /** The description or tooltip. Empty if it has none. */
  description: string;
  /** The element's text, choice or number; only the start of a long text, and never a password. */
  value: string | null;
  /** The number and limits of a slider, spin button or progress bar. */
  range: Range | null;
  /** The level of a heading or tree item, from 1. */
  level: number | null;
  /** The part that is in view, relative to the active window. */
  bounds: Rect | null;
  /** Each state that holds, in a selector's words, such as `enabled`. */
  states: string[];
  /** Its outline line, which is a selector. */
  line: string;
}

/** How a wait for an element ended. */
export interface ElementMatch {
  /** False if an optional wait timed out. */
  matched: boolean;
  /** The element that met the condition, unless that was an absence. */
  element: Element | null;
  /** If it timed out, what was there at the last look. */
  lastSeen: string[];
  /** How long it took. */
  elapsedMs: number;
}

/** A session's steps as a test. */
export interface ExportedTest {
  /** The whole file. */
  source: string;
  /** How many actions it takes. */
  steps: number;
  /** How many expectations it has. With none, it only proves that the steps can be taken. */
  expectations: number;
  /** The variables that it reads secrets from, and the paths that differ from machine to machine. */
  variables: string[];
}

/** One fault of one element. */
export interface Finding {
  /** The rule that the element breaks. */
  rule: Rule;
  /** A selector that matches the element, also in the app's next run. */
  selector: string;
  /** What was seen, with the measurements. */
  detail: string;
  /** What to do about it. */
  remedy: string;
  /** The element. */
  element: Element;
}

/** What a lint found. */
export interface LintReport {
  /** The findings, by rule and then in the order of the outline. */
  findings: Finding[];
  /** How many elements were looked at. */
  checked: number;
  /** Notes on parts of the tree that could not be read, and so were not checked. */
  unread: string[];
}

/** One line of output, without its line ending or ANSI escapes. */
export interface LogLine {
  /** The line's number, from 0. A cursor is the number of the next line to read. */
  index: number;
  /** The stream that the line came from. */
  stream: Stream;
  /** The text. */
  text: string;
}

/** How a wait for a log line ended. */
export interface LogMatch {
  /** False if an optional wait timed out, or the app ended without writing the line. */
  matched: boolean;
  /** The line. */
  line: LogLine | null;
  /** The cursor from which to wait for the next one. */
  cursor: number;
  /** How many lines were dropped before they could be looked at. */
  dropped: number;
  /** How the app ended, if it has. */
  exit: Exit | null;
}

/** A stretch of the app's output. */
export interface Logs {
  /** The lines, oldest first. */
  lines: LogLine[];
  /** The cursor from which to read on. */
  cursor: number;
  /** How many lines after the caller's cursor were no longer kept. */
  dropped: number;
  /** Whether the limit on lines left some out. */
  more: boolean;
  /** How the app ended, if it has. */
  exit: Exit | null;
}

/** A screenshot in which each control has a box with its id. */
export interface Marks {
  /** The active window with the boxes. */
  screenshot: Screenshot;
  /** The elements that have a box. */
  elements: Element[];
  /** How many more there are than a picture can usefully show. */
  cut: number;
  /** The revision of the tree. */
  revision: number;
}

/** The text in some pixels. */
export interface OcrText {
  /** All of it, with a space between what stands side by side. */
  text: string;
  /** Its pieces, row by row. */
  lines: TextLine[];
}

/** What came of an action. */
export interface Outcome {
  /** If changes were asked for, what changed. */
  changes?: Changes | null;
  /** If settling was asked for, whether the pixels came to rest. */
  settled?: boolean | null;
  /** If a snapshot was asked for, the outline afterwards. */
  snapshot?: Snapshot | null;
  /** The element that was acted on, as it was last seen. */
  element?: Element | null;
  /** How the action reached it. There is none if it already was as asked, and nothing was sent. */
  method?: "pointer" | "keyboard" | "paste" | "accessibility" | null;
  /** The result could not be read back, or the app showed no sign of having noticed. */
  unverified?: boolean;
  /** The keys and buttons that are still held down. */
  held?: string[];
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
  /** The input was sent, but the app has not got round to it within a second. */
  notResponding?: boolean;
  /** The Rust panic or Python traceback that the app printed during the action, whole. */
  traceback?: string | null;
}

/** Where a page is. */
export interface Page {
  /** Its address. */
  url: string;
  /** Its title. */
  title: string;
  /** The HTTP status of its document, if it came by HTTP while glass was watching. */
  status: number | null;
}

export interface Point {
  x: number;
  y: number;
}

/** A named browser profile, which keeps cookies and storage from one session to the next. */
export interface Profile {
  /** Its name. */
  name: string;
  /** Whether a session has it open. */
  inUse: boolean;
}

/** The number in a slider, spin button, scroll bar or progress bar. */
export interface Range {
  /** The number that it holds. */
  value: number;
  /** The least that it takes. */
  min: number;
  /** The most that it takes. */
  max: number;
  /** The size of one step, or zero if it is unknown. */
  step: number;
}

export interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** How a wait for pixels ended. */
export interface RegionMatch {
  /** False if it timed out. */
  matched: boolean;
  /** The share of pixels that differed at the last look. */
  changedPct: number;
  /** The rectangle around them. */
  bbox: Rect | null;
  /** How long it took. */
  elapsedMs: number;
}

/** A request that a page has made. */
export interface Request {
  /** Its method, such as `GET`. */
  method: string;
  /** Its address. */
  url: string;
  /** What it is for: `document`, `fetch`, `xhr`, `image` and so on. */
  resourceType: string;
  /** The headers that the page gave it, with names in lower case. Cookies are not among them. */
  headers: Record<string, string>;
  /** Its body as text, up to 16 kB. */
  postData: string | null;
  /** The status of its response, once that has come. */
  status: number | null;
  /** Why it failed, such as `net::ERR_FAILED`. */
  failure: string | null;
}

/** The elements that loose words may mean. */
export interface Resolution {
  /** Whether the first candidate can be taken for what was meant. */
  verdict: "exact" | "unique" | "ambiguous" | "none";
  /** The candidates, best first. */
  candidates: Candidate[];
  /** How many further candidates were left out. */
  more: number;
  /** Whether the tree lacks elements, such as rows that only scrolling creates. */
  incomplete: boolean;
}

/** A picture of a window. */
export interface Screenshot extends Image {
  /** Where its top-left pixel is in the window: not 0,0 for a region, or if a popup overhangs to the left or above. */
  origin: Point;
  /** Whether a part was left out because it is off the display. */
  clipped: boolean;
  /** Whether another window lies over this one, and so shows in the picture. */
  covered: boolean;
}

/** A width and height in pixels. */
export interface Size {
  width: number;
  height: number;
}

/** The app as an outline. */
export interface Snapshot {
  /** One line for each element, indented. */
  text: string;
  /** Grows whenever the tree changes. */
  revision: number;
  /** How many elements a cap left out. */
  cut: number;
}

/** Whether the pixels came to rest. */
export interface Stability {
  /** The app has handled all input, and nothing changed for the quiet period. */
  settled: boolean;
  /** Something changed during the wait. */
  sawMotion: boolean;
  /** If it did not settle, the rectangle that kept moving. */
  moving?: Rect | null;
  /** The app never got round to the input that it was sent. */
  notResponding?: boolean;
}

/** Where the app's threads are. */
export interface Stack {
  /** The program that told: `gdb`, `eu-stack` or `py-spy`. */
  debugger: string;
  /** The process, as this one numbers it. */
  pid: number;
  /** Each thread's calls, the innermost first, beginning with the main thread. Threads that are in the same place are listed once. */
  text: string;
}

/** A session's state at one moment. */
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
  /** The app's home folder. One that the launch was not given is removed when the session stops. */
  home: string | null;
  /** Tells it from an earlier session of the same name. */
  serial: number;
  /** The id of the app's process. */
  pid: number | null;
  /** Why its test is paused, while it is. */
  paused: string | null;
  /** Whether an action has reached the app since its launch. */
  used: boolean;
  /** Whether its last launch has failed. */
  failed: boolean;
}

/** Words that stand together on one line. */
export interface TextLine {
  /** The text as it was read. */
  text: string;
  /** The bounds, relative to the active window. */
  bounds: Rect;
}

/** One of the app's windows. */
export interface Window {
  /** Its id, for as long as it is open. */
  id: number;
  /** Its title. */
  title: string;
  /** The class or app id that its toolkit gave it. */
  class: string;
  /** The process that shows it, where the display can tell. */
  pid?: number | null;
  x: number;
  y: number;
  width: number;
  height: number;
  /** Whether input and screenshots go to this one. */
  active: boolean;
}
