"""Lazy handles on elements."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from . import _native, _playwright
from ._errors import InvalidInputError, native
from ._image import Screenshot
from ._results import Element, ElementMatch, LintReport, OcrText, Outcome, Rule, Snapshot
from ._values import Button, Condition, Modifier, Observe, OutlineLevel, StrPath, Text
from ._wire import millis, paths, regex

if TYPE_CHECKING:
    from ._session import Session

__tracebackhide__ = True


def _text_match(text: Text, exact: bool | None) -> tuple[str, str]:
    if isinstance(text, re.Pattern):
        return "regex", regex(text)
    return "plain" if exact is None else "exact" if exact else "contains", text


class Finder(_playwright.Hints):
    """The ways to make a locator. A text may be a string or a compiled regular expression."""

    def _find(self, selector: _native.Selector) -> Locator:
        raise NotImplementedError

    def locator(self, selector: str | Element) -> Locator:
        """The elements that a selector picks: `button "Save"`, `#12`, or any outline line."""
        source = f"#{selector.id}" if isinstance(selector, Element) else selector
        return self._find(native(_native.Selector, source))

    def get_by_role(
        self,
        role: str,
        name: Text | None = None,
        *,
        exact: bool | None = None,
        checked: bool | None = None,
        disabled: bool | None = None,
        expanded: bool | None = None,
        pressed: bool | None = None,
        selected: bool | None = None,
    ) -> Locator:
        """The elements with this role and whole name; with `exact=False`, a part in any case.

        A state that is true or false keeps those that have it, or those that do not.
        """
        match = None if name is None else _text_match(name, exact)
        selector = native(_native.Selector.for_role, role, match)
        states = [
            ("checked", checked),
            ("checked", pressed),
            ("disabled", disabled),
            ("expanded", expanded),
            ("selected", selected),
        ]
        for state, is_wanted in states:
            if is_wanted is not None:
                # A box that is mixed is neither checked nor unchecked.
                opposite = "unchecked" if state == "checked" else f"!{state}"
                selector = native(selector.filtered, f"[{state if is_wanted else opposite}]")
        return self._find(selector)

    def get_by_text(self, text: Text, *, exact: bool | None = None) -> Locator:
        """The innermost elements that show this text: as a part in any case, unless `exact`."""
        return self._find_by("text", text, exact)

    def get_by_label(self, label: Text, *, exact: bool | None = None) -> Locator:
        """The controls with this label, whether the app states it or it only stands beside them."""
        return self._find_by("label", label, exact)

    def get_by_placeholder(self, text: Text, *, exact: bool | None = None) -> Locator:
        """The fields with this hint: as a part in any case, unless `exact`."""
        return self._find_by("placeholder", text, exact)

    def get_by_test_id(self, test_id: Text) -> Locator:
        """The elements with this `data-testid`, accessible id, object name or resource id."""
        return self._find_by("test_id", test_id, None)

    def _find_by(self, way: str, text: Text, exact: bool | None) -> Locator:
        return self._find(native(_native.Selector.for_text, way, _text_match(text, exact)))


class Locator(Finder):
    """A way to find elements. It holds none: each call looks afresh.

    An action needs exactly one match, and waits up to `timeout` seconds (5 by default) until that
    is visible, enabled, still and not covered, scrolling to it if need be. It sends real input and
    reads the result back. `observe` is as for `Session`. With `expected_revision`, it raises
    `StaleError` and sends nothing unless the tree is still at that `Snapshot.revision`.
    """

    _hints = _playwright.LOCATOR

    def __init__(self, session: Session, selector: _native.Selector) -> None:
        self._session = session
        self._selector = selector

    def _find(self, selector: _native.Selector) -> Locator:
        return Locator(self._session, self._selector.then(selector))

    def __str__(self) -> str:
        return self.selector

    def __repr__(self) -> str:
        return f"<Locator {self.selector}>"

    @property
    def session(self) -> Session:
        """The session that it looks in."""
        return self._session

    @property
    def selector(self) -> str:
        """Its selector."""
        return str(self._selector)

    def nth(self, index: int) -> Locator:
        """The match at `index`, from 0. A negative one counts from the end."""
        return Locator(self._session, native(self._selector.nth, index))

    @property
    def first(self) -> Locator:
        """The first match."""
        return self.nth(0)

    @property
    def last(self) -> Locator:
        """The last match."""
        return self.nth(-1)

    def has(self, inner: Locator) -> Locator:
        """Those matches that have a match of `inner` inside them."""
        return Locator(self._session, self._selector.has(inner._selector))

    def filter(
        self,
        *,
        has_text: Text | None = None,
        has_not_text: Text | None = None,
        has_not: Locator | None = None,
        visible: bool | None = None,
        has: None = None,
    ) -> Locator:
        """Those matches that have a text in them (as a part in any case), or lack one or a match.

        Playwright's `has` is the method of that name.
        """
        if has is not None:
            raise TypeError("filter takes no has; in glass, use locator.has(inner)")
        selector = self._selector
        for text, is_wanted in ((has_text, True), (has_not_text, False)):
            if text is not None:
                selector = native(selector.holding, _text_match(text, None), is_wanted)
        if has_not is not None:
            if not isinstance(has_not, Locator):
                raise TypeError("has_not takes a Locator; for a text, use has_not_text")
            selector = selector.has_not(has_not._selector)
        if visible is not None:
            selector = native(selector.filtered, "[visible]" if visible else "[!visible]")
        return Locator(self._session, selector)

    def or_(self, other: Locator) -> Locator:
        """The matches of either."""
        self._session._target(other)
        return Locator(self._session, self._selector.either(other._selector))

    def count(self, *, timeout: float | None = None) -> int:
        """How many elements match now. It does not wait for any.

        Raises:
            UnsupportedError: The toolkit holds only the rows in view, so a count would be wrong.
        """
        return len(self.elements(timeout=timeout))

    def all(self, *, timeout: float | None = None) -> list[Locator]:
        """A locator for each element that matches now, which stays with that element."""
        return [self._session.locator(element) for element in self.elements(timeout=timeout)]

    def elements(self, *, timeout: float | None = None) -> list[Element]:
        """Every element that matches now, as plain data."""
        return self._session._get(list[Element], "find_all", timeout, target=self.selector)

    def element(self, *, timeout: float | None = None) -> Element:
        """The one match as plain data, once there is one."""
        return self._session._get(Element, "find", timeout, target=self.selector)

    def text(self, *, timeout: float | None = None) -> str:
        """The whole text: a field's content, a control's name, or the texts inside a container."""
        return self._session._get(str, "read", timeout, target=self.selector)

    def all_text_contents(self, *, timeout: float | None = None) -> list[str]:
        """The whole text of each element that matches now. It does not wait for any."""
        return self._session._get(list[str], "read_all", timeout, target=self.selector)

    def rows(self, *, timeout: float | None = None) -> list[list[str]]:
        """The texts of a table's cells, row by row, with any header first."""
        return self._session._get(list[list[str]], "read_rows", timeout, target=self.selector)

    def a11y_snapshot(
        self,
        *,
        level: OutlineLevel | None = None,
        bounds: bool | None = None,
        max_nodes: int | None = None,
        timeout: float | None = None,
    ) -> Snapshot:
        """The outline of each match, with the options of `Session.a11y_snapshot`."""
        options = {"level": level, "bounds": bounds, "max_nodes": max_nodes}
        return self._session._get(
            Snapshot, "a11y_snapshot", timeout, target=self.selector, **options
        )

    def screenshot(
        self, path: StrPath | None = None, *, timeout: float | None = None
    ) -> Screenshot:
        """Its pixels, once it is scrolled into view; also saved if there is a `path`."""
        return self._session._screenshot(path, timeout, target=self.selector)

    def wait_for(
        self,
        condition: Condition = "appears",
        *,
        value_contains: str | None = None,
        optional: bool = False,
        timeout: float | None = None,
    ) -> ElementMatch:
        """Waits for a condition. A timeout raises, or if `optional` gives a false result."""
        options = {
            "condition": condition,
            "value_contains": value_contains,
            "required": not optional,
        }
        return self._session._get(
            ElementMatch, "wait_for_element", timeout, target=self.selector, **options
        )

    def click(
        self,
        *,
        button: Button | None = None,
        count: int | None = None,
        modifiers: Iterable[Modifier] = (),
        method: Literal["auto", "pointer", "accessibility"] | None = None,
        position: tuple[int, int] | Mapping[str, int] | None = None,
        timeout: float | None = None,
        observe: Observe | None = None,
        expected_revision: int | None = None,
    ) -> Outcome:
        """Clicks the middle of its visible part, or the `position` from its top left corner.

        A `count` of 2 is a double click.
        """
        options = {"button": button, "count": count, "modifiers": modifiers, "method": method}
        return self._act(
            "click_element",
            timeout,
            observe,
            position=position,
            expected_revision=expected_revision,
            **options,
        )

    def fill(
        self,
        text: str,
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
        expected_revision: int | None = None,
    ) -> Outcome:
        """Replaces a field's text, or sets a spin button, slider or combo box; reads it back."""
        return self._act(
            "set_value", timeout, observe, text=text, expected_revision=expected_revision
        )

    def clear(self, *, timeout: float | None = None, observe: Observe | None = None) -> Outcome:
        """Empties a field, also one for a number."""
        return self.fill("", timeout=timeout, observe=observe)

    def type_text(
        self, text: str, *, timeout: float | None = None, observe: Observe | None = None
    ) -> Outcome:
        """Gives it the focus, and types as `Session.type_text` does, after any text in it."""
        return self._act("type", timeout, observe, text=text)

    def key(
        self,
        chord: str,
        *,
        hold: float | None = None,
        phase: Literal["down", "up"] | None = None,
        timeout: float | None = None,
        observe: Observe | None = None,
    ) -> Outcome:
        """Gives it the focus, and presses keys as `Session.key` does."""
        return self._act(
            "key", timeout, observe, chord=chord, hold_ms=millis(hold, "hold"), phase=phase
        )

    def hover(
        self,
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
        expected_revision: int | None = None,
    ) -> Outcome:
        """Moves the pointer onto it, enabled or not."""
        return self._verb("hover", None, timeout, observe, expected_revision)

    def focus(
        self,
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
        expected_revision: int | None = None,
    ) -> Outcome:
        """Gives it the keyboard, without activating it."""
        return self._verb("focus", None, timeout, observe, expected_revision)

    def check(
        self,
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
        expected_revision: int | None = None,
    ) -> Outcome:
        """Checks a check box, radio button, switch or toggle button, unless it is checked."""
        return self._verb("check", None, timeout, observe, expected_revision)

    def uncheck(
        self,
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
        expected_revision: int | None = None,
    ) -> Outcome:
        """Unchecks it, unless it is unchecked."""
        return self._verb("uncheck", None, timeout, observe, expected_revision)

    def toggle(
        self,
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
        expected_revision: int | None = None,
    ) -> Outcome:
        """Unchecks it if it is checked, and else checks it."""
        return self._verb("toggle", None, timeout, observe, expected_revision)

    def expand(
        self,
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
        expected_revision: int | None = None,
    ) -> Outcome:
        """Opens a tree row, expander, combo box or menu, unless it is open."""
        return self._verb("expand", None, timeout, observe, expected_revision)

    def collapse(
        self,
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
        expected_revision: int | None = None,
    ) -> Outcome:
        """Closes it, unless it is closed."""
        return self._verb("collapse", None, timeout, observe, expected_revision)

    def select(
        self,
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
        expected_revision: int | None = None,
    ) -> Outcome:
        """Selects this tab, row, option or radio button, unless it is selected."""
        return self._verb("select", None, timeout, observe, expected_revision)

    def select_option(
        self,
        name: str | Iterable[str] | None = None,
        *,
        value: str | Iterable[str] | None = None,
        label: None = None,
        index: None = None,
        timeout: float | None = None,
        observe: Observe | None = None,
        expected_revision: int | None = None,
    ) -> Outcome:
        """Selects the option called `name` in this combo box, list, table or tab list.

        In a page, `value` picks by that attribute. With a list, exactly those end up selected.
        Playwright's `label` is `name`, and there is no `index`.
        """
        if label is not None or index is not None:
            raise TypeError(
                "in glass, use select_option(name), or select() on the option's locator"
            )
        if (name is None) == (value is None):
            raise InvalidInputError("give the option's name or its value")
        if isinstance(name, str):
            return self._verb("select", name, timeout, observe, expected_revision)
        options = {"names": name, "values": [value] if isinstance(value, str) else value}
        return self._act(
            "act", timeout, observe, op="select", expected_revision=expected_revision, **options
        )

    def menu(
        self,
        path: str,
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
        expected_revision: int | None = None,
    ) -> Outcome:
        """Follows a path in the menu that this button opens, or else in its context menu."""
        return self._verb("menu", path, timeout, observe, expected_revision)

    def scroll_into_view(
        self,
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
        expected_revision: int | None = None,
    ) -> Outcome:
        """Scrolls until it is in view."""
        return self._verb("scroll_into_view", None, timeout, observe, expected_revision)

    def drag_to(
        self,
        destination: Locator,
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
        expected_revision: int | None = None,
    ) -> Outcome:
        """Drags it onto another element. Both have to fit in view at once."""
        return self._verb(
            "drag_to", self._session._target(destination), timeout, observe, expected_revision
        )

    def drop_files(
        self,
        files: Iterable[StrPath] | StrPath,
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
    ) -> Outcome:
        """Drops files on it, as a file manager would."""
        return self._act("act", timeout, observe, op="drop", files=paths(files))

    def drop_text(
        self, text: str, *, timeout: float | None = None, observe: Observe | None = None
    ) -> Outcome:
        """Drops text on it, as another app would."""
        return self._act("act", timeout, observe, op="drop", value=text)

    def highlight(
        self,
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
        expected_revision: int | None = None,
    ) -> Outcome:
        """Boxes it in `Outcome.screenshot`, and in the screenshots of the next 3 seconds."""
        return self._verb("highlight", None, timeout, observe, expected_revision)

    def lint(
        self,
        *,
        skip: Iterable[Rule] = (),
        ignore: Iterable[Locator] = (),
        timeout: float | None = None,
    ) -> LintReport:
        """Like `Session.lint`, for the element and all that is in it."""
        return self._session._lint(self.selector, skip, ignore, timeout)

    def ocr(self, *, timeout: float | None = None) -> OcrText:
        """Reads the text in the element's pixels, with Tesseract."""
        return self._session._get(OcrText, "inspect", timeout, op="ocr", target=self.selector)

    def _verb(
        self,
        op: str,
        value: str | None,
        timeout: float | None,
        observe: Observe | None,
        revision: int | None,
    ) -> Outcome:
        return self._act("act", timeout, observe, op=op, value=value, expected_revision=revision)

    def _act(
        self, operation: str, timeout: float | None, observe: Observe | None, /, **arguments: Any
    ) -> Outcome:
        return self._session._act(operation, timeout, observe, target=self.selector, **arguments)
