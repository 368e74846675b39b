"""What a lint, a reading of the pixels and a debugger give back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ._results import Element
from ._values import Rect

Rule = Literal[
    "no_name", "no_label", "no_keyboard", "overlap", "cut_off", "tiny_target", "low_contrast"
]


@dataclass(frozen=True)
class Finding:
    """One fault of one element.

    Attributes:
        selector: Picks the element, also in the app's next run.
        detail: What was seen, with the measurements.
    """

    rule: Rule
    selector: str
    detail: str
    remedy: str
    element: Element

    def __str__(self) -> str:
        return f"{self.rule}: {self.selector} — {self.detail}; {self.remedy}"


@dataclass(frozen=True)
class LintReport:
    """What a lint found. `str` gives a line for each finding.

    Attributes:
        checked: How many elements were looked at.
        unread: Notes on parts of the tree that could not be read, and so were not checked.
    """

    findings: list[Finding]
    checked: int
    unread: list[str]

    def __str__(self) -> str:
        lines = [*map(str, self.findings), *self.unread]
        return "\n".join(lines) or f"no findings in {self.checked} elements"


@dataclass(frozen=True)
class TextLine:
    """Words that stand together on one line, and where they are in the active window."""

    text: str
    bounds: Rect


@dataclass(frozen=True)
class OcrText:
    """The text in some pixels. `str` gives `text`, which has a line for each row."""

    text: str
    lines: list[TextLine]

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Stack:
    """Where the app's threads are. `str` gives `text`, which begins with the main thread."""

    debugger: str
    pid: int
    text: str

    def __str__(self) -> str:
        return self.text
