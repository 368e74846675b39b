"""One test's apps, with the places of its evidence and baselines."""

from __future__ import annotations

import shutil
import sys
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from . import _baselines, _evidence

if TYPE_CHECKING:
    from glass_gui import Session

CASE: pytest.StashKey[Case] = pytest.StashKey()


def _print_past_capture(config: pytest.Config, text: str) -> None:
    capture: Any = config.pluginmanager.getplugin("capturemanager")
    with capture.global_and_fixture_disabled() if capture else nullcontext():
        print(f"\n{text}", file=sys.stderr, flush=True)


class Case:
    """What glass knows of the test that is running."""

    def __init__(self, item: pytest.Item) -> None:
        self.item = item
        self.folder = _evidence.output(item.config) / _evidence.folder_name(item.nodeid)
        self.baselines = _baselines.folder_of(item)
        self.sessions: list[Session] = []
        # It raised, which a skip and an expected failure do too.
        self.was_cut_short = False
        self._failed = False
        shutil.rmtree(self.folder, ignore_errors=True)

    @staticmethod
    def of(item: pytest.Item) -> Case:
        if CASE not in item.stash:
            item.stash[CASE] = Case(item)
        return item.stash[CASE]

    def next_evidence_folder(self) -> Path:
        return self.folder / (f"app-{len(self.sessions) + 1}" if self.sessions else "")

    def add(self, session: Session) -> None:
        self.sessions.append(session)
        session._print = partial(_print_past_capture, self.item.config)
        session._place_baseline = partial(_baselines.place, self.item)

    def verify(self) -> None:
        import glass_gui

        try:
            for session in self.sessions:
                session._verify()
        except glass_gui.ExpectationError as error:
            # pytest's own frames would only hide the report.
            raise pytest.fail.Exception(str(error), pytrace=False) from None

    def complete(self, report: pytest.TestReport, error: BaseException | None) -> None:
        """Adds the evidence to the report of one phase of the test."""
        self.was_cut_short |= error is not None
        if report.skipped and not hasattr(report, "wasxfail"):
            error = self._fail_for_soft_expectations(report)
        if report.failed:
            self._explain(report, error)
        elif report.when == "call" and self.item.config.getoption("glass_report"):
            self._keep_traces(report)
        if report.when != "teardown":
            return
        vars(report).setdefault("glass_evidence", {})
        if self._failed and self.folder.exists():
            report.user_properties.append(("glass_evidence", self.folder.name))
        elif not self.item.config.getoption("glass_report"):
            # It holds the failures that a passing test has provoked.
            shutil.rmtree(self.folder, ignore_errors=True)

    def _fail_for_soft_expectations(self, report: pytest.TestReport) -> BaseException | None:
        """A skip takes back no failure that came before it."""
        try:
            for session in self.sessions:
                if session._has_soft:
                    session._verify()
        except AssertionError as error:
            report.outcome, report.longrepr = "failed", str(error)
            return error
        return None

    def _explain(self, report: pytest.TestReport, error: BaseException | None) -> None:
        import glass_gui

        self._failed = True
        for session in self.sessions:
            try:
                session._explain(error)
                if report.when != "teardown":
                    session._verify()
            except glass_gui.ExpectationError as fault:
                report.sections.append(("glass: besides", str(fault)))
            except glass_gui.GlassError as cause:
                report.sections.append(("glass", f"no evidence: {cause.message}"))
        _evidence.attach(report, self.folder)
        if self.item.config.getoption("glass_pause_on_failure"):
            for session in self.sessions:
                with suppress(glass_gui.GlassError):
                    session._pause(f"{type(error).__name__}: {error}")

    def _keep_traces(self, report: pytest.TestReport) -> None:
        import glass_gui

        shutil.rmtree(self.folder, ignore_errors=True)
        for session in self.sessions:
            if session._evidence:
                with suppress(glass_gui.GlassError):
                    session.trace(session._evidence / "trace.html")
        _evidence.attach(report, self.folder)
