"""Assertions about what a function gives."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from ._errors import ExpectationError, TimedOutError
from ._wire import millis

__tracebackhide__ = True

_LONGEST_PAUSE = 0.1


class PollAssertions:
    """What `expect.poll` offers. An exception that the function raises is not caught."""

    def __init__(self, function: Callable[[], object], message: str | None, timeout: float) -> None:
        millis(timeout)
        self._function, self._message, self._timeout = function, message, timeout

    def to_be(self, expected: object) -> None:
        """It equals this."""
        self._until(lambda it: it == expected, f"to be {expected!r}")

    def not_to_be(self, expected: object) -> None:
        """It differs from this."""
        self._until(lambda it: it != expected, f"not to be {expected!r}")

    def to_be_truthy(self) -> None:
        """It is true, as for `if`."""
        self._until(bool, "to be truthy")

    def to_contain(self, expected: object) -> None:
        """This is `in` it."""
        self._until(lambda it: expected in it, f"to contain {expected!r}")

    def to_be_greater_than(self, limit: float) -> None:
        """It is more than this."""
        self._until(lambda it: it > limit, f"to be greater than {limit!r}")

    def to_be_less_than(self, limit: float) -> None:
        """It is less than this."""
        self._until(lambda it: it < limit, f"to be less than {limit!r}")

    def _until(self, holds: Callable[[Any], object], claim: str) -> None:
        deadline, pause = time.monotonic() + self._timeout, 0.002
        while not holds(value := self._function()):
            left = deadline - time.monotonic()
            if left <= 0:
                lead = f"{self._message}: " if self._message else ""
                cause = f"timed out after {self._timeout:g}s: it is {value!r:.2000}"
                raise ExpectationError(TimedOutError(cause, call=f"{lead}expect the value {claim}"))
            time.sleep(min(pause, left))
            pause = min(2 * pause, _LONGEST_PAUSE)
