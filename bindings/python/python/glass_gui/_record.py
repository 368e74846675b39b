"""What a session has recorded: its trace, and its steps as a test."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Language = Literal["pytest", "rust", "flow", "typescript", "curl"]


@dataclass(frozen=True)
class Trace:
    """A session's recorded steps. `str` gives the text.

    Attributes:
        text: Each step with its timing, result, changes and log lines.
        steps: How many steps the trace holds.
    """

    text: str
    steps: int

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class ExportedTest:
    """A session's steps as a test. `str` gives the source.

    Attributes:
        source: The whole file.
        steps: How many actions it takes.
        expectations: How many expectations it has.
        variables: The variables that it reads passwords and other secrets from.
    """

    source: str
    steps: int
    expectations: int
    variables: list[str]

    def __str__(self) -> str:
        return self.source
