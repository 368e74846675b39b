"""The small values that calls take and give."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias


class Point(NamedTuple):
    """A position in pixels."""

    x: int
    y: int


class Size(NamedTuple):
    """An extent in pixels."""

    width: int
    height: int


class Rect(NamedTuple):
    """A rectangle in pixels. Any tuple of four will do as an argument."""

    x: int
    y: int
    width: int
    height: int

    @property
    def center(self) -> Point:
        """The pixel in its middle."""
        return Point(self.x + self.width // 2, self.y + self.height // 2)


@dataclass(frozen=True)
class Exit:
    """How a process ended: with a `code`, or by a `signal` such as `SIGABRT`.

    Of an app that glass had attached to, neither is known.
    """

    code: int | None = None
    signal: str | None = None

    def __str__(self) -> str:
        if self.code is None:
            return self.signal or "an unknown status"
        return f"exit code {self.code}"


Area: TypeAlias = tuple[int, int, int, int]
StrPath: TypeAlias = str | os.PathLike[str]
Text: TypeAlias = str | re.Pattern[str]

Button: TypeAlias = Literal["left", "middle", "right"]
Modifier: TypeAlias = Literal["ctrl", "shift", "alt", "super", "mod"]
Observe: TypeAlias = Literal["changes", "settle", "snapshot", "none"]
Language: TypeAlias = Literal["pytest", "rust", "flow", "typescript", "curl"]
DiffMode: TypeAlias = Literal["perceptual", "exact"]
OutlineLevel: TypeAlias = Literal["summary", "interactive", "visible", "all"]
Condition: TypeAlias = Literal[
    "appears",
    "disappears",
    "enabled",
    "disabled",
    "checked",
    "unchecked",
    "selected",
    "unselected",
    "expanded",
    "collapsed",
    "focused",
    "visible",
    "hidden",
]
