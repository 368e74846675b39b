"""The pytest plugin of glass. It loads `glass_gui` only for a test that uses `launch`."""

from __future__ import annotations

import os
import shutil
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from . import _evidence

if TYPE_CHECKING:
    from collections.abc import Sequence

    from glass_gui import Remote, Session

__all__ = ["Launcher"]

_LAUNCHER: pytest.StashKey[Launcher] = pytest.StashKey()
_LOOKS = {"theme": "dark", "locale": "de-DE", "scale": "2"}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("glass", "GUI tests with glass")
    group.addoption(
        "--glass-backend",
        action="append",
        default=[],
        metavar="NAME",
        help="run GUI tests on this backend; repeat it to run them on each",
    )
    for name, example in _LOOKS.items():
        group.addoption(
            f"--glass-{name}",
            action="append",
            default=[],
            type=float if name == "scale" else str,
            metavar=name.upper(),
            help=f"run GUI tests with this {name}, such as {example}; repeat it for each",
        )
    group.addoption(
        "--glass-update-snapshots",
        action="store_true",
        help="write stored screenshots and outlines in place of comparing them",
    )
    group.addoption(
        "--glass-headed",
        action="store_true",
        help="show apps on your own X display, where they take your pointer and keyboard",
    )
    group.addoption(
        "--glass-remote",
        metavar="URL",
        help="launch apps on the machine that runs `glass serve` there; its token is GLASS_TOKEN",
    )
    group.addoption(
        "--glass-output",
        default="glass-results",
        metavar="FOLDER",
        help="where evidence of failed tests goes, from the rootdir (default: %(default)s)",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "glass_looks(theme=[], locale=[], scale=[]): run a GUI test in each combination"
    )
    # Through the environment, so that sessions from `glass_gui.launch` follow the options too.
    environment = pytest.MonkeyPatch()
    config.add_cleanup(environment.undo)
    if config.getoption("glass_update_snapshots"):
        environment.setenv("GLASS_UPDATE_SNAPSHOTS", "1")
    if config.getoption("glass_headed"):
        environment.setenv("GLASS_DISPLAY", _own_display(config))
    config.pluginmanager.register(_evidence.Receiver(_output(config)), "glass-evidence")


def _own_display(config: pytest.Config) -> str:
    display = os.environ.get("GLASS_DISPLAY") or os.environ.get("DISPLAY")
    backends = config.getoption("glass_backend") or [os.environ.get("GLASS_BACKEND") or "x11"]
    if config.getoption("glass_remote"):
        raise pytest.UsageError("--glass-headed shows apps of this machine, not of --glass-remote")
    if not display:
        raise pytest.UsageError(
            "--glass-headed needs an X display, and DISPLAY is not set; "
            "run pytest on a desktop, or leave the option out"
        )
    if {name.lower() for name in backends} != {"x11"}:
        raise pytest.UsageError("--glass-headed is for the x11 backend only")
    if getattr(config.option, "numprocesses", 0) not in (None, 0, 1):
        raise pytest.UsageError("with --glass-headed tests share one pointer; leave out -n")
    return display


def _output(config: pytest.Config) -> Path:
    return config.rootpath / str(config.getoption("glass_output"))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    backends = metafunc.config.getoption("glass_backend")
    if backends and "glass_backend" in metafunc.fixturenames:
        unique = list(dict.fromkeys(backends))
        metafunc.parametrize("glass_backend", unique, indirect=True, scope="session")
    if "glass_looks" in metafunc.fixturenames and (combinations := _looks(metafunc)):
        metafunc.parametrize("glass_looks", combinations, indirect=True, ids=_name_of)


def _looks(metafunc: pytest.Metafunc) -> list[dict[str, Any]]:
    """Each combination that a test is to run in. Its nearest marker wins over the options."""
    chosen = {name: metafunc.config.getoption(f"glass_{name}") for name in _LOOKS}
    for marker in reversed(list(metafunc.definition.iter_markers("glass_looks"))):
        if marker.args or marker.kwargs.keys() - _LOOKS.keys():
            pytest.fail("glass_looks takes the keywords theme, locale and scale", pytrace=False)
        for name, given in marker.kwargs.items():
            chosen[name] = [given] if isinstance(given, str | int | float | None) else list(given)
    chosen = {name: list(dict.fromkeys(values)) for name, values in chosen.items() if values}
    return [dict(zip(chosen, each, strict=True)) for each in product(*chosen.values()) if each]


def _name_of(looks: dict[str, Any]) -> str:
    return "-".join(f"{it:g}x" if isinstance(it, int | float) else str(it) for it in looks.values())


@pytest.fixture
def glass_looks(request: pytest.FixtureRequest) -> dict[str, Any]:
    """The `theme`, `locale` and `scale` that this run of the test is for, of those that are set."""
    return dict(getattr(request, "param", {}))


@pytest.fixture(scope="session")
def glass_backend(request: pytest.FixtureRequest) -> str | None:
    """The `--glass-backend` that this run of the test is for, or `None` without the option."""
    return getattr(request, "param", None)


@pytest.fixture(scope="session")
def glass_remote(pytestconfig: pytest.Config) -> Remote | None:
    """The machine of `--glass-remote`, on which `launch` runs apps, or `None` for this one."""
    import glass_gui

    url = pytestconfig.getoption("glass_remote")
    return glass_gui.connect(url) if url else None


class Launcher:
    """The `launch` fixture: `glass_gui.launch`, with the test's backend, baselines and evidence."""

    def __init__(
        self, item: pytest.Item, backend: str | None, looks: dict[str, Any], remote: Remote | None
    ) -> None:
        self._remote = remote
        self._folder = _output(item.config) / _evidence.folder_name(item.nodeid)
        self._baselines = item.path.with_name("snapshots") / item.path.stem
        self._backend = backend
        self._looks = looks
        self._sessions: list[Session] = []
        self._failed = False
        # It raised, which a skip and an expected failure do too.
        self._was_cut_short = False
        shutil.rmtree(self._folder, ignore_errors=True)

    def __call__(
        self, run: Sequence[str | os.PathLike[str]] | str | os.PathLike[str] = (), **options: Any
    ) -> Session:
        """Launches an app that is stopped after the test. It takes `glass_gui.launch`'s options."""
        __tracebackhide__ = True
        import glass_gui

        number = len(self._sessions) + 1
        options = {**self._looks, **options}
        options.setdefault("backend", self._backend)
        options.setdefault("baselines", self._baselines)
        options.setdefault("evidence", self._folder / (f"app-{number}" if number > 1 else ""))
        start = options.pop("start", True)
        launch = self._remote.launch if self._remote else glass_gui.launch
        session = launch(run, start=False, **options)
        self._sessions.append(session)
        if start:
            session.start()
        return session

    def _attach(self, report: pytest.TestReport, error: BaseException | None) -> None:
        import glass_gui

        self._failed = True
        for session in self._sessions:
            try:
                session._explain(error)
            except glass_gui.GlassError as cause:
                report.sections.append(("glass", f"no evidence: {cause.message}"))
        _evidence.attach(report, self._folder)

    def _close(self) -> None:
        __tracebackhide__ = True
        with ExitStack() as each:
            for session in self._sessions:
                each.callback(session._stop if self._was_cut_short else session.close)

    def _tidy(self) -> None:
        """Removes what the failures that a passing test provoked have saved."""
        if not self._failed:
            shutil.rmtree(self._folder, ignore_errors=True)


@pytest.fixture
def launch(
    request: pytest.FixtureRequest,
    glass_backend: str | None,
    glass_looks: dict[str, Any],
    glass_remote: Remote | None,
) -> Iterator[Launcher]:
    """Launches GUI apps, stops them after the test, and keeps evidence if it fails."""
    launcher = Launcher(request.node, glass_backend, glass_looks, glass_remote)
    request.node.stash[_LAUNCHER] = launcher
    yield launcher
    __tracebackhide__ = True
    launcher._close()


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """Runs only after a test that has passed so far. Its fixtures may still need the apps."""
    launcher = item.stash.get(_LAUNCHER, None)
    if launcher is None:
        return
    import glass_gui

    try:
        for session in launcher._sessions:
            session._verify()
    except glass_gui.ExpectationError as error:
        # No line of the test made this call, and pytest's own frames would only hide the report.
        error.reason.location = None
        raise pytest.fail.Exception(str(error), pytrace=False) from None


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, None]:
    report: pytest.TestReport = (yield).get_result()
    launcher = item.stash.get(_LAUNCHER, None)
    if launcher is None:
        return
    launcher._was_cut_short |= call.excinfo is not None
    if report.failed:
        launcher._attach(report, call.excinfo.value if call.excinfo else None)
    if call.when == "teardown":
        launcher._tidy()
        del item.stash[_LAUNCHER]
        if launcher._failed and launcher._folder.exists():
            report.user_properties.append(("glass_evidence", launcher._folder.name))
