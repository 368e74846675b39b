"""Handlers for things that may turn up at any time, such as a dialog."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from ._errors import CallCancelledError, TimedOutError, caller

if TYPE_CHECKING:
    from ._locator import Locator

__tracebackhide__ = True

T = TypeVar("T")

# How often handlers run for one call, after which it goes on without them.
_MAX_RUNS = 10


@dataclass
class Handler:
    selector: str
    function: Callable[..., object]
    times: int | None


class Handlers:
    """A session's handlers. The library watches for them, and ends a call that has to give way."""

    def __init__(self) -> None:
        self.all: list[Handler] = []
        self._is_running = False

    def around(
        self, call: Callable[[Mapping[str, object]], T], find: Callable[[str], Locator]
    ) -> T:
        """Makes a call, with the arguments that say whose it is, and again after each handler."""
        origin = {"caller": caller()}
        for _ in range(_MAX_RUNS):
            handlers = [it for it in self.all if it.times != 0]
            if self._is_running or not handlers:
                break
            try:
                return call({**origin, "handlers": [it.selector for it in handlers]})
            except CallCancelledError as error:
                if error._handler is None:
                    raise
                due = handlers[error._handler]
            self._run(due, find(due.selector))
        return call(origin)

    def _run(self, handler: Handler, trigger: Locator) -> None:
        self._is_running = True
        handler.times = handler.times and handler.times - 1
        try:
            takes_trigger = bool(inspect.signature(handler.function).parameters)
            handler.function(*[trigger] * takes_trigger)
            if not trigger.wait_for("hidden", optional=True):
                raise TimedOutError(f"the handler for {trigger} has run, and that is still there")
        finally:
            self._is_running = False
