"""Outlines."""

import os
import sys
import time
from collections.abc import Iterator
from functools import partial

from .client import Server
from .pixels import STOPWATCH
from .system import (
    FACTORY,
    HERE,
    SYSTEM_PYTHON,
    Stopwatch,
    environment,
    fixture,
    medians,
)
from .table import Row

LIBRARIES = {"pyatspi": SYSTEM_PYTHON, "xa11y": sys.executable}
# The app goes on working for a moment after its first paint.
START_UP_S = 1


def walker(library: str, env: dict[str, str]) -> Stopwatch:
    return Stopwatch(LIBRARIES[library], "-B", HERE / "walk.py", library, env=env)


def first(backend: str) -> Iterator[Row]:
    """Each reading gets a new app, since toolkits make their accessible objects on first use."""
    env = {**os.environ, "GLASS_BACKEND": backend, "GLASS_SANDBOX": "off"}

    def cold(library: str | None) -> float:
        with Stopwatch(STOPWATCH, "session", FACTORY, env=env) as glass:
            time.sleep(START_UP_S)
            if library is None:
                return glass.time("outline")
            with walker(library, environment(glass.pid, FACTORY)) as baseline:
                return baseline.time("walk")

    ours, pyatspi, xa11y = medians(
        3, lambda: cold(None), lambda: cold("pyatspi"), lambda: cold("xa11y")
    )
    yield Row("First outline", ours, ("pyatspi", pyatspi), faster=3)
    yield Row("First outline", ours, ("xa11y", xa11y), faster=3)


def race(backend: str, step: str, run: list[str], rounds: list[int], goal: int) -> Iterator[Row]:
    """`rounds` has a number for each library."""
    with Server(backend) as server:
        server.call("start", run=run, sandbox="off")
        server.call("wait_stable", timeout_ms=START_UP_S * 1000, include_image=False)
        server.call("a11y_snapshot")
        env = environment(server.pid, run[0])

        def outline() -> float:
            # The app is done with the last walk, and its spinners have moved.
            time.sleep(0.1)
            return server.call("a11y_snapshot").ms

        for library, count in zip(LIBRARIES, rounds, strict=True):
            with walker(library, env) as baseline:
                ours, theirs = medians(count, outline, partial(baseline.time, "walk"))
            yield Row(step, ours, (library, theirs), faster=goal)


def following(backend: str) -> Iterator[Row]:
    yield from race(backend, "Next outline", [FACTORY], rounds=[15, 5], goal=20)


def still(backend: str) -> Iterator[Row]:
    yield from race(
        backend, "Next outline, 3,000 still nodes", fixture("1000"), rounds=[3, 1], goal=50
    )
