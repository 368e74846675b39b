// Assertions about what a function gives.

import { setTimeout as sleep } from "node:timers/promises";
import { inspect, isDeepStrictEqual } from "node:util";

import { ExpectationError, TimedOutError } from "./errors.js";
import { millis } from "./wire.js";

const LONGEST_PAUSE = 100;

/** Each calls the function again until it holds. An error that the function throws is not caught. */
export class PollAssertions<T> {
  readonly #probe: () => T | Promise<T>;
  readonly #options: { message?: string; timeout: number; isNegated?: boolean };

  /** @internal */
  constructor(probe: () => T | Promise<T>, options: { message?: string; timeout: number; isNegated?: boolean }) {
    this.#probe = probe;
    this.#options = options;
  }

  /** Waits for the opposite. */
  get not(): PollAssertions<T> {
    return new PollAssertions(this.#probe, { ...this.#options, isNegated: !this.#options.isNegated });
  }

  toBe(expected: T): Promise<void> {
    return this.#until((it) => Object.is(it, expected), `be ${inspect(expected)}`);
  }

  /** It is equal in every part. */
  toEqual(expected: T): Promise<void> {
    return this.#until((it) => isDeepStrictEqual(it, expected), `equal ${inspect(expected)}`);
  }

  toBeTruthy(): Promise<void> {
    return this.#until(Boolean, "be truthy");
  }

  /** A string or an array includes this. */
  toContain(expected: unknown): Promise<void> {
    return this.#until((it) => (it as unknown[]).includes(expected), `contain ${inspect(expected)}`);
  }

  toBeGreaterThan(limit: number): Promise<void> {
    return this.#until((it) => (it as number) > limit, `be greater than ${limit}`);
  }

  toBeLessThan(limit: number): Promise<void> {
    return this.#until((it) => (it as number) < limit, `be less than ${limit}`);
  }

  async #until(holds: (value: T) => boolean, claim: string): Promise<void> {
    const { message, timeout, isNegated = false } = this.#options;
    const deadline = performance.now() + millis("timeout", timeout);
    for (let pause = 2; ; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
      const value = await this.#probe();
      if (holds(value) !== isNegated) return;
      const left = deadline - performance.now();
      if (left <= 0) {
        const call = `${message ? `${message}: ` : ""}expect the value ${isNegated ? "not " : ""}to ${claim}`;
        throw new ExpectationError(new TimedOutError(`timed out after ${timeout} ms: it is ${inspect(value)}`, { call }));
      }
      await sleep(Math.min(pause, left));
    }
  }
}
