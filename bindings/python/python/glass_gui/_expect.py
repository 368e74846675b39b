"""Assertions that wait."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import overload

from ._errors import calling_frame
from ._image import diff_options
from ._locator import Locator
from ._results import Rule, Stream
from ._session import Session
from ._values import Area, DiffMode, Text
from ._wire import millis, regex

__tracebackhide__ = True


@overload
def expect(subject: Locator) -> LocatorAssertions: ...
@overload
def expect(subject: Session) -> SessionAssertions: ...
def expect(subject: Locator | Session) -> LocatorAssertions | SessionAssertions:
    """Assertions about an element or the app.

        expect(app.get_by_role("button", name="Save")).to_be_enabled()

    Each looks again until it holds or `timeout` seconds have passed (5 by default), and then
    raises `ExpectationError`, which is an `AssertionError`. A `not_` one waits for the opposite,
    and does not pass where there is no telling.
    """
    if isinstance(subject, Locator):
        return LocatorAssertions(subject.session, subject.selector)
    if isinstance(subject, Session):
        return SessionAssertions(subject, None)
    raise TypeError(f"expect takes a Locator or a Session, not {type(subject).__name__}")


class _Assertions:
    def __init__(self, session: Session, target: str | None) -> None:
        self._session = session
        self._target = target

    def to_pass_lint(
        self,
        *,
        skip: Iterable[Rule] = (),
        ignore: Iterable[Locator] = (),
        timeout: float | None = None,
    ) -> None:
        """A lint finds nothing, apart from the rules in `skip` and the elements in `ignore`."""
        self._lint(False, skip, ignore, timeout)

    def not_to_pass_lint(
        self,
        *,
        skip: Iterable[Rule] = (),
        ignore: Iterable[Locator] = (),
        timeout: float | None = None,
    ) -> None:
        """A lint finds something."""
        self._lint(True, skip, ignore, timeout)

    def to_match_outline(self, outline: str, *, timeout: float | None = None) -> None:
        """The outline has these lines, in this order and nesting. What is left out is free."""
        self._check("to_match_outline", False, timeout, expected=outline)

    def not_to_match_outline(self, outline: str, *, timeout: float | None = None) -> None:
        """The outline does not have these lines."""
        self._check("to_match_outline", True, timeout, expected=outline)

    def to_match_outline_file(self, name: str, *, timeout: float | None = None) -> None:
        """The outline matches the stored `<name>.<backend>.outline`, kept as screenshots are."""
        self._check("to_match_outline_file", False, timeout, name=name, folder=self._folder())

    def not_to_match_outline_file(self, name: str, *, timeout: float | None = None) -> None:
        """The outline does not match the stored one."""
        self._check("to_match_outline_file", True, timeout, name=name, folder=self._folder())

    def to_match_screenshot(
        self,
        name: str,
        *,
        mask: Iterable[Locator] = (),
        ignore: Iterable[Area] = (),
        region: Area | None = None,
        mode: DiffMode | None = None,
        threshold: float | None = None,
        tolerance: int | None = None,
        max_diff_pixels: int | None = None,
        quiet: float | None = None,
        timeout: float | None = None,
    ) -> None:
        """Once still for `quiet` seconds, the pixels are those of `<name>.<backend>.png`.

        A missing baseline is written and fails the test; with `CI` set it only fails. `mask`
        leaves out elements such as a clock, and `max_diff_pixels` forgives that many pixels.
        The other options are those of `Session.diff`.
        """
        options = diff_options(mode, threshold, tolerance, region, ignore)
        self._screenshot(
            False, timeout, name, mask, quiet, max_diff_pixels=max_diff_pixels, **options
        )

    def not_to_match_screenshot(
        self,
        name: str,
        *,
        mask: Iterable[Locator] = (),
        ignore: Iterable[Area] = (),
        region: Area | None = None,
        mode: DiffMode | None = None,
        threshold: float | None = None,
        tolerance: int | None = None,
        max_diff_pixels: int | None = None,
        quiet: float | None = None,
        timeout: float | None = None,
    ) -> None:
        """The pixels differ from the stored ones."""
        options = diff_options(mode, threshold, tolerance, region, ignore)
        self._screenshot(
            True, timeout, name, mask, quiet, max_diff_pixels=max_diff_pixels, **options
        )

    def _lint(
        self, negated: bool, skip: Iterable[Rule], ignore: Iterable[Locator], timeout: float | None
    ) -> None:
        ignored = [self._session._target(locator) for locator in ignore]
        self._check("to_pass_lint", negated, timeout, skip=skip, ignore=ignored)

    def _screenshot(
        self,
        negated: bool,
        timeout: float | None,
        name: str,
        mask: Iterable[Locator],
        quiet: float | None,
        **options: object,
    ) -> None:
        options["mask"] = [self._session._target(locator) for locator in mask]
        options["quiet_ms"] = millis(quiet, "quiet")
        self._check(
            "to_match_screenshot", negated, timeout, name=name, folder=self._folder(), **options
        )

    def _folder(self) -> Path:
        if self._session._baselines:
            return self._session._baselines
        frame = calling_frame()
        file = frame.f_globals.get("__file__") if frame else None
        return Path(file).with_name("snapshots") / Path(file).stem if file else Path("snapshots")

    def _check(
        self, claim: str, negated: bool, timeout: float | None, /, **arguments: object
    ) -> None:
        common = {"target": self._target, "not": negated, "timeout_ms": millis(timeout)}
        self._session._channel.expect(claim, {**common, **arguments})


class SessionAssertions(_Assertions):
    """What `expect` offers for the app."""

    def to_have_log(
        self,
        expected: Text,
        *,
        stream: Stream | None = None,
        cursor: int | None = None,
        timeout: float | None = None,
    ) -> None:
        """A line that the app wrote since its launch, or from `cursor` on, holds this."""
        self._log(expected, False, timeout, stream=stream, cursor=cursor)

    def not_to_have_log(
        self,
        expected: Text,
        *,
        stream: Stream | None = None,
        cursor: int | None = None,
        timeout: float | None = None,
    ) -> None:
        """No line holds this, once the app has handled its input."""
        self._log(expected, True, timeout, stream=stream, cursor=cursor)

    def to_have_exited(
        self, code: int | None = None, *, signal: str | None = None, timeout: float | None = None
    ) -> None:
        """The app has ended: in any way, with an exit `code`, or by a `signal` (`SIGABRT`)."""
        self._check("exit", False, timeout, code=code, signal=signal)

    def not_to_have_exited(self, *, timeout: float | None = None) -> None:
        """The app is still running, once it has handled its input."""
        self._check("exit", True, timeout)

    def _log(self, expected: Text, negated: bool, timeout: float | None, **where: object) -> None:
        if isinstance(expected, re.Pattern):
            self._check("log_matches", negated, timeout, expected=regex(expected), **where)
        else:
            self._check("log", negated, timeout, expected=expected, **where)


class LocatorAssertions(_Assertions):
    """What `expect` offers for a locator. Most need exactly one match."""

    def to_be_visible(self, *, timeout: float | None = None) -> None:
        """It is not hidden. It may be scrolled out of view."""
        self._check("visible", False, timeout)

    def not_to_be_visible(self, *, timeout: float | None = None) -> None:
        """Nothing matches, in a window that was read whole."""
        self._check("visible", True, timeout)

    def to_be_hidden(self, *, timeout: float | None = None) -> None:
        """Nothing matches, in a window that was read whole."""
        self._check("hidden", False, timeout)

    def not_to_be_hidden(self, *, timeout: float | None = None) -> None:
        """It is not hidden. It may be scrolled out of view."""
        self._check("hidden", True, timeout)

    def to_be_in_viewport(self, *, timeout: float | None = None) -> None:
        """Some of it is in view."""
        self._check("in_viewport", False, timeout)

    def not_to_be_in_viewport(self, *, timeout: float | None = None) -> None:
        """It is out of view, or nothing matches."""
        self._check("in_viewport", True, timeout)

    def to_be_enabled(self, *, timeout: float | None = None) -> None:
        """It takes input."""
        self._check("enabled", False, timeout)

    def not_to_be_enabled(self, *, timeout: float | None = None) -> None:
        """It is there, and takes no input."""
        self._check("enabled", True, timeout)

    def to_be_disabled(self, *, timeout: float | None = None) -> None:
        """It is greyed out."""
        self._check("disabled", False, timeout)

    def not_to_be_disabled(self, *, timeout: float | None = None) -> None:
        """It is there, and not greyed out."""
        self._check("disabled", True, timeout)

    def to_be_checked(self, *, timeout: float | None = None) -> None:
        """It is checked, switched on or pressed."""
        self._check("checked", False, timeout)

    def not_to_be_checked(self, *, timeout: float | None = None) -> None:
        """It can be checked, and is not."""
        self._check("checked", True, timeout)

    def to_be_focused(self, *, timeout: float | None = None) -> None:
        """It has the keyboard."""
        self._check("focused", False, timeout)

    def not_to_be_focused(self, *, timeout: float | None = None) -> None:
        """It is there, and does not have the keyboard."""
        self._check("focused", True, timeout)

    def to_have_text(
        self, expected: Text, *, ignore_case: bool = False, timeout: float | None = None
    ) -> None:
        """Its whole text is this, white space aside; or a pattern is found in it."""
        self._text("text", expected, ignore_case, False, timeout)

    def not_to_have_text(
        self, expected: Text, *, ignore_case: bool = False, timeout: float | None = None
    ) -> None:
        """Its text is another."""
        self._text("text", expected, ignore_case, True, timeout)

    def to_contain_text(
        self, expected: Text, *, ignore_case: bool = False, timeout: float | None = None
    ) -> None:
        """Its text holds this, white space aside."""
        self._text("contains_text", expected, ignore_case, False, timeout)

    def not_to_contain_text(
        self, expected: Text, *, ignore_case: bool = False, timeout: float | None = None
    ) -> None:
        """Its text does not hold this."""
        self._text("contains_text", expected, ignore_case, True, timeout)

    def to_have_value(
        self, expected: Text, *, ignore_case: bool = False, timeout: float | None = None
    ) -> None:
        """A field's value is exactly this; or a pattern is found in it."""
        self._text("value", expected, ignore_case, False, timeout)

    def not_to_have_value(
        self, expected: Text, *, ignore_case: bool = False, timeout: float | None = None
    ) -> None:
        """Its value is another."""
        self._text("value", expected, ignore_case, True, timeout)

    def to_have_count(self, count: int, *, timeout: float | None = None) -> None:
        """Exactly this many elements match."""
        self._check("count", False, timeout, expected=count)

    def not_to_have_count(self, count: int, *, timeout: float | None = None) -> None:
        """Another number of elements match."""
        self._check("count", True, timeout, expected=count)

    def _text(
        self, claim: str, expected: Text, ignore_case: bool, negated: bool, timeout: float | None
    ) -> None:
        if isinstance(expected, re.Pattern):
            claim, expected = "text_matches", regex(expected)
        self._check(claim, negated, timeout, expected=expected, ignore_case=ignore_case)
