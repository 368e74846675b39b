"""Stubbing, changing and failing a page's requests."""

from __future__ import annotations

import base64
import json as json_module
import mimetypes
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from . import _playwright, _transfer
from ._errors import InvalidInputError
from ._values import StrPath, Text
from ._wire import regex

__tracebackhide__ = True


def addresses(url: Text) -> str:
    return regex(url) if isinstance(url, re.Pattern) else url


class Route(_playwright.Hints):
    """The requests for some addresses, from `Web.route`. Say what becomes of them, once.

    The newest route that matches a request decides. Routes end with a restart.
    """

    _hints = _playwright.ROUTE

    def __init__(self, ask: Callable[..., object], url: Text, times: int | None) -> None:
        self._ask, self._url, self._times = ask, url, times

    def fulfill(
        self,
        *,
        status: int | None = None,
        headers: Mapping[str, str] | None = None,
        content_type: str | None = None,
        body: str | bytes | None = None,
        json: object = None,
        path: StrPath | None = None,
    ) -> None:
        """Answers them without the network, with one of `body`, `json` and the file at `path`."""
        if sum(it is not None for it in (body, json, path)) > 1:
            raise InvalidInputError("give one of body, json and path")
        if json is not None:
            body, content_type = json_module.dumps(json), content_type or "application/json"
        content = body.encode() if isinstance(body, str) else body
        encoded = None if content is None else base64.b64encode(content).decode()
        if path is not None:
            encoded = _transfer.pack(Path(path), "")["base64"]
            content_type = content_type or mimetypes.guess_type(path)[0]
        self._add(
            "fulfill",
            status=status,
            headers=headers,
            content_type=content_type,
            body_base64=encoded,
        )

    def abort(self) -> None:
        """Fails them, as a network that is down would."""
        self._add("abort")

    def continue_(
        self,
        *,
        url: str | None = None,
        method: str | None = None,
        headers: Mapping[str, str] | None = None,
        post_data: str | None = None,
    ) -> None:
        """Sends them on with these changes. `headers` are added to their own."""
        self._add("continue", url=url, method=method, headers=headers, post_data=post_data)

    def _add(self, action: str, **options: object) -> None:
        is_regex = isinstance(self._url, re.Pattern)
        rule = {"action": action, "regex": is_regex, "times": self._times, **options}
        self._ask("route", value=addresses(self._url), route=rule)
