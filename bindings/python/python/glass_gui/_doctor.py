"""Checking the machine."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _native
from ._errors import native
from ._wire import decode


@dataclass(frozen=True)
class Check:
    """One thing that `doctor` looked at."""

    name: str
    status: Literal["ok", "warn", "fail"]
    detail: str
    remedy: str | None = None


@dataclass(frozen=True)
class Diagnosis:
    """What `doctor` found, and what each backend can do here. It is true if nothing failed."""

    healthy: bool
    checks: list[Check]
    backends: dict[str, list[str]]
    text: str = field(repr=False)
    install: str | None = None
    """The one command that installs every package that is missing."""

    def __bool__(self) -> bool:
        return self.healthy

    def __str__(self) -> str:
        return self.text


def doctor(*, deep: bool = False) -> Diagnosis:
    """Checks this machine; each gap comes with a remedy. `deep` tries every backend."""
    fields, text = native(_native.doctor, deep)
    return diagnosis({**json.loads(fields), "text": text})


def diagnosis(report: dict[str, Any]) -> Diagnosis:
    backends = {it["backend"]: it["capabilities"] for it in report["backends"]}
    return decode(Diagnosis, {**report, "backends": backends})
