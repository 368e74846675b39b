"""Apps that several tests share."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pytest

from ._baselines import temporary_root
from ._case import Case
from ._launcher import Command, prepare

if TYPE_CHECKING:
    from glass_gui import Remote, Session

__tracebackhide__ = True

SHARING: pytest.StashKey[Sharing] = pytest.StashKey()


@dataclass
class _SharedApp:
    session: Session
    # The fixture that has launched it.
    fixture: str
    has_own_baselines: bool


class Sharing:
    """Hands each shared app to the tests that use its fixture."""

    def __init__(self) -> None:
        self.apps: list[_SharedApp] = []
        # The fixtures that are being set up, innermost last, and the test that they are for.
        self.requests: list[pytest.FixtureRequest] = []
        self.item: pytest.Item | None = None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, request: pytest.FixtureRequest) -> Generator[None, Any, None]:
        self.requests.append(request)
        yield
        self.requests.pop()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self.item = item
        for app in self.apps:
            if app.fixture in getattr(item, "fixturenames", ()):
                self._hand_over(app, Case.of(item))

    def _hand_over(self, app: _SharedApp, case: Case) -> None:
        session = app.session
        # A test that was skipped, or expected to fail, may have left faults.
        with suppress(AssertionError):
            session._verify()
        session._keep_evidence_in(case.next_evidence_folder())
        if not app.has_own_baselines:
            session._baselines = case.baselines
        case.add(session)
        if session.state != "running":
            session.restart()


class SharedLauncher:
    """The `launch_shared` fixture."""

    def __init__(self, sharing: Sharing, defaults: dict[str, Any], remote: Remote | None) -> None:
        self._sharing, self._defaults, self._remote = sharing, defaults, remote

    def __call__(self, run: Command = (), **options: Any) -> Session:
        """Launches an app that lasts as long as the fixture that calls this.

        Each test that uses the fixture has its own evidence, and fails for the app's faults in it.
        An app that has ended is launched again before the next.
        """
        sharing = self._sharing
        if not sharing.requests or sharing.item is None:
            pytest.fail("launch_shared is for a fixture; in a test, use launch", pytrace=False)
        request, case = sharing.requests[-1], Case.of(sharing.item)
        scratch = temporary_root(request.config)
        session = prepare(run, {**self._defaults, **options}, case, self._remote, scratch)
        app = _SharedApp(session, str(request.fixturename), "baselines" in options)
        sharing.apps.append(app)
        request.addfinalizer(session.close)
        request.addfinalizer(lambda: sharing.apps.remove(app))
        if options.get("start", True):
            session.start()
        return session
