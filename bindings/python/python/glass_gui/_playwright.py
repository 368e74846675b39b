"""Errors that lead from Playwright's name for something to glass's."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

__tracebackhide__ = True

LOCATOR = {
    "all_inner_texts": "all_text_contents()",
    "and_": "one selector with both conditions",
    "aria_snapshot": "a11y_snapshot()",
    "bounding_box": "element().bounds",
    "dblclick": "click(count=2)",
    "element_handle": "element()",
    "evaluate": "app.web.evaluate(script, locator)",
    "get_attribute": "element(), or in a page app.web.evaluate(script, locator)",
    "get_by_alt_text": 'get_by_role("image", name)',
    "get_by_title": "get_by_role(role, name)",
    "inner_html": "app.web.html(locator)",
    "inner_text": "text()",
    "input_value": "text()",
    "is_checked": '"checked" in element().states',
    "is_disabled": '"enabled" not in element().states',
    "is_editable": '"editable" in element().states',
    "is_enabled": '"enabled" in element().states',
    "is_hidden": 'wait_for("hidden", optional=True, timeout=0)',
    "is_visible": 'wait_for("visible", optional=True, timeout=0)',
    "page": "session",
    "parent": 'locator("..")',
    "press": "key(chord)",
    "press_sequentially": "type_text(text)",
    "scroll_into_view_if_needed": "scroll_into_view()",
    "set_checked": "check() or uncheck()",
    "set_input_files": "app.web.upload(files, locator)",
    "tap": "click()",
    "text_content": "text()",
    "type": "type_text(text)",
}
SESSION = {
    **{name: LOCATOR[name] for name in ("aria_snapshot", "get_by_alt_text", "get_by_title")},
    "content": "web.html()",
    "evaluate": "web.evaluate(script)",
    "fill": "locator(selector).fill(text)",
    "go_back": "web.back()",
    "go_forward": "web.forward()",
    "goto": "web.navigate(url)",
    "keyboard": "key(chord) and type_text(text)",
    "mouse": "click(x, y), move_to(x, y), drag(start, end) and scroll(x, y)",
    "pdf": "web.pdf(path)",
    "press": "key(chord)",
    "reload": "web.reload()",
    "requests": "web.requests()",
    "route": "web.route(url)",
    "set_viewport_size": "resize_window(width, height)",
    "title": "list_windows(), or in a page web.page().title",
    "unroute": "web.unroute(url)",
    "url": "web.page().url",
    "video": "start_video() and stop_video(path)",
    "wait_for_function": "web.wait_for_expression(script)",
    "wait_for_load_state": "web.wait_for_load()",
    "wait_for_selector": "locator(selector).wait_for()",
    "wait_for_timeout": "wait_stable(), or an expectation",
    "wait_for_url": "web.wait_for_url(part)",
}
ROUTE = dict.fromkeys(
    ("request", "fetch", "fallback"), "a route for each answer, and web.requests() to see them"
)
_ASSERTIONS = {
    "to_be_attached": "to_have_count(count)",
    "to_have_accessible_name": "to_have_text(text)",
    "to_have_attribute": "to_have_count(1) of a selector such as css=[href]",
    "to_have_screenshot": "to_match_screenshot(name)",
    "to_match_aria_snapshot": "to_match_outline(outline)",
}
ASSERTIONS = {**_ASSERTIONS, **{f"not_{name}": f"not_{it}" for name, it in _ASSERTIONS.items()}}


class Hints:
    """Names glass's counterpart in the error for an attribute that only Playwright has."""

    _hints: ClassVar[Mapping[str, str]] = {}

    # A type checker would take any name for an attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            message = f"{type(self).__name__!r} object has no attribute {name!r}"
            if name in self._hints:
                raise AttributeError(f"{message}; in glass, use {self._hints[name]}")
            return object.__getattribute__(self, name)
