import { basename, dirname, parse, resolve } from "node:path";

import { withScreenshot, type Channel } from "./channel.js";
import { NoSessionError, TimedOutError } from "./errors.js";
import { pack, replaceKnown } from "./files.js";
import { Finder, type Locator } from "./locator.js";
import type * as Options from "./options.js";
import { addHints, SESSION } from "./playwright.js";
import type * as Results from "./results.js";
import { Web } from "./web.js";
import { regex, waiting } from "./wire.js";

const EVERY_LINE = 2 ** 31 - 1;
const LANGUAGES: Record<string, Options.Language> = {
  ".py": "pytest",
  ".rs": "rust",
  ".yaml": "flow",
  ".yml": "flow",
  ".ts": "typescript",
  ".mts": "typescript",
  ".sh": "curl",
};

const idOf = (window?: Results.Window | number) => (typeof window === "object" ? window.id : window);
const pointOf = ([x, y]: Options.Position) => ({ x, y });

/**
 * An app on a display of its own. Positions are pixels from the top-left corner of the active
 * window, which follows the app into its dialogs and back. A wait blocks no other call.
 */
export class Session extends Finder {
  readonly name: string;
  /** The browser's own operations: on the `browser` backend, or if launched with `web`. */
  readonly web: Web;
  readonly #exports = new Set<string>();

  /** @internal */
  constructor(channel: Channel) {
    super(channel);
    this.name = channel.name;
    this.web = new Web(this);
  }

  /** Its backend, and where it is in its life. */
  status(options: Options.Abortable = {}): Promise<Results.Status> {
    return this.channel.status(options.signal);
  }

  /** Builds and launches again on the same display. If the build fails the old app stays. */
  async restart(options: Options.CallOptions = {}): Promise<Results.Rect> {
    const window = await this.channel.call<Results.Rect>("restart", { ...options });
    await this.channel.hold();
    return window;
  }

  /** Asks the app to close, then signals it, then kills it, and says which ended it. Its logs stay readable. */
  async stop(options: Options.Abortable = {}): Promise<Results.EndedBy> {
    const { endedBy } = await this.channel.call<{ endedBy: Results.EndedBy }>("stop", { ...options });
    this.channel.release();
    return endedBy;
  }

  /**
   * Lets the app handle its input, then throws `ExpectationError` if it has crashed, exited with an
   * error or had an uncaught exception that no expectation has found. Each fault is reported once.
   */
  async verify(options: Options.CallOptions = {}): Promise<void> {
    await this.channel.call("verify", { ...options });
  }

  /** Stops the session, and throws as `verify` does, also for a crash while closing. */
  async close(): Promise<void> {
    try {
      try {
        await this.verify();
      } finally {
        if ((await this.status()).state !== "stopped") await this.stop();
      }
      await this.verify();
    } catch (error) {
      if (!(error instanceof NoSessionError)) throw error;
    } finally {
      this.channel.release();
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** The id of the app's process on the server. Null while none runs, and for a page or an Android app. */
  async pid(options: Options.Abortable = {}): Promise<number | null> {
    return (await this.status(options)).pid ?? null;
  }

  /** Sets the milliseconds that later calls and expectations wait in place of 5,000. */
  async setDefaultTimeout(timeout: number): Promise<void> {
    await this.channel.call("set_default_timeout", { timeout });
  }

  /**
   * Has `handler` deal with `locator` whenever that shows while a call waits, or is about to act.
   * The call then begins again. One that has sent input is not interrupted.
   */
  addLocatorHandler(locator: Locator, handler: (locator: Locator) => unknown, { times = Infinity }: { times?: number } = {}): void {
    const run = async () => {
      await handler(locator);
      const { matched } = await locator.waitFor("hidden", { optional: true });
      if (!matched) throw new TimedOutError(`the handler for ${locator.selector} has run, and that is still there`);
    };
    this.channel.handlers.push({ selector: this.selectorOf(locator), times, run });
  }

  removeLocatorHandler(locator: Locator): void {
    this.channel.handlers = this.channel.handlers.filter(({ selector }) => selector !== locator.selector);
  }

  /** Prints the dashboard's address, and waits until Resume or Step is pressed there. With `CI` set it does nothing. */
  pause(options: Options.Abortable = {}): Promise<void> {
    return this.channel.pause(undefined, options.signal);
  }

  /** Ranks the elements that loose words, such as "the save button", may mean. It never acts. */
  resolve(words: string, options: Options.CallOptions & { role?: string } = {}): Promise<Results.Resolution> {
    return this.channel.call("a11y_snapshot", { ...options, find: words });
  }

  /** A screenshot in which each control has a box with its id. */
  async a11yMarks(options: Options.CallOptions = {}): Promise<Results.Marks> {
    return withScreenshot(await this.channel.call<Results.Marks>("a11y_marks", { ...options }));
  }

  /** The active window's pixels, with its open menus. */
  screenshot(
    { window, ...options }: Options.ScreenshotOptions & { region?: Results.Rect; window?: Results.Window | number } = {},
  ): Promise<Results.Screenshot> {
    return this.channel.screenshot(options, { windowId: idOf(window) });
  }

  /** Remembers the active window's pixels for `diff` and `waitForRegion`. */
  baselineSave(name: string, options: Options.CallOptions = {}): Promise<Results.Size> {
    return this.channel.call("baseline_save", { ...options, name });
  }

  /** Compares the active window with what `baselineSave` remembered. */
  diff(baseline: string, options: Options.DiffOptions & { includeImage?: boolean } = {}): Promise<Results.Comparison> {
    return this.channel.call("diff", { includeImage: false, ...options, name: baseline });
  }

  /** Waits for the pixels to change (from now, or from a baseline) or to match a baseline. */
  waitForRegion(
    until: "changes" | "matches" = "changes",
    options: Options.DiffOptions & Options.WaitOptions & { baseline?: string } = {},
  ): Promise<Results.RegionMatch> {
    return this.channel.call("wait_for_region", { ...waiting(options), until });
  }

  /** Waits until nothing has changed for `quiet` milliseconds. */
  async waitStable(
    { region, ...options }: Options.WaitOptions & { region?: Results.Rect; ignore?: Results.Rect[]; quiet?: number } = {},
  ): Promise<Results.Stability> {
    const values = { ...waiting(options), stabilityRegion: region, includeImage: false };
    return this.channel.call<Results.Stability>("wait_stable", values);
  }

  /** The output of the app and its builds, also after it has ended. `maxLines` gives the first after a `cursor`, and else the newest. */
  logs(options: Options.Abortable & Options.LogOptions & { contains?: string; maxLines?: number } = {}): Promise<Results.Logs> {
    return this.channel.call("logs", { ...options, maxLines: options.maxLines ?? EVERY_LINE });
  }

  /** Waits for a line that holds `text`, by default since the last action began. */
  async waitForLog(text: Options.Text, options: Options.WaitOptions & Options.LogOptions = {}): Promise<Results.LogMatch> {
    return this.channel.call("wait_for_log", { ...waiting(options), ...(text instanceof RegExp ? { regex: regex(text) } : { contains: text }) });
  }

  click(x: number, y: number, options: Options.ClickOptions & Options.HoldOptions = {}): Promise<Results.Outcome> {
    return this.act("click", options, { x, y });
  }

  moveTo(x: number, y: number, options: Options.PointerOptions = {}): Promise<Results.Outcome> {
    return this.act("move", options, { x, y });
  }

  /** Presses at the start, moves to the end in `duration` milliseconds, and releases. */
  drag(
    [x1, y1]: Options.Position,
    [x2, y2]: Options.Position,
    options: Options.PointerOptions & { button?: Options.Button; duration?: number; via?: Options.Position[] } = {},
  ): Promise<Results.Outcome> {
    return this.act("drag", options, { x1, y1, x2, y2 });
  }

  /** Turns the wheel at a position, by notches or `pages`. Positive is right and down. */
  scroll(x: number, y: number, options: Options.PointerOptions & { dx?: number; dy?: number; pages?: boolean }): Promise<Results.Outcome> {
    return this.act("scroll", options, { x, y });
  }

  /** Moves 1 to 10 fingers, each from a start to an end, in a browser or on Android. */
  gesture(
    pointers: (readonly [Options.Position, Options.Position])[],
    options: Options.ActionOptions & { duration?: number } = {},
  ): Promise<Results.Outcome> {
    return this.act("gesture", options, { pointers: pointers.map(([from, to]) => ({ from: pointOf(from), to: pointOf(to) })) });
  }

  /**
   * Runs actions and waits in order, in one request, after checking them all. A failure, or a wait
   * that does not match, stops the rest; `GlassError.step` tells which.
   */
  async batch(steps: Options.Step[], options: Options.ActionOptions = {}): Promise<Results.Outcome> {
    const values = { ...options, actions: steps };
    const { outcome, image } = await this.channel.call<{ outcome: Results.Outcome; image?: Results.Image }>("do", values);
    return withScreenshot<Results.Outcome>({ ...outcome, image });
  }

  /** The app's windows, bottom to top. Popups are part of their window. */
  listWindows(options: Options.CallOptions = {}): Promise<Results.Window[]> {
    return this.channel.call("list_windows", { ...options });
  }

  /** Raises and focuses a window, and makes it the active one. */
  selectWindow(window: Results.Window | number, options: Options.ActionOptions = {}): Promise<Results.Outcome> {
    return this.act("select_window", options, { id: idOf(window) });
  }

  /** The active window's place on the display. */
  async geometry(options: Options.CallOptions = {}): Promise<Results.Rect> {
    return (await this.channel.call<{ window: Results.Rect }>("window", { ...options, op: "geometry" })).window;
  }

  /** Moves the active window to a position on the display. */
  moveWindow(x: number, y: number, options: Options.ActionOptions = {}): Promise<Results.Outcome> {
    return this.act("window", options, { op: "move", x, y });
  }

  /** Resizes the active window. `Outcome.window` is what its size limits made of that. */
  resizeWindow(width: number, height: number, options: Options.ActionOptions = {}): Promise<Results.Outcome> {
    return this.act("window", options, { op: "resize", width, height });
  }

  /** Asks the active window to close. There is no `Outcome.window` if it did. */
  closeWindow(options: Options.ActionOptions = {}): Promise<Results.Outcome> {
    return this.act("window", options, { op: "close" });
  }

  /** Maximises the active window. */
  maximizeWindow(options: Options.ActionOptions = {}): Promise<Results.Outcome> {
    return this.act("window", options, { op: "maximize" });
  }

  /** Minimises the active window. It is then not listed. */
  minimizeWindow(options: Options.ActionOptions = {}): Promise<Results.Outcome> {
    return this.act("window", options, { op: "minimize" });
  }

  /** Puts the active window in full screen. */
  fullscreenWindow(options: Options.ActionOptions = {}): Promise<Results.Outcome> {
    return this.act("window", options, { op: "fullscreen" });
  }

  /** Gives the active window its usual size again, or with none brings back the last to be minimised. */
  restoreWindow(options: Options.ActionOptions = {}): Promise<Results.Outcome> {
    return this.act("window", options, { op: "restore" });
  }

  /** The text on the clipboard of the session's display, or null if nothing was copied. */
  clipboardGet(options: Options.CallOptions = {}): Promise<string | null> {
    return this.channel.call("clipboard_get", { ...options });
  }

  clipboardSet(text: string, options: Options.ActionOptions = {}): Promise<Results.Outcome> {
    return this.act("clipboard_set", options, { text });
  }

  /** The HTML on the clipboard, or null if nothing was copied. */
  clipboardGetHtml(options: Options.CallOptions = {}): Promise<string | null> {
    return this.channel.call("clipboard_get", { ...options, format: "html" });
  }

  /** The picture on the clipboard, or null if nothing was copied. */
  async clipboardGetImage(options: Options.CallOptions = {}): Promise<Results.Image | null> {
    return (await this.channel.call<{ image: Results.Image } | null>("clipboard_get", { ...options, format: "image" }))?.image ?? null;
  }

  /** The paths of the files on the clipboard, as the app knows them. */
  async clipboardGetFiles(options: Options.CallOptions = {}): Promise<string[]> {
    return (await this.channel.call<string[] | null>("clipboard_get", { ...options, format: "files" })) ?? [];
  }

  /** Puts HTML on the clipboard, for a rich editor to paste. */
  clipboardSetHtml(html: string, options: Options.ActionOptions = {}): Promise<Results.Outcome> {
    return this.act("clipboard_set", options, { text: html, format: "html" });
  }

  /** Puts the picture in a PNG, JPEG or WebP file on the clipboard. */
  async clipboardSetImage(path: string, options: Options.ActionOptions = {}): Promise<Results.Outcome> {
    const file = await pack(path, basename(path));
    return this.channel.call("clipboard_set", { ...options, path: file.name }, { folder: dirname(resolve(path)), files: [file] });
  }

  /** Puts files on the clipboard, as a file manager does. */
  clipboardSetFiles(paths: string | string[], options: Options.ActionOptions = {}): Promise<Results.Outcome> {
    return this.channel.callReading("clipboard_set", { ...options }, paths);
  }

  /** Drops files on the middle of the active window. It needs no tree. */
  dropFiles(paths: string | string[], options: Options.ActionOptions = {}): Promise<Results.Outcome> {
    return this.channel.callReading("act", { ...options, op: "drop" }, paths);
  }

  /** Drops text on the middle of the active window. */
  dropText(text: string, options: Options.ActionOptions = {}): Promise<Results.Outcome> {
    return this.act("act", options, { op: "drop", value: text });
  }

  /** Sets the app's wall clock. A native app has to have been launched with a `clock`. */
  setClock(time: string, options: Options.ActionOptions = {}): Promise<Results.Outcome> {
    return this.act("act", options, { op: "set_clock", value: time });
  }

  /** Reads the text in the active window's pixels, with Tesseract. It needs no tree. */
  ocr(options: Options.CallOptions & { region?: Results.Rect } = {}): Promise<Results.OcrText> {
    return this.channel.call("inspect", { ...options, op: "ocr" });
  }

  /** Asks a debugger where the app is, as when it is not responding. */
  stack(options: Options.CallOptions = {}): Promise<Results.Stack> {
    return this.channel.call("inspect", { ...options, op: "stack" });
  }

  /** Records each step from now on, in the server's memory. */
  async startTrace(options: Options.Abortable = {}): Promise<void> {
    await this.channel.call("inspect", { signal: options.signal, op: "trace", record: true });
  }

  /** The trace so far, or all about one `step`. A `path` gets it as a page (`.html`), an animation (`.gif`) or itself (`.jsonl`). */
  trace({ path, ...options }: Options.Abortable & { path?: string; step?: number } = {}): Promise<Results.Trace> {
    return this.channel.callWriting("inspect", { ...options, op: "trace" }, path);
  }

  /** Like `trace`, and no later step is added. */
  stopTrace({ path, ...options }: Options.Abortable & { path?: string } = {}): Promise<Results.Trace> {
    return this.channel.callWriting("inspect", { ...options, op: "trace", record: false }, path);
  }

  /** Records the active window from now on. The server needs ffmpeg. */
  async startVideo(options: Options.Abortable = {}): Promise<void> {
    await this.channel.call("inspect", { ...options, op: "video", record: true });
  }

  /** Writes the video so far, as WebM. A session that keeps evidence has one from its start. */
  async saveVideo(path: string, options: Options.Abortable = {}): Promise<void> {
    await this.channel.callWriting("inspect", { ...options, op: "video" }, path);
  }

  /** Records no more, and with a `path` writes the video. */
  async stopVideo({ path, ...options }: Options.Abortable & { path?: string } = {}): Promise<void> {
    await this.channel.callWriting("inspect", { ...options, op: "video", record: false }, path);
  }

  /** Has `exportTest` leave out the steps so far. */
  async startRecording(options: Options.Abortable = {}): Promise<void> {
    await this.channel.call("inspect", { ...options, op: "export_test", record: true });
  }

  /** The successful steps as a test, also written to `path`. The default language is that file's, else TypeScript. */
  async exportTest(
    { path, ...options }: Options.Abortable & { language?: Options.Language; name?: string; path?: string } = {},
  ): Promise<Results.ExportedTest> {
    const file = path === undefined ? undefined : parse(path);
    const language = options.language ?? LANGUAGES[file?.ext.toLowerCase() ?? ""] ?? "typescript";
    const values = { ...options, op: "export_test", language, name: options.name ?? file?.name };
    const test = await this.channel.call<Results.ExportedTest>("inspect", values);
    if (path !== undefined) await replaceKnown(path, test.source, this.#exports.add(test.source));
    return test;
  }

  /** Writes `screenshot.png`, `outline.txt`, `logs.txt` and any trace and video, also of a frozen or ended app, and gives the paths. */
  saveEvidence(folder: string, options: Options.Abortable = {}): Promise<string[]> {
    return this.channel.saveEvidence(folder, options.signal);
  }
}

addHints(Session.prototype, SESSION);
