"""Evidence inside a test's report, so that it gets from a remote worker to the controller."""

from __future__ import annotations

import base64
import hashlib
import re
import shutil
from pathlib import Path, PurePosixPath

import pytest

# At most this many lines of each of these are printed with the failure.
_SHOWN = {"outline.txt": 60, "logs.txt": 20}


def output(config: pytest.Config) -> Path:
    return config.rootpath / str(config.getoption("glass_output"))


def folder_name(node_id: str) -> str:
    """A file name that is readable, and this test's alone."""
    words = re.sub(r"[^A-Za-z0-9_]+", "-", node_id.replace(".py::", "-")).strip("-")
    digest = hashlib.sha256(node_id.encode(errors="backslashreplace")).hexdigest()
    return f"{words[-100:]}-{digest[:8]}"


def attach(report: pytest.TestReport, folder: Path) -> None:
    """Sets `report.glass_evidence` to each file's base64, by its path from `folder`."""
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not path.is_symlink()
    }
    for name, content in files.items():
        limit = _SHOWN.get(PurePosixPath(name).name)
        lines = content.decode(errors="replace").splitlines() if limit else []
        if limit and lines:
            shown = [line[:300] for line in lines[-limit:]]
            note = [f"… {len(lines) - limit} earlier lines"] if len(lines) > limit else []
            report.sections.append((f"glass {name}", "\n".join(note + shown)))
    encoded = {name: base64.b64encode(content).decode() for name, content in files.items()}
    vars(report)["glass_evidence"] = encoded


class Receiver:
    """Writes the evidence that arrives in reports, and says where it is."""

    def __init__(self, output: Path) -> None:
        self._output = output

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        encoded: dict[str, str] | None = getattr(report, "glass_evidence", None)
        if not encoded:
            return
        folder = self._output / folder_name(report.nodeid)
        try:
            _write(folder, {name: base64.b64decode(text) for name, text in encoded.items()})
            listing = "\n".join(str(folder / name) for name in encoded)
        except OSError as cause:
            listing = f"cannot write the evidence: {cause}; choose another --glass-output"
        # A worker has listed its own paths, which may be on another machine.
        others = [section for section in report.sections if section[0] != "glass evidence"]
        report.sections = [*others, ("glass evidence", listing)]


def _write(folder: Path, files: dict[str, bytes]) -> None:
    paths = {folder / name: content for name, content in files.items()}
    if any(".." in path.parts[len(folder.parts) :] or folder not in path.parents for path in paths):
        raise OSError("a file's name leads out of its folder")
    if all(path.is_file() and path.read_bytes() == content for path, content in paths.items()):
        return
    shutil.rmtree(folder, ignore_errors=True)
    for path, content in paths.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
