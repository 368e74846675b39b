"""The channel to a session of `glass serve`."""

from __future__ import annotations

import base64
import json
import os
import weakref
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from . import _native, _transfer
from ._errors import (
    DeniedError,
    ExpectationError,
    GlassError,
    InvalidInputError,
    NoSessionError,
    UnsupportedError,
    from_report,
    native,
)
from ._http import Server
from ._values import StrPath
from ._wire import Answer, encode

__tracebackhide__ = True

NO_TRACE_FILE = (
    "a remote session cannot write a trace to this machine as it goes; "
    "call start_trace() with no path, and later stop_trace(path)"
)
_BASELINES = {"to_match_screenshot": "png", "to_match_outline_file": "outline"}
_LANGUAGES = {
    **{".py": "pytest", ".rs": "rust", ".yaml": "flow", ".yml": "flow"},
    **{".ts": "typescript", ".mts": "typescript", ".sh": "curl"},
}
_ABOUT_THE_APP = ("timeout", "not_found", "ambiguous", "stale", "app_exited")
_SWITCH = {
    **dict.fromkeys(("1", "true", "yes", "on"), True),
    **dict.fromkeys(("", "0", "false", "no", "off"), False),
}


class RemoteChannel:
    """A session on a server. The files that its calls name are this machine's.

    With the arguments of a `launch` it owns the session, which ends when the channel is freed.
    """

    def __init__(
        self,
        server: Server,
        name: str,
        launch: Mapping[str, object] | None = None,
        evidence: Path | None = None,
    ) -> None:
        self._server, self._name, self._evidence = server, name, evidence
        self._path = f"/sessions/{quote(name, safe='', errors='replace')}"
        self._launch = encode({**launch, "session": name}) if launch else None
        self._backend = (launch and launch.get("backend")) or "unknown"
        self._is_asked_for = launch is None
        self._exports = {b""}
        self._let_go: Callable[[], object] | None = None

    def start(self) -> None:
        if self._launch is None or self.status()["state"] != "stopped":
            raise InvalidInputError("the session has been started; restart starts it anew")
        self._release()
        traces = self._evidence and os.environ.get("GLASS_TEST_TRACE") != "off"
        self._is_asked_for = True
        try:
            self._server.request(
                "POST", f"/sessions?trace={json.dumps(bool(traces))}", self._launch
            )
        except (InvalidInputError, DeniedError):
            self._is_asked_for = False
            raise
        try:
            self._hold()
        except BaseException:
            # Nothing else would end it.
            with suppress(GlassError):
                self._ask("DELETE", "")
            raise

    def call(self, name: str, arguments: Mapping[str, object]) -> Answer:
        sent, op = dict(arguments), arguments.get("op")
        given: Any = sent.pop("path", None)
        path = None if given is None else Path(given).absolute()
        if path and op == "export_test":
            return self._export_test(sent, path)
        if path and op == "trace" and sent.get("record"):
            raise UnsupportedError(NO_TRACE_FILE)
        if path:
            is_read = op == "import" or name == "clipboard_set"
            if not is_read:
                _transfer.make_room_for(path)
            files = [_transfer.pack(path, path.name)] if is_read else _transfer.pack_head(path)
            sent.update(path=path.name, transfer={"folder": path.parent, "files": files})
        elif sent.get("files") is not None:
            sent.update(_uploads(sent["files"]))

        value = self._post(name, sent, path and path.parent)
        if name == "stop":
            self._release()
        elif name == "restart":
            self._hold()
        image = value.pop("image", None) if isinstance(value, dict) else None
        return Answer(
            value, image and native(_native.Frame.decode, base64.b64decode(image["base64"]))
        )

    def expect(self, name: str, arguments: Mapping[str, object]) -> None:
        sent, folder = {**arguments, "expect": name}, None
        if extension := _BASELINES.get(name):
            folder = Path(str(arguments["folder"])).absolute()
            stem = str(arguments["name"]).removesuffix(f".{extension}")
            file = f"{stem}.{self._ask('GET', '')['variant']}.{extension}"
            # The server is the judge of names, and gets no file for one that is a path.
            is_there = Path(file).name == file and os.path.exists(folder / file)
            files = [_transfer.pack(folder / file, file)] if is_there else []
            sent.update(folder=".", transfer={"folder": folder, "files": files}, **_switches())
        self._post("expect", sent, folder)

    def save_evidence(self, folder: StrPath) -> list[Path]:
        files, picture = self._ask("GET", "/evidence"), Path(folder, "screenshot.png")
        # An older one would pass for this moment's.
        with _transfer.access("write", picture):
            picture.unlink(missing_ok=True)
        return _transfer.unpack(files, Path(folder))

    def keep_evidence_in(self, folder: Path) -> None:
        self._evidence = folder

    def show_paused(self, name: str) -> str | None:
        if _switches()["ci"] or self.status()["state"] == "stopped":
            return None
        url = self._server.url
        return f"glass: paused. Open {url}/, or run `glass show {url}`, and press Resume."

    def status(self) -> Mapping[str, Any]:
        with suppress(NoSessionError):
            status: Mapping[str, Any] = self._ask("GET", "")
            return status
        return {"name": self._name, "backend": self._backend, "state": "stopped", "exit": None}

    def check_exists(self) -> None:
        self._ask("GET", "")

    def _hold(self) -> None:
        if self._launch and not self._let_go:
            self._let_go = weakref.finalize(self, self._server.hold(f"{self._path}/hold"))

    def _release(self) -> None:
        let_go, self._let_go = self._let_go, None
        if let_go:
            let_go()

    def _own(self, route: str) -> str:
        """Until it is started, a session of this name is somebody else's."""
        if not self._is_asked_for:
            raise NoSessionError("the session has not been started; call start first")
        return self._path + route

    def _ask(self, method: str, route: str) -> Any:
        return self._server.request(method, self._own(route))

    def _post(self, operation: str, arguments: Mapping[str, object], folder: Path | None) -> Any:
        """The result, once the files that came with it are in `folder`."""
        envelope = self._server.exchange("POST", self._own(f"/{operation}"), encode(arguments))
        files = envelope.get("files", []) if folder else []
        # What lies in a folder of its own explains a failure.
        pictures = [file for file in files if "/" in file["name"] and self._evidence]
        if folder:
            _transfer.unpack([file for file in files if file not in pictures], folder)
        if envelope["success"]:
            return envelope["data"]
        error = from_report(envelope["data"])
        reason = error.reason if isinstance(error, ExpectationError) else error
        if reason._handler is not None:
            raise error
        acts = bool(arguments.get("target") or arguments.get("required") or reason.delivered)
        by_app = reason.code in _ABOUT_THE_APP or reason.delivered in ("partial", "all")
        if self._evidence and (error is not reason or (acts and by_app)):
            self._explain(reason, self._evidence, pictures)
        raise error

    def _explain(self, error: GlassError, base: Path, pictures: list[_transfer.File]) -> None:
        error.evidence = None
        try:
            folder = _transfer.reserve(base, f"{error}\n")
            flat = ({**file, "name": PurePosixPath(file["name"]).name} for file in pictures)
            _transfer.unpack(flat, folder)
            self.save_evidence(folder)
            error.evidence = folder
        except GlassError as cause:
            error.app_text.append(f"no evidence: {cause.message}")

    def _export_test(self, arguments: dict[str, object], path: Path) -> Answer:
        """The test is one to run in the app's folder: there is no way to that from `path`."""
        arguments["language"] = arguments["language"] or _LANGUAGES.get(path.suffix.lower())
        arguments["name"] = arguments["name"] or path.stem
        test = self._post("inspect", arguments, None)
        source = test["source"].encode()
        self._exports.add(source)
        with _transfer.access("write", path):
            if path.is_file() and path.read_bytes() not in self._exports:
                raise OSError("it holds something else; remove it, or give another path")
        _transfer.write(path, source)
        return Answer(test, None)


def _uploads(given: Any) -> dict[str, object]:
    """Files from several folders each get one of their own, since two may have one name."""
    paths = [Path(path).absolute() for path in given]
    folders = {path.parent for path in paths}
    folder = folders.pop() if len(folders) == 1 else ""
    names = [path.name if folder else f"{index}/{path.name}" for index, path in enumerate(paths)]
    files = list(map(_transfer.pack, paths, names))
    return {"files": names, "transfer": {"folder": folder, "files": files}}


def _switches() -> dict[str, bool]:
    """Whether baselines are written is for the test's environment to say, not the server's."""
    update, ci = (os.environ.get(name, "").lower() for name in ("GLASS_UPDATE_SNAPSHOTS", "CI"))
    if update not in _SWITCH:
        raise InvalidInputError(f"GLASS_UPDATE_SNAPSHOTS is {json.dumps(update)}; use 1 or 0")
    return {"update": _SWITCH[update], "ci": _SWITCH.get(ci, True)}
