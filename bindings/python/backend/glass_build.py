"""The package's build backend: maturin, with `glass` and `glass-mcp` added.

maturin builds either a native module or programs, and this package has both.
"""

from __future__ import annotations

import argparse
import io
import json
import os
import shutil
import subprocess
import tarfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import maturin
from maturin import (
    build_editable,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_editable,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
]

Settings = Mapping[str, Any] | None

# maturin packs this folder if it exists, and an installer puts its `scripts` on the PATH.
DATA = Path("glass_gui._native.data")

# It would warn that pip is not going to use it.
os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    programs = _build_programs(maturin.get_maturin_pep517_args(config_settings))
    try:
        (DATA / "scripts").mkdir(parents=True, exist_ok=True)
        for program in programs:
            shutil.copy(program, DATA / "scripts")
        return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))
    finally:
        shutil.rmtree(DATA)


def _build_programs(maturin_arguments: list[str]) -> list[str]:
    """Builds them with the options that maturin is to give cargo, and gives their paths."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--profile", default="release")
    for name in ("--config", "--target"):
        parser.add_argument(name, action="append", default=[])
    parser.add_argument("--locked", action="store_true")
    given, _ = parser.parse_known_args(maturin_arguments)
    command = [
        *("cargo", "build", "--package=glass-cli", "--package=glass-mcp"),
        *("--message-format=json-render-diagnostics", f"--profile={given.profile}"),
        *(f"--config={setting}" for setting in given.config),
        *(f"--target={target}" for target in given.target),
        *(["--locked"] if given.locked else []),
    ]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return [path for line in output.splitlines() if (path := json.loads(line).get("executable"))]


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    """Adds the programs' crates, which maturin leaves out of the archive and of its workspace."""
    name: str = maturin.build_sdist(sdist_directory, config_settings)
    path, top = Path(sdist_directory, name), name.removesuffix(".tar.gz")
    checkout, packed = Path(__file__).resolve().parents[3], io.BytesIO(path.read_bytes())
    with tarfile.open(fileobj=packed) as old, tarfile.open(path, "w:gz") as new:
        for member in old:
            file = old.extractfile(member)
            content = file.read() if file else b""
            if member.name == f"{top}/Cargo.toml":
                content = content.replace(b"\nmembers = [", b'\nmembers = ["adapters/*", ', 1)
                member.size = len(content)
            new.addfile(member, io.BytesIO(content))
        for pattern in ("*/Cargo.toml", "*/src", "*/page"):
            for source in sorted((checkout / "adapters").glob(pattern)):
                new.add(source, f"{top}/{source.relative_to(checkout).as_posix()}")
    return name
