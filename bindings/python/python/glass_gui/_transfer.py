"""This machine's files, on their way to and from a server."""

from __future__ import annotations

import base64
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from ._errors import BackendFailedError, InvalidInputError

__tracebackhide__ = True

File = Mapping[str, Any]

_HEAD_BYTES = 4096


@contextmanager
def access(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as cause:
        raise InvalidInputError(f"cannot {verb} {path}: {cause}") from None


def pack(path: Path, name: str) -> File:
    with access("read", path):
        if path.exists() and not path.is_file():
            raise OSError("it is not a regular file")
        return {"name": name, "base64": base64.b64encode(path.read_bytes()).decode()}


def pack_head(path: Path) -> list[File]:
    """The start of a file that a call is to replace, from which the server tells its kind."""
    if not path.is_file():
        return []
    with access("read", path), path.open("rb") as file:
        return [{"name": path.name, "base64": base64.b64encode(file.read(_HEAD_BYTES)).decode()}]


def unpack(files: Iterable[File], folder: Path) -> list[Path]:
    """Writes each file in `folder`, and gives the paths."""
    paths = []
    for file in files:
        parts = PurePosixPath(file["name"]).parts
        if not parts or not all(part != ".." and Path(part).name == part for part in parts):
            raise BackendFailedError("the server sent a file whose name leads out of its folder")
        paths.append(folder.joinpath(*parts))
        write(paths[-1], base64.b64decode(file["base64"]), private=file["private"])
    return paths


def make_room_for(path: Path) -> None:
    """Finds out that a file cannot be written while its content is still safe on the server."""
    with access("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if (path.exists() and not path.is_file()) or not os.access(path.parent, os.W_OK):
            raise OSError("it is no regular file in a writable folder")


def write(path: Path, content: bytes, *, private: bool = False) -> None:
    """Replaces the file in one step."""
    make_room_for(path)
    draft, mode = path.with_name(f".{uuid.uuid4().hex}.tmp"), 0o600 if private else 0o666
    with access("write", path):
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def reserve(base: Path, report: str) -> Path:
    """Puts `report` in `base`, or if a failure is there, in the first free `base/2`, `base/3`…."""
    with access("write in", base):
        for number in range(1, 1001):
            folder = base / str(number) if number > 1 else base
            folder.mkdir(parents=True, exist_ok=True)
            try:
                with (folder / "failure.txt").open("x", encoding="utf-8") as file:
                    file.write(report)
            except FileExistsError:
                continue
            return folder
        raise OSError("it holds 1,000 failures; empty it")
