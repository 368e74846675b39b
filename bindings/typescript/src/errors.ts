import type { Exit } from "./results.js";

export type ErrorCode =
  | "invalid_input"
  | "no_session"
  | "build_failed"
  | "launch_failed"
  | "app_exited"
  | "uncaught_exception"
  | "not_found"
  | "ambiguous"
  | "stale"
  | "timeout"
  | "cancelled"
  | "unsupported"
  | "no_accessibility"
  | "missing_dependency"
  | "denied"
  | "backend_failed";

export type Delivered = "none" | "partial" | "all";

/** What an error can tell beside its cause. */
export type ErrorDetails = Partial<
  Pick<GlassError, "appText" | "delivered" | "exit" | "step" | "lastLog" | "evidence" | "call">
> & { cause?: unknown };

const DELIVERY = { none: "; no input was sent", partial: "; part of the input was sent", all: "; all input was sent" };

/** Why a call failed. `message` is the whole report. Each code has a subclass. */
export abstract class GlassError extends Error {
  abstract readonly code: ErrorCode;
  /** The cause and remedy, in glass's own words. */
  readonly summary: string;
  /** Lines that come from the app or its build: logs, near misses, candidates. */
  readonly appText: string[];
  /** How much of an action's input was sent, if that is known. After `none` it is safe to repeat. */
  readonly delivered: Delivered | null;
  /** How the app or its build ended, if that is the cause. */
  readonly exit: Exit | null;
  /** For a batch, the index of the step that failed. */
  readonly step: number | null;
  /** For a failed action, the app's last log lines. */
  readonly lastLog: string[];
  /** The folder on this machine with the evidence of the failure, if any was saved. */
  readonly evidence: string | null;
  /** What was asked for, such as `click button "Save"`. */
  readonly call: string | null;

  constructor(summary: string, details: ErrorDetails = {}) {
    const { appText = [], delivered = null, exit = null, step = null, lastLog = [], evidence = null, call = null } = details;
    const headline = (call ? `${call}: ` : "") + summary + (delivered ? DELIVERY[delivered] : "");
    const lines = [headline, ...appText, ...lastLog.map((line) => `app ${line}`)];
    if (evidence) lines.push(`evidence: ${evidence}`);
    super(lines.join("\n  "), "cause" in details ? { cause: details.cause } : undefined);
    this.name = new.target.name;
    this.summary = summary;
    this.appText = appText;
    this.delivered = delivered;
    this.exit = exit;
    this.step = step;
    this.lastLog = lastLog;
    this.evidence = evidence;
    this.call = call;
  }
}

/** An argument is wrong or past a limit. */
export class InvalidInputError extends GlassError {
  readonly code = "invalid_input";
}

/** There is no such session, or it was stopped. */
export class NoSessionError extends GlassError {
  readonly code = "no_session";
}

/** The build command failed. `appText` is the end of its output. */
export class BuildFailedError extends GlassError {
  readonly code = "build_failed";
}

/** The app could not be started, or showed no window. */
export class LaunchFailedError extends GlassError {
  readonly code = "launch_failed";
}

/** The app is no longer running. `exit` says how it ended. */
export class AppExitedError extends GlassError {
  readonly code = "app_exited";
}

/** No element, window or baseline matches. `appText` lists near misses. */
export class NotFoundError extends GlassError {
  readonly code = "not_found";
}

/** Several elements match where one is needed. `appText` has a selector for each. */
export class AmbiguousError extends GlassError {
  readonly code = "ambiguous";
}

/** The element is gone, or the tree is newer than the expected revision. */
export class StaleError extends GlassError {
  readonly code = "stale";
}

/** The deadline passed. The message says what was last seen. */
export class TimedOutError extends GlassError {
  readonly code = "timeout";
}

/** The call was given up. After an abort, `cause` is the signal's reason. */
export class CallCancelledError extends GlassError {
  readonly code = "cancelled";
}

/** The backend or the element cannot do this. */
export class UnsupportedError extends GlassError {
  readonly code = "unsupported";
}

/** The app has printed an uncaught exception or a panic, which `appText` holds. */
export class UncaughtExceptionError extends GlassError {
  readonly code = "uncaught_exception";
}

/** The app offers no accessibility tree. Pixels and coordinates still work. */
export class NoAccessibilityError extends GlassError {
  readonly code = "no_accessibility";
}

/** A program that the server needs is missing or does not work. */
export class MissingDependencyError extends GlassError {
  readonly code = "missing_dependency";
}

/** The token is missing or wrong, or the server's settings forbid this. */
export class DeniedError extends GlassError {
  readonly code = "denied";
}

/** The display, the system or the connection to the server failed. */
export class BackendFailedError extends GlassError {
  readonly code = "backend_failed";
}

/** An expectation did not hold. */
export class ExpectationError extends Error {
  override readonly name = "ExpectationError";

  /** @param reason Why, as the error that an action would have thrown, with its code and evidence. */
  constructor(readonly reason: GlassError) {
    super(reason.message);
  }
}
