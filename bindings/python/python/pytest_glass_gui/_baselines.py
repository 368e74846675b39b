"""Where a test keeps its baselines, so that no case overwrites another's."""

from __future__ import annotations

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from . import _evidence

# These parameters are in a baseline's name already.
_VARIANTS = {"glass_backend", "glass_looks"}


def temporary_root(config: pytest.Config) -> Path:
    """The folder that holds each `tmp_path` of this process."""
    factory: pytest.TempPathFactory = vars(config)["_tmp_path_factory"]
    return factory.getbasetemp()


def is_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true", "yes", "on")


def folder_of(item: pytest.Item) -> Path:
    return item.path.with_name("snapshots") / item.path.stem


def place(item: pytest.Item, usual: Path, file: str, is_negated: bool) -> Path:
    """The test's own folder inside the `usual` one if cases would overwrite each other's file."""
    name, is_parametrized = _name_of_case(item)
    own = usual / name
    if os.path.exists(own / file):
        return own
    if is_negated:
        return usual
    is_written = is_on("GLASS_UPDATE_SNAPSHOTS") or not os.path.exists(usual / file)
    # A folder that the test has named may be its own already.
    if is_written and is_parametrized and usual == folder_of(item):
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
