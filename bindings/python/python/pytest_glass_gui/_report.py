"""One page for the whole run."""

from __future__ import annotations

import json
from pathlib import Path, PurePosixPath
from typing import Any

import pytest

from . import _evidence


class Report:
    """Gathers the results of every worker, and writes the page.

    It does so on request, if a GUI test has failed, or if an old page would pass for this one.
    """

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._results: dict[str, dict[str, Any]] = {}
        self._has_evidence = False
        self._has_gui_tests = False

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        blank = {"name": report.nodeid, "outcome": "passed", "seconds": 0, "message": ""}
        result = self._results.setdefault(report.nodeid, {**blank, "evidence": []})
        result["seconds"] += report.duration
        if report.failed:
            besides = [text for title, text in report.sections if title == "glass: besides"]
            parts = [result["message"], report.longreprtext, *besides]
            result.update(outcome="failed", message="\n\n".join(filter(None, parts)))
        elif report.skipped and result["outcome"] == "passed":
            is_expected = hasattr(report, "wasxfail")
            result.update(outcome="skipped", message="It is expected to fail." * is_expected)
        self._has_gui_tests |= hasattr(report, "glass_evidence")
        if files := getattr(report, "glass_evidence", None):
            base = PurePosixPath(_evidence.folder_name(report.nodeid))
            result["evidence"] = sorted({str((base / name).parent) for name in files})
            self._has_evidence = True

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        folder = _evidence.output(self._config)
        is_wanted = self._has_evidence or self._config.getoption("glass_report")
        is_stale = self._has_gui_tests and (folder / "index.html").exists()
        if not self._results or not (is_wanted or is_stale):
            return
        import glass_gui

        try:
            line = f"glass report: {self._write(folder)}"
        except glass_gui.GlassError as cause:
            line = f"no glass report: {cause.message}"
        if is_wanted:
            terminalreporter.write_line(line)

    def _write(self, folder: Path) -> Path:
        from glass_gui import _errors, _native

        results = json.dumps(list(self._results.values()), ensure_ascii=False)
        title, results = (
            it.encode(errors="replace").decode() for it in (self._config.rootpath.name, results)
        )
        return _errors.native(_native.write_report, folder, title, results)
