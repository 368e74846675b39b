"""The `launch` fixture."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from ._case import Case

if TYPE_CHECKING:
    from glass_gui import Remote, Session

__tracebackhide__ = True

Command = Sequence[str | os.PathLike[str]] | str | os.PathLike[str]


def prepare(
    run: Command, options: dict[str, Any], case: Case, remote: Remote | None, scratch: Path | None
) -> Session:
    """A session of `case` that has yet to start, whose app may write in `scratch`."""
    import glass_gui
    from glass_gui._wire import paths

    options = {"baselines": case.baselines, "evidence": case.next_evidence_folder(), **options}
    readable, writable = (paths(options.get(name, ())) for name in ("readable", "writable"))
    is_read_only = any(str(it) == str(scratch) for it in readable)
    if scratch and not (remote or is_read_only or options.get("attach")):
        writable.append(scratch)
    options.update(readable=readable, writable=writable, start=False)
    session = (remote.launch if remote else glass_gui.launch)(run, **options)
    case.add(session)
    return session


class Launcher:
    """The `launch` fixture: `glass_gui.launch`, with the test's backend, baselines and evidence."""

    def __init__(
        self,
        case: Case,
        defaults: dict[str, Any],
        remote: Remote | None,
        request: pytest.FixtureRequest,
    ) -> None:
        self._case, self._defaults, self._remote, self._request = case, defaults, remote, request
        self._sessions: list[Session] = []

    def __call__(self, run: Command = (), **options: Any) -> Session:
        """Launches an app that is stopped after the test. It takes `glass_gui.launch`'s options."""
        has_scratch = "tmp_path" in self._request.fixturenames
        scratch = self._request.getfixturevalue("tmp_path") if has_scratch else None
        session = prepare(run, {**self._defaults, **options}, self._case, self._remote, scratch)
        self._sessions.append(session)
        if options.get("start", True):
            session.start()
        return session

    def _close(self) -> None:
        with ExitStack() as each:
            for session in self._sessions:
                each.callback(session._stop if self._case.was_cut_short else session.close)
