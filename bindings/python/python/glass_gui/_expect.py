"""Assertions that wait."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import cast, overload

from . import _playwright
from ._errors import calling_frame
from ._image import diff_options
from ._locator import Locator
from ._poll import PollAssertions
from ._results import Rule, Stream
from ._session import Session
from ._values import Area, DiffMode, Text
from ._wire import millis, regex

__tracebackhide__ = True


_USUAL_TIMEOUT = 5.0


class Expect:
    """The type of `expect`, which makes assertions about an element or the app.

        expect(app.get_by_role("button", name="Save")).to_be_enabled()

    Each looks again until it holds or `timeout` seconds have passed (5 by default), and then
    raises `ExpectationError`, which is an `AssertionError`. A `not_` one waits for the opposite,
    and does not pass where there is no telling. A `message` leads the report of a failure.
    """

    def __init__(self) -> None:
        self._timeout: float | None = None

    @overload
    def __call__(self, subject: Locator, message: str | None = None) -> LocatorAssertions: ...
    @overload
    def __call__(self, subject: Session, message: str | None = None) -> SessionAssertions: ...
    def __call__(self, subject: Locator | Session, message: str | None = None) -> _Assertions:
        return self._about(subject, {"message": message})

    @overload
    def soft(self, subject: Locator, message: str | None = None) -> LocatorAssertions: ...
    @overload
    def soft(self, subject: Session, message: str | None = None) -> SessionAssertions: ...
    def soft(self, subject: Locator | Session, message: str | None = None) -> _Assertions:
        """Assertions after whose failure the test goes on. Its end or `verify` reports them."""
        return self._about(subject, {"message": message, "soft": True})

    def poll(
        self,
        function: Callable[[], object],
        message: str | None = None,
        *,
        timeout: float | None = None,
    ) -> PollAssertions:
        """Assertions about what a function gives, which call it again until they hold."""
        seconds = next(it for it in (timeout, self._timeout, _USUAL_TIMEOUT) if it is not None)
        return PollAssertions(function, message, seconds)

    def set_options(self, *, timeout: float | None) -> None:
        """Sets the seconds that each assertion waits, or with `None` leaves that to its session."""
        millis(timeout)
        self._timeout = timeout

    def _about(self, subject: Locator | Session, options: dict[str, object]) -> _Assertions:
        options["timeout_ms"] = millis(self._timeout)
        if isinstance(subject, Locator):
            return LocatorAssertions(subject.session, {**options, "target": subject.selector})
        if isinstance(subject, Session):
            return SessionAssertions(subject, options)
        raise TypeError(
            f"expect takes a Locator or a Session, not {type(subject).__name__}; "
            "for anything else, give expect.poll a function"
        )


expect = Expect()


class _Assertions(_playwright.Hints):
    _hints = _playwright.ASSERTIONS

    def __init__(self, session: Session, options: dict[str, object]) -> None:
        self._session = session
        self._options = options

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
        """The outline is the stored `<name>.<backend>.outline`, kept as screenshots are."""
        self._compare("to_match_outline_file", False, timeout, name, "outline")

    def not_to_match_outline_file(self, name: str, *, timeout: float | None = None) -> None:
        """The outline does not match the stored one."""
        self._compare("to_match_outline_file", True, timeout, name, "outline")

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
        self._compare("to_match_screenshot", negated, timeout, name, "png", **options)

    def _compare(
        self,
        claim: str,
        negated: bool,
        timeout: float | None,
        name: str,
        extension: str,
        /,
        **options: object,
    ) -> None:
        folder, place = self._folder(), self._session._place_baseline
        if place and isinstance(name, str):
            variant = self._session._channel.status().get("variant")
            file = f"{name.removesuffix(f'.{extension}')}.{variant}.{extension}"
            folder = place(folder, file, negated)
            # The test goes on, so that one run writes all its baselines.
            if not negated and not os.path.exists(folder / file):
                options["soft"] = True
        self._check(claim, negated, timeout, name=name, folder=folder, **options)

    def _folder(self) -> Path:
        if self._session._baselines:
            return self._session._baselines
        frame = calling_frame()
        file = frame.f_globals.get("__file__") if frame else None
        return Path(file).with_name("snapshots") / Path(file).stem if file else Path("snapshots")

    def _check(
        self, claim: str, negated: bool, timeout: float | None, /, **arguments: object
    ) -> None:
        own = {} if timeout is None else {"timeout_ms": millis(timeout)}
        self._session._expect(claim, {**self._options, **own, "not": negated, **arguments})

    def _text(
        self, claim: str, expected: Text, ignore_case: bool, negated: bool, timeout: float | None
    ) -> None:
        if isinstance(expected, re.Pattern):
            subject = claim if claim in ("title", "url") else "text"
            claim, expected = f"{subject}_matches", regex(expected)
        self._check(claim, negated, timeout, expected=expected, ignore_case=ignore_case)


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

    def to_have_title(
        self, expected: Text, *, ignore_case: bool = False, timeout: float | None = None
    ) -> None:
        """The active window's title is this; or a pattern is found in it."""
        self._text("title", expected, ignore_case, False, timeout)

    def not_to_have_title(
        self, expected: Text, *, ignore_case: bool = False, timeout: float | None = None
    ) -> None:
        """Its title is another."""
        self._text("title", expected, ignore_case, True, timeout)

    def to_have_url(
        self, expected: Text, *, ignore_case: bool = False, timeout: float | None = None
    ) -> None:
        """The page's address is this; or a pattern is found in it."""
        self._text("url", expected, ignore_case, False, timeout)

    def not_to_have_url(
        self, expected: Text, *, ignore_case: bool = False, timeout: float | None = None
    ) -> None:
        """Its address is another."""
        self._text("url", expected, ignore_case, True, timeout)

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

    def to_be_checked(self, *, checked: None = None, timeout: float | None = None) -> None:
        """It is checked, switched on or pressed. For `checked=False`, use the `not_` twin."""
        if checked is not None:
            raise TypeError("in glass, use to_be_checked() or not_to_be_checked()")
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

    def to_be_selected(self, *, timeout: float | None = None) -> None:
        """It is the selected tab, row or option."""
        self._check("selected", False, timeout)

    def not_to_be_selected(self, *, timeout: float | None = None) -> None:
        """It is there, and not selected."""
        self._check("selected", True, timeout)

    def to_be_expanded(self, *, timeout: float | None = None) -> None:
        """It is open."""
        self._check("expanded", False, timeout)

    def not_to_be_expanded(self, *, timeout: float | None = None) -> None:
        """It is there, and not open."""
        self._check("expanded", True, timeout)

    def to_be_editable(self, *, timeout: float | None = None) -> None:
        """Its text can be changed."""
        self._check("editable", False, timeout)

    def not_to_be_editable(self, *, timeout: float | None = None) -> None:
        """It is there, and its text cannot be changed."""
        self._check("editable", True, timeout)

    def to_be_empty(self, *, timeout: float | None = None) -> None:
        """It has no text."""
        self._check("empty", False, timeout)

    def not_to_be_empty(self, *, timeout: float | None = None) -> None:
        """It has some text."""
        self._check("empty", True, timeout)

    def to_have_text(
        self,
        expected: Text | Sequence[Text],
        *,
        ignore_case: bool = False,
        timeout: float | None = None,
    ) -> None:
        """Its whole text is this, white space aside; or a pattern is found in it.

        With a list, there are that many matches, and each has its text.
        """
        self._texts("text", expected, ignore_case, False, timeout)

    def not_to_have_text(
        self,
        expected: Text | Sequence[Text],
        *,
        ignore_case: bool = False,
        timeout: float | None = None,
    ) -> None:
        """Its text is another."""
        self._texts("text", expected, ignore_case, True, timeout)

    def to_contain_text(
        self,
        expected: Text | Sequence[Text],
        *,
        ignore_case: bool = False,
        timeout: float | None = None,
    ) -> None:
        """Its text holds this, white space aside. With a list, some matches do, in order."""
        self._texts("contains_text", expected, ignore_case, False, timeout)

    def not_to_contain_text(
        self,
        expected: Text | Sequence[Text],
        *,
        ignore_case: bool = False,
        timeout: float | None = None,
    ) -> None:
        """Its text does not hold this."""
        self._texts("contains_text", expected, ignore_case, True, timeout)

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

    def _texts(
        self,
        claim: str,
        expected: Text | Sequence[Text],
        ignore_case: bool,
        negated: bool,
        timeout: float | None,
    ) -> None:
        if not isinstance(expected, list | tuple):
            return self._text(claim, cast(Text, expected), ignore_case, negated, timeout)
        texts = [regex(it) if isinstance(it, re.Pattern) else it for it in expected]
        regexes = [index for index, it in enumerate(expected) if isinstance(it, re.Pattern)]
        self._check(
            f"{claim}s", negated, timeout, expected=texts, regexes=regexes, ignore_case=ignore_case
        )
