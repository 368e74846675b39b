"""A running app."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeVar

from . import _native, _playwright
from ._errors import (
    ExpectationError,
    GlassError,
    InvalidInputError,
    NoSessionError,
    UnsupportedError,
    current_test,
)
from ._handlers import Handler, Handlers
from ._image import Image, Screenshot, diff_options
from ._locator import Finder, Locator
from ._results import (
    Comparison,
    ExportedTest,
    LintReport,
    LogMatch,
    Logs,
    Marks,
    OcrText,
    Outcome,
    RegionMatch,
    Resolution,
    Rule,
    Snapshot,
    Stability,
    Stack,
    Stream,
    Trace,
    Window,
)
from ._values import (
    Area,
    Button,
    DiffMode,
    Exit,
    Language,
    Modifier,
    Observe,
    OutlineLevel,
    Point,
    Rect,
    Size,
    StrPath,
    Text,
)
from ._web import Web
from ._wire import Answer, Channel, decode, millis, paths, rect, regex

__tracebackhide__ = True

T = TypeVar("T")

_EVERY_LINE = 2**31 - 1


def _print_error(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Session(Finder):
    """An app on a display of its own, made by `launch`. Leaving its `with` block closes it.

    Positions are pixels from the top-left corner of the active window, which follows the app into
    its dialogs and back. Timeouts are seconds, and `None` is the call's default, mostly 5. An
    action's `observe` says what to wait for and put in its `Outcome`: `changes`, `settle` or
    `snapshot`; by default it only waits for the app to take the input.

    Threads may share a session, and a wait blocks no other call. If a session is garbage
    collected or the interpreter ends, the app is killed and nothing is left behind.
    """

    _hints = _playwright.SESSION

    def __init__(
        self, channel: Channel, *, evidence: Path | None = None, baselines: Path | None = None
    ) -> None:
        self._channel = channel
        self._evidence = evidence
        self._baselines = baselines
        self._handlers = Handlers()
        # Whether a soft expectation has been made since the last `verify`.
        self._has_soft = False
        # The pytest plugin replaces these two. The second gives the folder for a baseline's file,
        # from the usual one and whether the expectation is negated.
        self._print: Callable[[str], None] = _print_error
        self._place_baseline: Callable[[Path, str, bool], Path] | None = None

    def __enter__(self) -> Session:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is None:
            return self.close()
        try:
            if not isinstance(error, KeyboardInterrupt | SystemExit | GeneratorExit):
                # That error is the news, and not a folder that cannot be written.
                with suppress(GlassError):
                    self._explain(error)
        finally:
            self._stop()

    def __repr__(self) -> str:
        return "<Session {name!r} on {backend}, {state}>".format_map(self._channel.status())

    @property
    def name(self) -> str:
        """The name that it was launched with."""
        return str(self._channel.status()["name"])

    @property
    def backend(self) -> str:
        """The kind of display that it runs on."""
        return str(self._channel.status()["backend"])

    @property
    def state(self) -> Literal["starting", "running", "exited", "stopped"]:
        """Where it is in its life."""
        return self._channel.status()["state"]  # type: ignore[no-any-return]

    @property
    def exit(self) -> Exit | None:
        """How the app ended, if it ended by itself."""
        exit = self._channel.status()["exit"]
        return Exit(**exit) if exit else None

    @property
    def home(self) -> Path | None:
        """The app's home folder. One that `launch` was not given is removed when it stops."""
        home = self._channel.status().get("home")
        return Path(home) if home else None

    @property
    def pid(self) -> int | None:
        """The id of the app's process. `None` while none runs, and for a page or an Android app."""
        return self._channel.status().get("pid")

    @property
    def warning(self) -> str | None:
        """What to know about how it is run, such as that Chromium's own sandbox is off."""
        return self._channel.status().get("warning")

    @property
    def web(self) -> Web:
        """The browser's own operations: on the `browser` backend, or if launched with `web`."""
        return Web(self)

    def start(self) -> None:
        """Builds and launches a session that was made with `start=False`."""
        self._channel.start()

    def restart(self, *, timeout: float | None = None) -> Rect:
        """Builds and launches again on the same display. If the build fails the old app stays."""
        return self._get(Rect, "restart", timeout)

    def stop(self) -> Literal["close", "term", "kill", "exited", "detached"]:
        """Asks the app to close, then signals it, then kills it, and says which of them ended it.

        All that was started for it is removed. Its logs stay readable, and its faults are left for
        `verify`.
        """
        return self._call("stop", None).value["ended_by"]  # type: ignore[no-any-return]

    def verify(self, *, timeout: float | None = None) -> None:
        """Checks that the app has not crashed, exited with an error or had an uncaught exception.

        It first lets the app handle its input and go quiet. Runs that `restart` or `stop` have
        ended count too. Each fault is reported once.

        Raises:
            ExpectationError: Unless `to_have_exited` has accepted the exit, or `to_have_log` or
                `wait_for_log` has found the exception's message.
        """
        self._has_soft = False
        self._call("verify", timeout)

    def close(self) -> None:
        """Stops the session, and raises as `verify` does, also for a crash while closing."""
        try:
            try:
                self._verify()
            finally:
                self._stop()
            self._verify()
        except ExpectationError:
            self._add_video()
            raise

    def set_default_timeout(self, timeout: float) -> None:
        """Sets the seconds that later calls and expectations wait in place of 5."""
        self._call("set_default_timeout", timeout)

    def add_locator_handler(
        self,
        locator: Locator,
        handler: Callable[[Locator], object] | Callable[[], object],
        *,
        times: int | None = None,
    ) -> None:
        """Has `handler` deal with `locator` whenever that shows while a call waits or is to act.

        The call then begins again. One that has sent input is not interrupted.
        """
        self._handlers.all.append(Handler(self._target(locator), handler, times))

    def remove_locator_handler(self, locator: Locator) -> None:
        """Removes the handlers for `locator`."""
        self._handlers.all = [it for it in self._handlers.all if it.selector != locator.selector]

    def pause(self) -> None:
        """Shows the app on the dashboard, and waits until Resume or Step is pressed there.

        It prints the address, and needs no desktop. With `CI` set it does nothing.
        """
        self._pause(None)

    def a11y_snapshot(
        self,
        *,
        level: OutlineLevel | None = None,
        bounds: bool | None = None,
        max_nodes: int | None = None,
        timeout: float | None = None,
    ) -> Snapshot:
        """The active window as an outline. By default: all that is visible, with bounds."""
        options = {"level": level, "bounds": bounds, "max_nodes": max_nodes}
        return self._get(Snapshot, "a11y_snapshot", timeout, **options)

    def resolve(
        self, words: str, *, role: str | None = None, timeout: float | None = None
    ) -> Resolution:
        """Ranks the elements that loose words, such as "the save button", may mean. Never acts."""
        return self._get(Resolution, "a11y_snapshot", timeout, find=words, role=role)

    def a11y_marks(self, *, timeout: float | None = None) -> Marks:
        """A screenshot in which each control has a box with its id."""
        return self._get(Marks, "a11y_marks", timeout)

    def screenshot(
        self,
        path: StrPath | None = None,
        *,
        region: Area | None = None,
        window: Window | int | None = None,
        timeout: float | None = None,
    ) -> Screenshot:
        """The active window's pixels, with its open menus; also saved if there is a `path`."""
        return self._screenshot(path, timeout, region=rect(region), window_id=_id(window))

    def baseline_save(self, name: str, *, timeout: float | None = None) -> Size:
        """Remembers the active window's pixels for `diff` and `wait_for_region`."""
        return self._get(Size, "baseline_save", timeout, name=name)

    def diff(
        self,
        baseline: str,
        *,
        mode: DiffMode | None = None,
        threshold: float | None = None,
        tolerance: int | None = None,
        region: Area | None = None,
        ignore: Iterable[Area] = (),
        include_image: bool = False,
        timeout: float | None = None,
    ) -> Comparison:
        """Compares the active window with a baseline.

        Args:
            mode: What counts as a changed pixel. The default is `perceptual`.
            threshold: In perceptual mode, the colour distance to forgive, from 0 to 1.
            tolerance: In exact mode, the difference in a channel to forgive.
            region: Compares only this part.
            ignore: Parts to leave out.
            include_image: Also draws `Comparison.image`.
        """
        options = diff_options(mode, threshold, tolerance, region, ignore)
        value, frame = self._call(
            "diff", timeout, name=baseline, include_image=include_image, **options
        )
        return replace(decode(Comparison, value), image=frame and Image(frame))

    def wait_for_region(
        self,
        until: Literal["changes", "matches"] = "changes",
        *,
        baseline: str | None = None,
        mode: DiffMode | None = None,
        threshold: float | None = None,
        tolerance: int | None = None,
        region: Area | None = None,
        ignore: Iterable[Area] = (),
        optional: bool = False,
        timeout: float | None = None,
    ) -> RegionMatch:
        """Waits for the pixels to change (from now, or from a baseline) or to match a baseline.

        It compares as `diff` does. A timeout raises, or if `optional` gives a false result.
        """
        options = diff_options(mode, threshold, tolerance, region, ignore)
        options["required"] = not optional
        return self._get(
            RegionMatch, "wait_for_region", timeout, until=until, baseline=baseline, **options
        )

    def wait_stable(
        self,
        *,
        region: Area | None = None,
        ignore: Iterable[Area] = (),
        quiet: float | None = None,
        optional: bool = False,
        timeout: float | None = None,
    ) -> Stability:
        """Waits until nothing has changed for `quiet` seconds.

        A timeout raises, or if `optional` gives a false result.
        """
        stability, _ = self._call(
            "wait_stable",
            timeout,
            required=not optional,
            include_image=False,
            stability_region=rect(region),
            ignore=[rect(area) for area in ignore],
            quiet_ms=millis(quiet, "quiet"),
        )
        return decode(Stability, stability)

    def logs(
        self,
        *,
        cursor: int | None = None,
        contains: str | None = None,
        stream: Stream | None = None,
        max_lines: int | None = None,
    ) -> Logs:
        """The output of the app and its builds: the newest 16 MiB, also after it has ended.

        `max_lines` gives the first lines after a `cursor`, and else the newest.
        """
        limit = _EVERY_LINE if max_lines is None else max_lines
        options = {"cursor": cursor, "contains": contains, "stream": stream, "max_lines": limit}
        return self._get(Logs, "logs", None, **options)

    def wait_for_log(
        self,
        text: Text,
        *,
        stream: Stream | None = None,
        cursor: int | None = None,
        optional: bool = False,
        timeout: float | None = None,
    ) -> LogMatch:
        """Waits for a line that holds `text`, by default since the last action began.

        A timeout or the app's end raises, or if `optional` gives a false result.
        """
        wanted = {"regex": regex(text)} if isinstance(text, re.Pattern) else {"contains": text}
        options = {"stream": stream, "cursor": cursor, "required": not optional}
        return self._get(LogMatch, "wait_for_log", timeout, **options, **wanted)

    def click(
        self,
        x: float,
        y: float,
        *,
        button: Button | None = None,
        count: int | None = None,
        modifiers: Iterable[Modifier] = (),
        hold: float | None = None,
        phase: Literal["down", "up"] | None = None,
        timeout: float | None = None,
        observe: Observe | None = None,
    ) -> Outcome:
        """Clicks at a position, `count` times. `hold` and `phase` are as in `key`."""
        options = {"button": button, "count": count, "modifiers": modifiers, "phase": phase}
        return self._act(
            "click", timeout, observe, x=x, y=y, hold_ms=millis(hold, "hold"), **options
        )

    def move_to(
        self,
        x: float,
        y: float,
        *,
        modifiers: Iterable[Modifier] = (),
        timeout: float | None = None,
        observe: Observe | None = None,
    ) -> Outcome:
        """Moves the pointer to a position."""
        return self._act("move", timeout, observe, x=x, y=y, modifiers=modifiers)

    def drag(
        self,
        start: tuple[float, float],
        end: tuple[float, float],
        *,
        via: Iterable[tuple[int, int]] = (),
        button: Button | None = None,
        duration: float | None = None,
        modifiers: Iterable[Modifier] = (),
        timeout: float | None = None,
        observe: Observe | None = None,
    ) -> Outcome:
        """Presses at `start`, moves through `via` to `end` in `duration` seconds, and releases."""
        (x1, y1), (x2, y2) = start, end
        path = {"x1": x1, "y1": y1, "x2": x2, "y2": y2, "duration_ms": millis(duration, "duration")}
        return self._act(
            "drag", timeout, observe, button=button, modifiers=modifiers, via=via, **path
        )

    def scroll(
        self,
        x: float,
        y: float,
        *,
        dx: int = 0,
        dy: int = 0,
        pages: bool = False,
        modifiers: Iterable[Modifier] = (),
        timeout: float | None = None,
        observe: Observe | None = None,
    ) -> Outcome:
        """Turns the wheel at a position, by notches or `pages`. Positive is right and down."""
        way = {"dx": dx, "dy": dy, "pages": pages or None}
        return self._act("scroll", timeout, observe, x=x, y=y, modifiers=modifiers, **way)

    def gesture(
        self,
        pointers: Iterable[tuple[tuple[int, int], tuple[int, int]]],
        *,
        duration: float | None = None,
        timeout: float | None = None,
        observe: Observe | None = None,
    ) -> Outcome:
        """Moves 1 to 10 fingers, each from a start to an end, in a browser or on Android."""
        paths = [{"from": Point(*a)._asdict(), "to": Point(*b)._asdict()} for a, b in pointers]
        duration_ms = millis(duration, "duration")
        return self._act("gesture", timeout, observe, pointers=paths, duration_ms=duration_ms)

    def type_text(
        self, text: str, *, timeout: float | None = None, observe: Observe | None = None
    ) -> Outcome:
        """Types any Unicode text into the focused control. A newline is Return, a tab is Tab."""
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
        """Presses a chord such as `ctrl+s`, or a sequence such as `{CTRL+A}text{TAB 3}`.

        A chord stays down for `hold` seconds, or from the `phase` "down" until "up".
        """
        return self._act(
            "key", timeout, observe, chord=chord, hold_ms=millis(hold, "hold"), phase=phase
        )

    def menu(
        self, path: str, *, timeout: float | None = None, observe: Observe | None = None
    ) -> Outcome:
        """Follows a path such as `File > Save As` with the pointer."""
        return self._act("act", timeout, observe, op="menu", value=path)

    def drop_files(
        self,
        files: Iterable[StrPath] | StrPath,
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
    ) -> Outcome:
        """Drops files on the middle of the active window. It needs no tree."""
        return self._act("act", timeout, observe, op="drop", files=paths(files))

    def drop_text(
        self, text: str, *, timeout: float | None = None, observe: Observe | None = None
    ) -> Outcome:
        """Drops text on the middle of the active window."""
        return self._act("act", timeout, observe, op="drop", value=text)

    def set_clock(
        self, time: str, *, timeout: float | None = None, observe: Observe | None = None
    ) -> Outcome:
        """Sets the app's wall clock. A native app has to have been launched with a `clock`."""
        return self._act("act", timeout, observe, op="set_clock", value=time)

    def batch(
        self,
        steps: Iterable[Mapping[str, object]],
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
    ) -> Outcome:
        """Runs actions and waits in order, after checking them all.

        A step is a tool's name and its own arguments: `{"action": "key", "chord": "Return"}`.
        A failure, or a wait that does not match, stops the rest; `GlassError.step` tells which.
        """
        value, frame = self._call("do", timeout, actions=steps, **{"return": observe})
        return decode(Outcome, value["outcome"], frame)

    def list_windows(self, *, timeout: float | None = None) -> list[Window]:
        """The app's windows, bottom to top. Popups are part of their window."""
        return self._get(list[Window], "list_windows", timeout)

    def select_window(
        self, window: Window | int, *, timeout: float | None = None, observe: Observe | None = None
    ) -> Outcome:
        """Raises and focuses a window, and makes it the active one."""
        return self._act("select_window", timeout, observe, id=_id(window))

    def geometry(self, *, timeout: float | None = None) -> Rect:
        """The active window's place on the display."""
        return self._act("window", timeout, None, op="geometry").window or Rect(0, 0, 0, 0)

    def move_window(
        self, x: int, y: int, *, timeout: float | None = None, observe: Observe | None = None
    ) -> Outcome:
        """Moves the active window to a position on the display."""
        return self._act("window", timeout, observe, op="move", x=x, y=y)

    def resize_window(
        self,
        width: int,
        height: int,
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
    ) -> Outcome:
        """Resizes the active window. `Outcome.window` is what its size limits made of that."""
        return self._act("window", timeout, observe, op="resize", width=width, height=height)

    def close_window(
        self, *, timeout: float | None = None, observe: Observe | None = None
    ) -> Outcome:
        """Asks the active window to close. `Outcome.window` is `None` if it did."""
        return self._act("window", timeout, observe, op="close")

    def maximize_window(
        self, *, timeout: float | None = None, observe: Observe | None = None
    ) -> Outcome:
        """Maximises the active window."""
        return self._act("window", timeout, observe, op="maximize")

    def minimize_window(
        self, *, timeout: float | None = None, observe: Observe | None = None
    ) -> Outcome:
        """Minimises the active window. It is then not listed."""
        return self._act("window", timeout, observe, op="minimize")

    def fullscreen_window(
        self, *, timeout: float | None = None, observe: Observe | None = None
    ) -> Outcome:
        """Puts the active window in full screen."""
        return self._act("window", timeout, observe, op="fullscreen")

    def restore_window(
        self, *, timeout: float | None = None, observe: Observe | None = None
    ) -> Outcome:
        """Ends the active window's being maximised, or with none shows a minimised one."""
        return self._act("window", timeout, observe, op="restore")

    def clipboard_get(self, *, timeout: float | None = None) -> str | None:
        """The text on the clipboard of the session's display, or `None` if nothing was copied."""
        text: str | None = self._call("clipboard_get", timeout).value
        return text

    def clipboard_set(
        self, text: str, *, timeout: float | None = None, observe: Observe | None = None
    ) -> Outcome:
        """Puts up to 64 MiB of text on the clipboard of the session's display."""
        return self._act("clipboard_set", timeout, observe, text=text)

    def clipboard_get_html(self, *, timeout: float | None = None) -> str | None:
        """The HTML on the clipboard, or `None` if nothing was copied."""
        html: str | None = self._call("clipboard_get", timeout, format="html").value
        return html

    def clipboard_get_image(self, *, timeout: float | None = None) -> Image | None:
        """The picture on the clipboard, or `None` if nothing was copied."""
        frame = self._call("clipboard_get", timeout, format="image").frame
        return None if frame is None else Image(frame)

    def clipboard_get_files(self, *, timeout: float | None = None) -> list[Path]:
        """The paths of the files on the clipboard, as the app knows them."""
        return list(map(Path, self._call("clipboard_get", timeout, format="files").value or ()))

    def clipboard_set_html(
        self, html: str, *, timeout: float | None = None, observe: Observe | None = None
    ) -> Outcome:
        """Puts HTML on the clipboard, for a rich editor to paste."""
        return self._act("clipboard_set", timeout, observe, text=html, format="html")

    def clipboard_set_image(
        self, path: StrPath, *, timeout: float | None = None, observe: Observe | None = None
    ) -> Outcome:
        """Puts the picture in a PNG, JPEG or WebP file on the clipboard."""
        return self._act("clipboard_set", timeout, observe, path=path)

    def clipboard_set_files(
        self,
        files: Iterable[StrPath] | StrPath,
        *,
        timeout: float | None = None,
        observe: Observe | None = None,
    ) -> Outcome:
        """Puts files on the clipboard, as a file manager does."""
        return self._act("clipboard_set", timeout, observe, files=paths(files))

    def start_trace(self, path: StrPath | None = None) -> None:
        """Records each step from now on: in a `.jsonl` file, or else in memory."""
        self._call("inspect", None, op="trace", record=True, path=path)

    def stop_trace(self, path: StrPath | None = None) -> Trace:
        """Like `trace`, and no later step is added."""
        return self._get(Trace, "inspect", None, op="trace", record=False, path=path)

    def trace(self, path: StrPath | None = None, *, step: int | None = None) -> Trace:
        """The trace so far, or all about one `step` of it.

        With a `path` it is also saved: as a page (`.html`), an animation (`.gif`) or itself
        (`.jsonl`).
        """
        return self._get(Trace, "inspect", None, op="trace", path=path, step=step)

    def start_video(self) -> None:
        """Records the active window from now on. It needs ffmpeg."""
        self._call("inspect", None, op="video", record=True)

    def save_video(self, path: StrPath) -> None:
        """Writes the video so far, as WebM. A session that keeps evidence always has one."""
        self._call("inspect", None, op="video", path=path)

    def stop_video(self, path: StrPath | None = None) -> None:
        """Records no more, and with a `path` writes the video."""
        self._call("inspect", None, op="video", record=False, path=path)

    def start_recording(self) -> None:
        """Has `export_test` leave out the steps so far."""
        self._call("inspect", None, op="export_test", record=True)

    def export_test(
        self,
        language: Language | None = None,
        *,
        name: str | None = None,
        path: StrPath | None = None,
    ) -> ExportedTest:
        """The successful steps as a test, with expectations from what each of them changed.

        With a `path` it is also written there. The default language is that file's, else pytest.
        """
        options = {"language": language, "name": name, "path": path}
        return self._get(ExportedTest, "inspect", None, op="export_test", **options)

    def lint(
        self,
        *,
        skip: Iterable[Rule] = (),
        ignore: Iterable[Locator] = (),
        timeout: float | None = None,
    ) -> LintReport:
        """Checks the active window for faults that keep people from using it.

        `skip` leaves out rules, and `ignore` elements with all that is in them.
        """
        return self._lint(None, skip, ignore, timeout)

    def ocr(self, *, region: Area | None = None, timeout: float | None = None) -> OcrText:
        """Reads the text in the active window's pixels, with Tesseract. It needs no tree."""
        return self._get(OcrText, "inspect", timeout, op="ocr", region=rect(region))

    def stack(self, *, timeout: float | None = None) -> Stack:
        """Asks a debugger where the app is, as when it is not responding."""
        return self._get(Stack, "inspect", timeout, op="stack")

    def save_evidence(self, folder: StrPath) -> list[Path]:
        """Writes `screenshot.png`, `outline.txt` and `logs.txt`, also of a frozen or ended app.

        A session with a trace adds `trace.html` and `trace.jsonl`, and one with a video
        `video.webm`.
        """
        return self._channel.save_evidence(folder)

    def _stop(self) -> None:
        if self.state != "stopped":
            self.stop()

    def _verify(self) -> None:
        """A server may no longer have the session, and to a fork it is out of reach."""
        with suppress(NoSessionError, UnsupportedError):
            self.verify()

    def _explain(self, error: BaseException | None) -> None:
        """Saves evidence for `error`, unless the call that raised it did."""
        folder = self._evidence
        errors = (error, error and error.__context__)
        reason = next((it.reason for it in errors if isinstance(it, ExpectationError)), error)
        saved = reason.evidence if isinstance(reason, GlassError) else None
        if folder and not (saved and folder in (saved, saved.parent)):
            is_taken = (folder / "logs.txt").exists()
            if not (is_taken and self.state == "stopped"):
                self.save_evidence(folder / "last" if is_taken else folder)
        self._add_video()

    def _add_video(self) -> None:
        """Adds the video to the evidence, if there is one and ffmpeg is installed."""
        if self._evidence and not any(self._evidence.glob("**/video.webm")):
            with suppress(GlassError):
                self.save_video(self._evidence / "video.webm")

    def _keep_evidence_in(self, folder: Path) -> None:
        self._evidence = folder
        self._channel.keep_evidence_in(folder)

    def _pause(self, reason: str | None) -> None:
        name = current_test().rpartition("::")[2] or self.name
        if words := self._channel.show_paused(name):
            self._print(words)
            self._call("pause", None, reason=reason)

    def _lint(
        self,
        target: str | None,
        skip: Iterable[Rule],
        ignore: Iterable[Locator],
        timeout: float | None,
    ) -> LintReport:
        ignored = [self._target(locator) for locator in ignore]
        return self._get(
            LintReport, "inspect", timeout, op="lint", target=target, skip=skip, ignore=ignored
        )

    def _find(self, selector: _native.Selector) -> Locator:
        return Locator(self, selector)

    def _target(self, locator: Locator) -> str:
        if locator.session is not self:
            raise InvalidInputError(f"{locator!r} belongs to another session")
        return locator.selector

    def _call(self, operation: str, timeout: float | None, /, **arguments: object) -> Answer:
        arguments["timeout_ms"] = millis(timeout)
        return self._handlers.around(
            lambda origin: self._channel.call(operation, {**arguments, **origin}), self.locator
        )

    def _expect(self, claim: str, arguments: Mapping[str, object]) -> None:
        self._has_soft |= bool(arguments.get("soft"))
        self._handlers.around(
            lambda origin: self._channel.expect(claim, {**arguments, **origin}), self.locator
        )

    def _get(
        self, kind: type[T], operation: str, timeout: float | None, /, **arguments: object
    ) -> T:
        return decode(kind, *self._call(operation, timeout, **arguments))

    def _act(
        self, operation: str, timeout: float | None, observe: Observe | None, /, **arguments: Any
    ) -> Outcome:
        return self._get(Outcome, operation, timeout, **arguments, **{"return": observe})

    def _screenshot(
        self, path: StrPath | None, timeout: float | None, **arguments: object
    ) -> Screenshot:
        shot = self._get(Screenshot, "screenshot", timeout, **arguments)
        if path is not None:
            shot.save(path)
        return shot


def _id(window: Window | int | None) -> int | None:
    return window.id if isinstance(window, Window) else window
