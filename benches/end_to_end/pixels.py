"""Capturing, comparing and encoding."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from .client import Server
from .system import BINARIES, FACTORY, NODE_MODULES, Stopwatch, environment, medians, run_ms
from .table import Row

STOPWATCH = BINARIES / "stopwatch"
# Long enough for the spinners to move, so that glass has no current frame at hand.
FRAME_S = 0.037


@contextmanager
def filled_display(backend: str, width: int = 1920, height: int = 1080) -> Iterator[Server]:
    with Server(backend) as server:
        server.call("start", run=[FACTORY], size=f"{width}x{height}")
        server.call("window", op="resize", width=width, height=height)
        yield server


def screenshot_ms(server: Server, **arguments: int) -> float:
    time.sleep(FRAME_S)
    return server.call("screenshot", None, **arguments).ms


def capture(backend: str) -> Iterator[Row]:
    env = {**os.environ, "GLASS_BACKEND": backend}
    with Stopwatch(STOPWATCH, "session", FACTORY, env=env) as glass:
        glass.time("fill")
        time.sleep(1)
        if backend == "x11":
            with Stopwatch(STOPWATCH, "display", env=environment(glass.pid, FACTORY)) as raw:

                def after_drawing(contender: Stopwatch) -> float:
                    raw.time("draw")
                    return contender.time("capture")

                steps = partial(after_drawing, glass), partial(after_drawing, raw)
                ours, theirs = medians(200, *steps)
            yield Row("Capture a frame", ours, ("`ShmGetImage`", theirs), within=1.5)
        else:
            sway = {**environment(glass.pid, "sway"), "WAYLAND_DISPLAY": "wayland-1"}
            ours, png, ppm = medians(
                15,
                lambda: glass.time("capture"),
                lambda: run_ms("grim", "-", env=sway),
                lambda: run_ms("grim", "-t", "ppm", "-", env=sway),
            )
            yield Row("Capture a frame", ours, ("`grim`", png), faster=10)
            yield Row("Capture a frame", ours, ("`grim -t ppm`", ppm))


@contextmanager
def two_files() -> Iterator[tuple[Path, Path]]:
    """The app before and after a key press."""
    with tempfile.TemporaryDirectory() as folder:
        before, after = Path(folder, "before.png"), Path(folder, "after.png")
        with filled_display("x11") as server:
            server.call("screenshot", path=str(before))
            server.call("type", text="changed")
            server.call("screenshot", path=str(after))
        yield before, after


def diff(_: str) -> Iterator[Row]:
    cases = [
        ("same", "the same", 2),
        ("block", "2% changed in a block", 5),
        ("scattered", "2% changed all over", 5),
        ("faint", "2% faintly changed all over", 5),
    ]
    with two_files() as (file, _other), Stopwatch(STOPWATCH, "diff", file) as watch:
        for step, name, goal in cases:
            ours, theirs = medians(200, partial(watch.time, step), partial(watch.time, "memcmp"))
            yield Row(f"Diff two frames, {name}", ours, ("`memcmp`", theirs), within=goal)


def files(_: str) -> Iterator[Row]:
    [native] = NODE_MODULES.glob("@odiff/*/odiff")
    with two_files() as pair:
        ours, command, binary = medians(
            15,
            lambda: run_ms(BINARIES / "glass", "diff", *pair, status=1),
            lambda: run_ms(NODE_MODULES / ".bin/odiff", *pair, status=22),
            lambda: run_ms(native, *pair, status=22),
        )
    yield Row("Compare two PNG files", ours, ("`odiff`", command), faster=3)
    yield Row("Compare two PNG files", ours, ("its binary, without Node", binary), faster=3)


def screenshot(backend: str) -> Iterator[Row]:
    with filled_display("x11") as x11:
        env = environment(x11.pid, FACTORY)

        def race(server: Server) -> list[float]:
            return medians(
                15,
                lambda: screenshot_ms(server, max_size=1920),
                lambda: screenshot_ms(server),
                lambda: run_ms("import", "-silent", "-window", "root", "png:-", env=env),
            )

        if backend == "x11":
            whole, shrunk, theirs = race(x11)
        else:
            with filled_display(backend) as server:
                whole, shrunk, theirs = race(server)
    yield Row("Screenshot as PNG over MCP", whole, ("`import`", theirs), faster=50)
    yield Row("The same, shrunk to 1,568 px", shrunk)
