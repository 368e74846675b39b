"""Browser profiles, which are there with no session running."""

from __future__ import annotations

from ._launch import launch
from ._results import Profile
from ._web import Web
from ._wire import decode

__tracebackhide__ = True


def list_profiles() -> list[Profile]:
    """Every browser profile that `launch(profile=...)` has made, by name."""
    return decode(list[Profile], _unstarted()._ask("profiles")["profiles"])


def delete_profile(name: str) -> None:
    """Removes a profile and all that it holds. One that is in use raises `InvalidInputError`."""
    _unstarted()._ask("delete_profile", name=name)


def _unstarted() -> Web:
    return launch("about:blank", backend="browser", start=False).web
