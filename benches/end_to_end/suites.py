"""Whole runs of pytest, beside the same tests in xa11y and in Playwright."""

import os
import shlex
import sys
import tempfile
from collections.abc import Iterator, Mapping

from .browser import chromium
from .client import Server
from .system import HERE, SYSTEM_PYTHON, Step, environment, form, medians, run_ms
from .table import Row
from .website import site

ROUNDS = 3


def suite(name: str, run: list[str], variables: Mapping[str, str]) -> Step:
    def once() -> float:
        with tempfile.TemporaryDirectory() as folder:
            env = {**os.environ, "BENCH_APP": shlex.join(run), **variables}
            options = ["-p", "no:cacheprovider", "--glass-output", folder]
            tests = f"{HERE}/suite/cases.py::Test{name}"
            return run_ms(sys.executable, "-B", "-m", "pytest", *options, tests, env=env)

    return once


def native(_: str) -> Iterator[Row]:
    with Server("x11") as server:
        # This session only lends xa11y its display and buses.
        server.call("start", run=form("tk"), sandbox="off")
        desktop = environment(server.pid, SYSTEM_PYTHON)
        lent = {k: v for k, v in desktop.items() if k.startswith(("DISPLAY", "XA", "DBUS", "QT"))}
        run = form("qt", 100)
        runs = [suite("Glass", run, {}), suite("SharedGlass", run, {}), suite("Xa11y", run, lent)]
        fresh, shared, theirs = medians(ROUNDS, *runs)
    yield Row("20 tests of a Qt app, launched for each", fresh, ("xa11y", theirs), faster=2)
    yield Row("The same, sharing one app", shared, ("xa11y", theirs))


def page(_: str) -> Iterator[Row]:
    with site() as address:
        variables = {"BENCH_BACKEND": "browser", "BENCH_CHROMIUM": chromium() or ""}
        run, untraced = [f"{address}/50"], {**variables, "GLASS_TEST_TRACE": "off"}
        runs = [suite(name, run, variables) for name in ["Glass", "SharedGlass", "Playwright"]]
        fresh, shared, theirs, plain = medians(ROUNDS, *runs, suite("SharedGlass", run, untraced))
    baseline = ("Playwright", theirs)
    yield Row("20 tests of a page, with a browser for each", fresh, baseline, faster=2)
    yield Row("The same, sharing one browser as Playwright does", shared, baseline, faster=2)
    yield Row("The same, and with no trace, as Playwright has none", plain, baseline, faster=2)
