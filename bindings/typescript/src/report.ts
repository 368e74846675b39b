// Errors as the server sends them.

import * as errors from "./errors.js";

export interface Report extends errors.ErrorDetails {
  code: errors.ErrorCode;
  message: string;
  failedExpectation?: boolean;
  /** The index of the handler that the call has given way to. */
  handler?: number | null;
}

const CLASSES: Record<errors.ErrorCode, new (summary: string, details: errors.ErrorDetails) => errors.GlassError> = {
  invalid_input: errors.InvalidInputError,
  no_session: errors.NoSessionError,
  build_failed: errors.BuildFailedError,
  launch_failed: errors.LaunchFailedError,
  app_exited: errors.AppExitedError,
  uncaught_exception: errors.UncaughtExceptionError,
  not_found: errors.NotFoundError,
  ambiguous: errors.AmbiguousError,
  stale: errors.StaleError,
  timeout: errors.TimedOutError,
  cancelled: errors.CallCancelledError,
  unsupported: errors.UnsupportedError,
  no_accessibility: errors.NoAccessibilityError,
  missing_dependency: errors.MissingDependencyError,
  denied: errors.DeniedError,
  backend_failed: errors.BackendFailedError,
};

export function errorOf(report: Report): errors.GlassError | errors.ExpectationError {
  const Class = Object.hasOwn(CLASSES, report.code) ? CLASSES[report.code] : errors.BackendFailedError;
  const error = new Class(report.message, report);
  return report.failedExpectation ? new errors.ExpectationError(error) : error;
}
