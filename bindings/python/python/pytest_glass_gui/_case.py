"""One test's apps, with the places of its evidence and baselines."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import sys
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from . import _evidence

if TYPE_CHECKING:
    from glass_gui import Session

CASE: pytest.StashKey[Case] = pytest.StashKey()

# These parameters are in a baseline's name already.
_VARIANTS = {"glass_backend", "glass_looks"}


def is_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true", "yes", "on")


def temporary_root(config: pytest.Config) -> Path:
    """The folder that holds each `tmp_path` of this process."""
    factory: pytest.TempPathFactory = vars(config)["_tmp_path_factory"]
    return factory.getbasetemp()


def _print_past_capture(config: pytest.Config, text: str) -> None:
    capture: Any = config.pluginmanager.getplugin("capturemanager")
    with capture.global_and_fixture_disabled() if capture else nullcontext():
        print(f"\n{text}", file=sys.stderr, flush=True)


class Case:
    """What glass knows of the test that is running."""

    def __init__(self, item: pytest.Item) -> None:
        self.item = item
        self.folder = _evidence.output(item.config) / _evidence.folder_name(item.nodeid)
        self.baselines = item.path.with_name("snapshots") / item.path.stem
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
        session._place_baseline = partial(_place_baseline, self.item)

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


def _place_baseline(item: pytest.Item, usual: Path, file: str, is_negated: bool) -> Path:
    """The test's own folder inside the `usual` one if cases would overwrite each other's file."""
    name, is_parametrized = _name_of_case(item)
    own = usual / name
    if os.path.exists(own / file):
        return own
    if is_negated:
        return usual
    is_written = is_on("GLASS_UPDATE_SNAPSHOTS") or not os.path.exists(usual / file)
    if is_written and is_parametrized:
        return own
    return (
        usual if _writer(item, usual / file, name if is_written else None) in (None, name) else own
    )


def _name_of_case(item: pytest.Item) -> tuple[str, bool]:
    """A folder's name that is the same on each backend, and whether the test has parameters."""
    name = item.nodeid.partition("::")[2]
    parameters: dict[str, object] = getattr(getattr(item, "callspec", None), "params", {})
    base, _, ids = name.removesuffix("]").partition("[")
    is_parametrized = bool(parameters.keys() - _VARIANTS)
    for variant in (parameters[it] for it in sorted(_VARIANTS & parameters.keys())):
        word = name_of_looks(variant) if isinstance(variant, dict) else str(variant)
        ids = f"-{ids}-".replace(f"-{word}-", "-", 1)[1:-1]
    name = f"{base}-{ids}" if is_parametrized else base
    # Names that differ only in what a file system drops or ignores stay apart.
    is_plain = re.fullmatch(r"[a-z0-9_-]{1,100}", name)
    return name if is_plain else _evidence.folder_name(name), is_parametrized


def name_of_looks(looks: dict[str, Any]) -> str:
    return "-".join(f"{it:g}x" if isinstance(it, int | float) else str(it) for it in looks.values())


def _writer(item: pytest.Item, file: Path, candidate: str | None) -> str | None:
    """The test that writes `file` in this run, on any worker. The first `candidate` becomes it."""
    root = temporary_root(item.config)
    root = root.parent if hasattr(item.config, "workerinput") else root
    claim = root / f"glass-baseline-{hashlib.sha256(os.fsencode(file)).hexdigest()}"
    if candidate is not None:
        with suppress(FileExistsError), claim.open("x", encoding="utf-8") as opened:
            opened.write(candidate)
    return claim.read_text(encoding="utf-8") if claim.exists() else None
