import { folderOfCaller, switches, transferOf } from "./baselines.js";
import type { Arguments, Transfer } from "./channel.js";
import { Locator, type Finder } from "./locator.js";
import type { CallOptions, DiffOptions, LintOptions, LogOptions, Text } from "./options.js";
import { Session } from "./session.js";
import { regex } from "./wire.js";

type TextOptions = CallOptions & { ignoreCase?: boolean };

/**
 * Assertions about an element or the app. Each looks again until it holds or `timeout` has passed,
 * and then throws `ExpectationError`. Await every one.
 */
export function expect(subject: Locator): LocatorAssertions;
export function expect(subject: Session): SessionAssertions;
export function expect(subject: Locator | Session): LocatorAssertions | SessionAssertions {
  if (subject instanceof Locator) return new LocatorAssertions(subject, false);
  if (subject instanceof Session) return new SessionAssertions(subject, false);
  throw new TypeError("expect takes a Locator or a Session");
}

abstract class Assertions {
  readonly #subject: Finder;
  readonly #isNegated: boolean;

  /** @internal */
  constructor(subject: Finder, isNegated: boolean) {
    this.#subject = subject;
    this.#isNegated = isNegated;
  }

  /** Waits for the opposite, and does not pass where there is no telling. */
  get not(): this {
    const Kind = this.constructor as new (subject: Finder, isNegated: boolean) => this;
    return new Kind(this.#subject, !this.#isNegated);
  }

  /** The outline has these lines, in this order and nesting. What is left out is free. */
  toMatchOutline(outline: string, options: CallOptions = {}): Promise<void> {
    return this.check("to_match_outline", { ...options, expected: outline });
  }

  /** The outline matches the stored `<name>.<backend>.outline`, which is kept as screenshots are. */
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
    await channel.call("expect", { ...options, expect: claim, target, not: this.#isNegated }, transfer);
  }

  async #compare(claim: string, name: string, extension: string, options: Arguments): Promise<void> {
    const { channel } = this.#subject;
    const transfer = await transferOf(channel, channel.baselines ?? folderOfCaller(), name, extension, options.signal);
    await this.check(claim, { ...switches(), ...options, name, folder: "." }, transfer);
  }
}

export class SessionAssertions extends Assertions {
  /** A line that the app wrote since its launch, or from `cursor` on, holds this. */
  async toHaveLog(expected: Text, options: CallOptions & LogOptions = {}): Promise<void> {
    if (expected instanceof RegExp) await this.check("log_matches", { ...options, expected: regex(expected) });
    else await this.check("log", { ...options, expected });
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

  /** Its whole text is this, white space aside; or a pattern is found in it. */
  toHaveText(expected: Text, options: TextOptions = {}): Promise<void> {
    return this.#text("text", expected, options);
  }

  /** Its text holds this, white space aside. */
  toContainText(expected: Text, options: TextOptions = {}): Promise<void> {
    return this.#text("contains_text", expected, options);
  }

  /** A field's value is exactly this; or a pattern is found in it. */
  toHaveValue(expected: Text, options: TextOptions = {}): Promise<void> {
    return this.#text("value", expected, options);
  }

  /** Exactly this many elements match. */
  toHaveCount(count: number, options: CallOptions = {}): Promise<void> {
    return this.check("count", { ...options, expected: count });
  }

  async #text(claim: string, expected: Text, options: TextOptions): Promise<void> {
    if (expected instanceof RegExp) await this.check("text_matches", { ...options, expected: regex(expected) });
    else await this.check(claim, { ...options, expected });
  }
}
