"""One exception class for each error code."""

from __future__ import annotations

import json
import linecache
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any, ClassVar, Literal, ParamSpec, TypeVar

from . import _native
from ._values import Exit

__tracebackhide__ = True

P = ParamSpec("P")
T = TypeVar("T")

# contextlib lies between glass's frames when one of its context managers raises.
_OWN_PACKAGES = ("glass_gui", "pytest_glass_gui", "contextlib")
_DELIVERY = {
    None: "",
    "none": "; no input was sent",
    "partial": "; part of the input was sent",
    "all": "; all input was sent",
}


class GlassError(Exception):
    """Why a call failed. `str` gives the whole report.

    Attributes:
        code: The stable kind, such as `not_found`. Each has a subclass.
        message: The cause and remedy, in glass's own words.
        app_text: Lines that come from the app or its build: logs, near misses, candidates.
        delivered: For an action, how much of its input was sent. After `none` it is safe to repeat.
        exit: How the app or its build ended, if that is the cause.
        step: For a batch, the index of the step that failed.
        last_log: For a failed action, the app's last log lines.
        evidence: The folder with a screenshot and outline of the failure, if they were saved.
        call: What was asked for, such as `click button "Save"`.
        location: The file and line that asked.
    """

    code: ClassVar[str]
    # The index of the handler that the call has given way to.
    _handler: int | None = None

    def __init__(
        self,
        message: str,
        *,
        app_text: Sequence[str] = (),
        delivered: Literal["none", "partial", "all"] | None = None,
        exit: Exit | None = None,
        step: int | None = None,
        last_log: Sequence[str] = (),
        evidence: Path | None = None,
        call: str | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.app_text = list(app_text)
        self.delivered = delivered
        self.exit = exit
        self.step = step
        self.last_log = list(last_log)
        self.evidence = evidence
        self.call = call
        self.location = _location()

    def __str__(self) -> str:
        call = f"{self.call}: " if self.call else ""
        lines = [call + self.message + _DELIVERY[self.delivered]]
        if self.location:
            lines.append(f"at {self.location}")
        lines += self.app_text
        lines += (f"app {line}" for line in self.last_log)
        if self.evidence:
            lines.append(f"evidence: {self.evidence}{os.sep}")
        return "\n  ".join(lines)


class InvalidInputError(GlassError, ValueError):
    """An argument is wrong or past a limit."""

    code = "invalid_input"


class NoSessionError(GlassError):
    """The session was stopped, or has not been started."""

    code = "no_session"


class BuildFailedError(GlassError):
    """The build command failed. `app_text` is the end of its output."""

    code = "build_failed"


class LaunchFailedError(GlassError):
    """The app could not be started, or showed no window."""

    code = "launch_failed"


class AppExitedError(GlassError):
    """The app is no longer running. `exit` says how it ended, and `app_text` what it last wrote."""

    code = "app_exited"


class UncaughtExceptionError(GlassError):
    """The app has printed an uncaught exception or a panic, which `app_text` holds."""

    code = "uncaught_exception"


class NotFoundError(GlassError):
    """No element, window or baseline matches. `app_text` lists near misses."""

    code = "not_found"


class AmbiguousError(GlassError):
    """Several elements match where one is needed. `app_text` has a selector for each."""

    code = "ambiguous"


class StaleError(GlassError):
    """The element is gone, or the tree is newer than the expected revision."""

    code = "stale"


class TimedOutError(GlassError):
    """The deadline passed. The message says what was last seen."""

    code = "timeout"


class CallCancelledError(GlassError):
    """The call was given up. Ctrl-C raises `KeyboardInterrupt` instead."""

    code = "cancelled"


class UnsupportedError(GlassError):
    """The backend or the element cannot do this."""

    code = "unsupported"


class NoAccessibilityError(GlassError):
    """The app offers no accessibility tree. Pixels and coordinates still work."""

    code = "no_accessibility"


class MissingDependencyError(GlassError):
    """A program that glass needs is missing or does not work."""

    code = "missing_dependency"


class DeniedError(GlassError):
    """The operator's settings forbid this."""

    code = "denied"


class BackendFailedError(GlassError):
    """The display, a bus or the system failed."""

    code = "backend_failed"


class ExpectationError(AssertionError):
    """An expectation did not hold.

    Attributes:
        reason: Why, as the error that an action would have raised, with its code and evidence.
    """

    def __init__(self, reason: GlassError) -> None:
        super().__init__(reason)
        self.reason = reason


_CLASSES = {kind.code: kind for kind in GlassError.__subclasses__()}


def from_report(report: Mapping[str, Any]) -> GlassError | ExpectationError:
    """The exception for an error as the library serializes it."""
    error = _CLASSES.get(report["code"], BackendFailedError)(
        report["message"],
        app_text=report["app_text"],
        delivered=report["delivered"],
        exit=report["exit"] and Exit(**report["exit"]),
        step=report["step"],
        evidence=report["evidence"] and Path(report["evidence"]),
        last_log=report["last_log"],
        call=report["call"],
    )
    error._handler = report.get("handler")
    return ExpectationError(error) if report["failed_expectation"] else error


def native(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Calls into the native module, and raises its failure as a `GlassError`."""
    try:
        return function(*args, **kwargs)
    except _native.Failure as failure:
        report = json.loads(failure.args[0])
    except OverflowError:
        raise InvalidInputError(f"a number among {args} is out of range") from None
    raise from_report(report)


def calling_frame() -> FrameType | None:
    """The innermost frame that is not glass's own."""
    frame: FrameType | None = sys._getframe()
    while frame and str(frame.f_globals.get("__name__")).partition(".")[0] in _OWN_PACKAGES:
        frame = frame.f_back
    return frame


def caller() -> dict[str, Any] | None:
    """The line that is calling glass, as a trace shows it."""
    frame = calling_frame()
    if frame is None or str(frame.f_globals.get("__name__")).startswith(("_pytest.", "pluggy.")):
        return None
    file = Path(frame.f_code.co_filename)
    code = linecache.getline(str(file), frame.f_lineno).strip()
    with suppress(ValueError, OSError):
        file = file.relative_to(Path.cwd())
    texts = {"test": current_test(), "file": str(file), "code": code}
    sendable = {name: it.encode(errors="replace").decode() for name, it in texts.items() if it}
    return {**sendable, "line": frame.f_lineno}


def current_test() -> str:
    """The test that pytest is running, or an empty text."""
    return os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0]


def _location() -> str | None:
    place = caller()
    return f"{place['file']}:{place['line']}" if place else None
