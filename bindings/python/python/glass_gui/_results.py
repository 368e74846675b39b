"""What calls give back. The result of a wait is true if the wait matched.

The enums, the fields and their docs come from the library's schemas: bindings/result_types.py
writes them, and keeps each class's summary and methods.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from ._image import Image, Screenshot
from ._values import Exit, Rect, Size

Rule = Literal[
    "no_name",
    "no_label",
    "no_keyboard",
    "overlap",
    "cut_off",
    "tiny_target",
    "low_contrast",
]
Stream = Literal[
    "stdout",
    "stderr",
    "build",
]


@dataclass(frozen=True)
class Range:
    """The numbers that a slider, spin button or progress bar can have.

    Attributes:
        value: The number that it holds.
        min: The least that it takes.
        max: The most that it takes.
        step: The size of one step, or zero if it is unknown.
    """

    value: float
    min: float
    max: float
    step: float


@dataclass(frozen=True, repr=False)
class Element:
    """An element as it was at one moment. `str` gives its outline line, which is a selector.

    Attributes:
        id: The element's id, which holds for the whole session.
        role: The kind of element.
        native: The toolkit's own word for the role.
        name: The accessible name, which for a text is the text itself. Empty if it has none.
        label: The text that labels it, as the app states it or as the layout suggests.
        description: The description or tooltip. Empty if it has none.
        value: The element's text, choice or number; only the start of a long text, and never a
            password.
        range: The number and limits of a slider, spin button or progress bar.
        level: The level of a heading or tree item, from 1.
        bounds: The part that is in view, relative to the active window.
        states: Each state that holds, in a selector's words, such as `enabled`.
        line: Its outline line, which is a selector.
    """

    id: int
    role: str
    native: str
    name: str
    label: str | None
    description: str
    value: str | None
    range: Range | None
    level: int | None
    bounds: Rect | None
    states: frozenset[str]
    line: str

    @property
    def is_visible(self) -> bool:
        """Whether it is showing: neither hidden nor scrolled out of view."""
        return "visible" in self.states

    @property
    def is_enabled(self) -> bool:
        """Whether neither it nor anything around it is disabled."""
        return "enabled" in self.states

    @property
    def is_focused(self) -> bool:
        """Whether it has the keyboard."""
        return "focused" in self.states

    @property
    def is_checked(self) -> bool:
        """Whether it is checked, switched on or pressed."""
        return "checked" in self.states

    @property
    def is_selected(self) -> bool:
        """Whether it is selected."""
        return "selected" in self.states

    @property
    def is_expanded(self) -> bool:
        """Whether it is expanded."""
        return "expanded" in self.states

    @property
    def is_editable(self) -> bool:
        """Whether its text can be changed now."""
        return "editable" in self.states

    def __str__(self) -> str:
        return self.line

    def __repr__(self) -> str:
        return f"<Element {self.line}>"


@dataclass(frozen=True)
class Window:
    """A window of the app, with its place on the display.

    Attributes:
        id: Its id, for as long as it is open.
        title: Its title.
        class_name: The class or app id that its toolkit gave it.
        active: Whether input and screenshots go to this one.
    """

    id: int
    title: str
    class_name: str
    bounds: Rect
    active: bool

    @classmethod
    def _from_wire(cls, value: dict[str, Any], frame: object) -> Window:
        bounds = Rect(*(value[name] for name in Rect._fields))
        return cls(value["id"], value["title"], value["class"], bounds, value["active"])


@dataclass(frozen=True)
class Snapshot:
    """The app as an outline, which `str` gives and `in` searches.

    Attributes:
        text: One line for each element, indented.
        revision: Grows whenever the tree changes.
        cut: How many elements a cap left out.
    """

    text: str
    revision: int
    cut: int

    def __str__(self) -> str:
        return self.text

    def __contains__(self, part: str) -> bool:
        return part in self.text


@dataclass(frozen=True)
class Candidate:
    """An element that loose words may mean.

    Attributes:
        element: The element.
        selector: A selector that matches this element and no other.
        score: The fit, from 0 to 1. It orders candidates, and is not a probability.
        evidence: The reasons why it fits.
    """

    element: Element
    selector: str
    score: float
    evidence: list[str]


@dataclass(frozen=True)
class Resolution:
    """What loose words come to. It is true if one candidate stands out.

    Attributes:
        verdict: Whether the first candidate can be taken for what was meant.
        candidates: The candidates, best first.
        more: How many further candidates were left out.
        incomplete: Whether the tree lacks elements, such as rows that only scrolling creates.
    """

    verdict: Literal["exact", "unique", "ambiguous", "none"]
    candidates: list[Candidate]
    more: int
    incomplete: bool

    @property
    def best(self) -> Candidate | None:
        """The candidate that was meant, if the verdict leaves no doubt."""
        return self.candidates[0] if self else None

    def __bool__(self) -> bool:
        return self.verdict in ("exact", "unique")


@dataclass(frozen=True)
class Marks:
    """A screenshot in which each of `elements` has a box with its id.

    Attributes:
        screenshot: The active window with the boxes.
        elements: The elements that have a box.
        cut: How many more there are than a picture can usefully show.
        revision: The revision of the tree.
    """

    screenshot: Screenshot
    elements: list[Element]
    cut: int
    revision: int

    def _repr_png_(self) -> bytes:
        return self.screenshot.encode()


@dataclass(frozen=True, slots=True)
class LogLine:
    """A line of output.

    Attributes:
        index: The line's number, from 0. A cursor is the number of the next line to read.
        stream: The stream that the line came from.
        text: The text.
    """

    index: int
    stream: Stream
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Logs:
    """A stretch of the app's output. It iterates over its lines; `str` and `in` take their text.

    Attributes:
        lines: The lines, oldest first.
        cursor: The cursor from which to read on.
        dropped: How many lines after the caller's cursor were no longer kept.
        more: Whether the limit on lines left some out.
        exit: How the app ended, if it has.
    """

    lines: list[LogLine]
    cursor: int
    dropped: int
    more: bool
    exit: Exit | None

    def __str__(self) -> str:
        return "\n".join(line.text for line in self.lines)

    def __iter__(self) -> Iterator[LogLine]:
        return iter(self.lines)

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, part: str) -> bool:
        return part in str(self)


@dataclass(frozen=True)
class Changes:
    """What changed during an action. It is false if nothing did.

    Attributes:
        elements: Outline lines that were added (`+`), removed (`-`) or changed (`~`).
        bbox: The rectangle around the pixels that changed in the active window, unless `elements`
            tells more than that the focus moved.
        opened: Windows that appeared.
        closed: Windows that went away.
        logs: The newest of the lines that the app logged.
        earlier_logs: How many lines it logged before those.
    """

    elements: list[str]
    bbox: Rect | None
    opened: list[Window]
    closed: list[Window]
    logs: list[LogLine]
    earlier_logs: int

    def __bool__(self) -> bool:
        return any((self.elements, self.bbox, self.opened, self.closed, self.logs))


@dataclass(frozen=True)
class Page:
    """Where a browser's page is.

    Attributes:
        url: Its address.
        title: Its title.
        status: The HTTP status of its document, if it came by HTTP while glass was watching.
    """

    url: str
    title: str
    status: int | None


@dataclass(frozen=True, repr=False)
class Outcome:
    """What came of an action.

    Attributes:
        changes: If changes were asked for, what changed.
        settled: If settling was asked for, whether the pixels came to rest.
        snapshot: If a snapshot was asked for, the outline afterwards.
        element: The element that was acted on, as it was last seen.
        method: How the action reached it. There is none if it already was as asked, and nothing was
            sent.
        unverified: The result could not be read back, or the app showed no sign of having noticed.
        held: The keys and buttons that are still held down.
        screenshot: After a highlight, the window with the element boxed.
        window: After an action on a window that is still open, its place on the display.
        page: In a browser, the page that the action led to, if that is another.
        navigating: In a browser, the next page has been asked for, but has not arrived yet.
        exit: How the app ended, if it did. An action that makes it exit is a success.
        not_responding: The input was sent, but the app has not got round to it within a second.
        traceback: The Rust panic or Python traceback that the app printed during the action, whole.
    """

    changes: Changes | None = None
    settled: bool | None = None
    snapshot: Snapshot | None = None
    element: Element | None = None
    method: Literal["pointer", "keyboard", "paste", "accessibility"] | None = None
    unverified: bool = False
    held: list[str] = field(default_factory=list)
    screenshot: Screenshot | None = None
    window: Rect | None = None
    page: Page | None = None
    navigating: bool = False
    exit: Exit | None = None
    not_responding: bool = False
    traceback: str | None = None

    def __repr__(self) -> str:
        usual = vars(Outcome())
        told = (f"{name}={it!r}" for name, it in vars(self).items() if it is not usual[name])
        return f"Outcome({', '.join(told)})"


@dataclass(frozen=True)
class Diff:
    """How two images differ. `image` marks the changed pixels, if it was asked for.

    Attributes:
        changed_pixels: Pixels that differ.
        total_pixels: Pixels that were compared.
        changed_pct: `changed_pixels` as a percentage of `total_pixels`; zero only if none changed.
        ignored_pixels: Pixels in the region that were left out.
        bbox: The smallest rectangle around the changed pixels, in the images' coordinates.
    """

    changed_pixels: int
    total_pixels: int
    changed_pct: float
    ignored_pixels: int
    bbox: Rect | None
    image: Image | None = None


@dataclass(frozen=True)
class Comparison(Diff):
    """How the window differs from a baseline.

    Attributes:
        baseline_size: The baseline's size, if the window's is another now.
        elements: The elements, at most eight, that share most with the bounding box.
    """

    baseline_size: Size | None = None
    elements: list[Element] = field(default_factory=list)


@dataclass(frozen=True)
class _Match:
    matched: bool

    def __bool__(self) -> bool:
        return self.matched


@dataclass(frozen=True)
class LogMatch(_Match):
    """How a wait for a log line ended.

    Attributes:
        line: The line.
        cursor: The cursor from which to wait for the next one.
        dropped: How many lines were dropped before they could be looked at.
        exit: How the app ended, if it has.
    """

    line: LogLine | None
    cursor: int
    dropped: int
    exit: Exit | None


@dataclass(frozen=True)
class ElementMatch(_Match):
    """How a wait ended, after `elapsed` seconds.

    Attributes:
        element: The element that met the condition, unless that was an absence.
        last_seen: If it timed out, what was there at the last look.
        elapsed: How long it took.
    """

    element: Element | None
    last_seen: list[str]
    elapsed: float


@dataclass(frozen=True)
class RegionMatch(_Match):
    """How a wait ended, after `elapsed` seconds, with the difference at the last look.

    Attributes:
        changed_pct: The share of pixels that differed at the last look.
        bbox: The rectangle around them.
        elapsed: How long it took.
    """

    changed_pct: float
    bbox: Rect | None
    elapsed: float


@dataclass(frozen=True)
class Stability:
    """How a wait for stillness ended. It is true if the pixels came to rest.

    Attributes:
        settled: The app has handled all input, and nothing changed for the quiet period.
        saw_motion: Something changed during the wait.
        moving: If it did not settle, the rectangle that kept moving.
        not_responding: The app never got round to the input that it was sent.
    """

    settled: bool
    saw_motion: bool
    moving: Rect | None = None
    not_responding: bool = False

    def __bool__(self) -> bool:
        return self.settled


@dataclass(frozen=True)
class Finding:
    """One fault of one element.

    Attributes:
        rule: The rule that the element breaks.
        selector: A selector that matches the element, also in the app's next run.
        detail: What was seen, with the measurements.
        remedy: What to do about it.
        element: The element.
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
        findings: The findings, by rule and then in the order of the outline.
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
    """Words that stand together on one line, and where they are in the active window.

    Attributes:
        text: The text as it was read.
        bounds: The bounds, relative to the active window.
    """

    text: str
    bounds: Rect


@dataclass(frozen=True)
class OcrText:
    """The text in some pixels. `str` gives `text`, which has a line for each row.

    Attributes:
        text: All of it, with a space between what stands side by side.
        lines: Its pieces, row by row.
    """

    text: str
    lines: list[TextLine]

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Stack:
    """Where the app's threads are. `str` gives `text`, which begins with the main thread.

    Attributes:
        debugger: The program that told: `gdb`, `eu-stack` or `py-spy`.
        pid: The process, as this one numbers it.
        text: Each thread's calls, the innermost first, beginning with the main thread. Threads that
            are in the same place are listed once.
    """

    debugger: str
    pid: int
    text: str

    def __str__(self) -> str:
        return self.text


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
        expectations: How many expectations it has. With none, it only proves that the steps can be
            taken.
        variables: The variables that it reads secrets from, and the paths that differ from machine
            to machine.
    """

    source: str
    steps: int
    expectations: int
    variables: list[str]

    def __str__(self) -> str:
        return self.source


@dataclass(frozen=True)
class Request:
    """A request that a page has made.

    Attributes:
        method: Its method, such as `GET`.
        url: Its address.
        resource_type: What it is for: `document`, `fetch`, `xhr`, `image` and so on.
        headers: The headers that the page gave it, with names in lower case. Cookies are not among
            them.
        post_data: Its body as text, up to 16 kB.
        status: The status of its response, once that has come.
        failure: Why it failed, such as `net::ERR_FAILED`.
    """

    method: str
    url: str
    resource_type: str
    headers: dict[str, str]
    post_data: str | None
    status: int | None
    failure: str | None


@dataclass(frozen=True)
class Cookie:
    """A cookie.

    Attributes:
        name: Its name.
        value: Its value.
        domain: Its host; with a leading dot, also the hosts below that.
        path: The path below which it is sent.
        expires: When it expires, in seconds since 1970. Negative for the end of the session.
        http_only: Whether scripts are kept from it.
        secure: Whether it is for secure connections only.
        same_site: `Strict`, `Lax` or `None`, if it says.
    """

    name: str
    value: str
    domain: str
    path: str
    expires: float
    http_only: bool
    secure: bool
    same_site: str | None = None

    @classmethod
    def _from_wire(cls, value: dict[str, Any], frame: object) -> Cookie:
        names = ("name", "value", "domain", "path", "expires", "httpOnly", "secure")
        name, text, domain, path, expires, http_only, secure = (value[it] for it in names)
        return cls(name, text, domain, path, expires, http_only, secure, value.get("sameSite"))


@dataclass(frozen=True)
class Download:
    """A file that a page has downloaded.

    Attributes:
        url: Where it came from.
        name: The name that the page suggested.
        bytes: Its length.
    """

    url: str
    name: str
    bytes: int


@dataclass(frozen=True)
class Profile:
    """A named browser profile, and whether a session has it open.

    Attributes:
        name: Its name.
        in_use: Whether a session has it open.
    """

    name: str
    in_use: bool


@dataclass(frozen=True)
class Check:
    """One thing that `doctor` looked at.

    Attributes:
        name: What it was: a program, a variable or a part of a session.
        status: How it went.
        detail: What was found.
        remedy: What to do, unless the status is `Ok`.
    """

    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    remedy: str | None = None


@dataclass(frozen=True)
class Diagnosis:
    """What `doctor` found, and what each backend can do here. It is true if nothing failed.

    Attributes:
        checks: The checks.
        backends: What each backend can do here.
        text: All of it, to print.
        install: The one command that installs every package that is missing.
    """

    healthy: bool
    checks: list[Check]
    backends: dict[str, list[str]]
    text: str = field(repr=False)
    install: str | None = None

    def __bool__(self) -> bool:
        return self.healthy

    def __str__(self) -> str:
        return self.text
