"""Checking the machine."""

from __future__ import annotations

import json
from typing import Any

from . import _native
from ._errors import native
from ._results import Diagnosis
from ._wire import decode


def doctor(*, deep: bool = False) -> Diagnosis:
    """Checks this machine; each gap comes with a remedy. `deep` tries every backend."""
    fields, text = native(_native.doctor, deep)
    return diagnosis({**json.loads(fields), "text": text})


def diagnosis(report: dict[str, Any]) -> Diagnosis:
    backends = {it["backend"]: it["capabilities"] for it in report["backends"]}
    return decode(Diagnosis, {**report, "backends": backends})
