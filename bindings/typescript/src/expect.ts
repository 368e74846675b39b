import { folderOfCaller, transferOf } from "./baselines.js";
import type { Arguments, Transfer } from "./channel.js";
import { Locator, type Finder } from "./locator.js";
import type { CallOptions, DiffOptions, LintOptions, LogOptions, Text } from "./options.js";
import { addHints, ASSERTIONS } from "./playwright.js";
import { PollAssertions } from "./poll.js";
import { Session } from "./session.js";
import { isCi, isOn } from "./switches.js";
import { regex } from "./wire.js";

type TextOptions = CallOptions & { ignoreCase?: boolean };

const USUAL_TIMEOUT = 5000;

/** What all assertions of one `expect` have in common. */
export interface ExpectOptions {
  /** Leads the report of a failure. */
  message?: string;
  /** Whether the test goes on after a failure, which `close` or `verify` then reports. */
  soft?: boolean;
  /** For assertions that give none. The default is the session's. */
  timeout?: number;
}

/**
 * Assertions about an element or the app. Each looks again until it holds or `timeout` has passed,
 * and then throws `ExpectationError`. Await every one.
 */
export interface Expect {
  (subject: Locator, message?: string): LocatorAssertions;
  (subject: Session, message?: string): SessionAssertions;
  /** Assertions after whose failure the test goes on. */
  readonly soft: Expect;
  /** Assertions about what a function gives. They are never soft. */
  poll<T>(probe: () => T | Promise<T>, options?: Omit<ExpectOptions, "soft">): PollAssertions<T>;
  /** Another `expect`, with these options. */
  configure(options: ExpectOptions): Expect;
}

function expectWith(options: ExpectOptions): Expect {
  const about = (subject: Locator | Session, message = options.message) => {
    if (subject instanceof Locator) return new LocatorAssertions(subject, { ...options, message });
    if (subject instanceof Session) return new SessionAssertions(subject, { ...options, message });
    throw new TypeError("expect takes a Locator or a Session; for anything else, give expect.poll a function");
  };
  const configure: Expect["configure"] = (more) => expectWith({ ...options, ...more });
  const poll: Expect["poll"] = (probe, own) =>
    new PollAssertions(probe, { message: own?.message ?? options.message, timeout: own?.timeout ?? options.timeout ?? USUAL_TIMEOUT });
  return Object.defineProperty(Object.assign(about, { poll, configure }), "soft", { get: () => configure({ soft: true }) }) as Expect;
}

export const expect: Expect = expectWith({});

abstract class Assertions {
  readonly #subject: Finder;
  readonly #options: ExpectOptions & { not?: boolean };

  /** @internal */
  constructor(subject: Finder, options: ExpectOptions & { not?: boolean }) {
    this.#subject = subject;
    this.#options = options;
  }

  /** Waits for the opposite, and does not pass where there is no telling. */
  get not(): this {
    const Kind = this.constructor as new (subject: Finder, options: object) => this;
    return new Kind(this.#subject, { ...this.#options, not: !this.#options.not });
  }

  /** The outline has these lines, in this order and nesting. What is left out is free. */
  toMatchOutline(outline: string, options: CallOptions = {}): Promise<void> {
    return this.check("to_match_outline", { ...options, expected: outline });
  }

  /** The outline is the stored `<name>.<backend>.outline`, which is kept as screenshots are. */
  toMatchOutlineFile(name: string, options: CallOptions = {}): Promise<void> {
    return this.#compare("to_match_outline_file", name, ".outline", { ...options });
  }

  /**
   * Once still for `quiet` milliseconds, the pixels are those of `<name>.<backend>.png`. A missing
   * baseline is written and fails the test; with `CI` set it only fails.
   */
  async toMatchScreenshot(
    name: string,
    { mask, ...options }: DiffOptions & { mask?: Locator[]; maxDiffPixels?: number; quiet?: number } = {},
  ): Promise<void> {
    const masked = mask?.map((it) => this.#subject.selectorOf(it));
    await this.#compare("to_match_screenshot", name, ".png", { ...options, mask: masked });
  }

  /** A lint finds nothing. */
  async toPassLint({ ignore, ...options }: LintOptions = {}): Promise<void> {
    await this.check("to_pass_lint", { ...options, ignore: ignore?.map((it) => this.#subject.selectorOf(it)) });
  }

  /** @internal */
  async check(claim: string, options: Arguments, transfer?: Transfer): Promise<void> {
    const { channel, target } = this.#subject;
    const timeout = options.timeout ?? this.#options.timeout;
    await channel.call("expect", { ...this.#options, ...options, timeout, expect: claim, target }, transfer);
  }

  /** @internal */
  async checkText(claim: string, expected: Text | Text[], options: TextOptions): Promise<void> {
    if (Array.isArray(expected)) {
      const regexes = expected.flatMap((it, index) => (it instanceof RegExp ? [index] : []));
      await this.check(`${claim}s`, { ...options, expected: expected.map((it) => (it instanceof RegExp ? regex(it) : it)), regexes });
    } else if (expected instanceof RegExp) {
      await this.check(`${["title", "url"].includes(claim) ? claim : "text"}_matches`, { ...options, expected: regex(expected) });
    } else {
      await this.check(claim, { ...options, expected });
    }
  }

  async #compare(claim: string, name: string, extension: string, options: Arguments): Promise<void> {
    const { channel } = this.#subject;
    const transfer = await transferOf(channel, channel.baselines ?? folderOfCaller(), name, extension, options.signal);
    await this.check(claim, { update: isOn("GLASS_UPDATE_SNAPSHOTS"), ci: isCi(), ...options, name, folder: "." }, transfer);
  }
}

export class SessionAssertions extends Assertions {
  /** A line that the app wrote since its launch, or from `cursor` on, holds this. */
  async toHaveLog(expected: Text, options: CallOptions & LogOptions = {}): Promise<void> {
    if (expected instanceof RegExp) await this.check("log_matches", { ...options, expected: regex(expected) });
    else await this.check("log", { ...options, expected });
  }

  /** The active window's title is this; or a pattern is found in it. */
  toHaveTitle(expected: Text, options: TextOptions = {}): Promise<void> {
    return this.checkText("title", expected, options);
  }

  /** The page's address is this; or a pattern is found in it. */
  toHaveURL(expected: Text, options: TextOptions = {}): Promise<void> {
    return this.checkText("url", expected, options);
  }

  /** The app has ended: in any way, with an exit code, or by a signal such as `SIGABRT`. */
  toHaveExited(options?: CallOptions): Promise<void>;
  toHaveExited(how: number | `SIG${string}`, options?: CallOptions): Promise<void>;
  toHaveExited(how: number | string | CallOptions = {}, options: CallOptions = {}): Promise<void> {
    if (typeof how === "object") return this.check("exit", { ...how });
    return this.check("exit", { ...options, [typeof how === "number" ? "code" : "exitSignal"]: how });
  }
}

/** Most of these need exactly one match. */
export class LocatorAssertions extends Assertions {
  /** It is not hidden. It may be scrolled out of view. */
  toBeVisible(options: CallOptions = {}): Promise<void> {
    return this.check("visible", { ...options });
  }

  /** Nothing matches, in a window that was read whole. */
  toBeHidden(options: CallOptions = {}): Promise<void> {
    return this.check("hidden", { ...options });
  }

  /** Some of it is in view. The opposite also holds if nothing matches. */
  toBeInViewport(options: CallOptions = {}): Promise<void> {
    return this.check("in_viewport", { ...options });
  }

  /** It takes input. */
  toBeEnabled(options: CallOptions = {}): Promise<void> {
    return this.check("enabled", { ...options });
  }

  /** It is greyed out. */
  toBeDisabled(options: CallOptions = {}): Promise<void> {
    return this.check("disabled", { ...options });
  }

  /** It is checked, switched on or pressed. */
  toBeChecked(options: CallOptions = {}): Promise<void> {
    return this.check("checked", { ...options });
  }

  /** It has the keyboard. */
  toBeFocused(options: CallOptions = {}): Promise<void> {
    return this.check("focused", { ...options });
  }

  /** It is the selected tab, row or option. */
  toBeSelected(options: CallOptions = {}): Promise<void> {
    return this.check("selected", { ...options });
  }

  /** It is open. */
  toBeExpanded(options: CallOptions = {}): Promise<void> {
    return this.check("expanded", { ...options });
  }

  /** Its text can be changed. */
  toBeEditable(options: CallOptions = {}): Promise<void> {
    return this.check("editable", { ...options });
  }

  /** It has no text. */
  toBeEmpty(options: CallOptions = {}): Promise<void> {
    return this.check("empty", { ...options });
  }

  /** Its whole text is this, white space aside; or a pattern is found in it. With a list, each match has its text. */
  toHaveText(expected: Text | Text[], options: TextOptions = {}): Promise<void> {
    return this.checkText("text", expected, options);
  }

  /** Its text holds this, white space aside. With a list, some matches do, in order. */
  toContainText(expected: Text | Text[], options: TextOptions = {}): Promise<void> {
    return this.checkText("contains_text", expected, options);
  }

  /** A field's value is exactly this; or a pattern is found in it. */
  toHaveValue(expected: Text, options: TextOptions = {}): Promise<void> {
    return this.checkText("value", expected, options);
  }

  /** Exactly this many elements match. */
  toHaveCount(count: number, options: CallOptions = {}): Promise<void> {
    return this.check("count", { ...options, expected: count });
  }
}

addHints(Assertions.prototype, ASSERTIONS);
