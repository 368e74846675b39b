"""How calls travel: an operation's name and JSON arguments out, JSON and a picture back."""

from __future__ import annotations

import dataclasses
import json
import math
import os
import re
import types
import typing
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from . import _native
from ._errors import InvalidInputError, native
from ._values import Area, Rect, StrPath

__tracebackhide__ = True

T = TypeVar("T")


class Answer(NamedTuple):
    value: Any
    frame: _native.Frame | None


class Channel(Protocol):
    """The way to one session. It is all that `Session`, `Locator` and `expect` know of it."""

    def start(self) -> None: ...
    def call(self, name: str, arguments: Mapping[str, object]) -> Answer: ...
    def expect(self, name: str, arguments: Mapping[str, object]) -> None: ...
    def save_evidence(self, folder: StrPath) -> list[Path]: ...
    def keep_evidence_in(self, folder: Path) -> None: ...
    def show_paused(self, name: str) -> str | None: ...
    def status(self) -> Mapping[str, Any]: ...


class LocalChannel:
    """A session in this process."""

    def __init__(self, session: _native.Session) -> None:
        self.session = session

    def start(self) -> None:
        native(self.session.start)

    def call(self, name: str, arguments: Mapping[str, object]) -> Answer:
        value, frame = native(self.session.call, name, encode(arguments))
        return Answer(json.loads(value), frame)

    def expect(self, name: str, arguments: Mapping[str, object]) -> None:
        native(self.session.expect, name, encode(arguments))

    def save_evidence(self, folder: StrPath) -> list[Path]:
        return native(self.session.save_evidence, folder)

    def keep_evidence_in(self, folder: Path) -> None:
        native(self.session.keep_evidence_in, folder)

    def show_paused(self, name: str) -> str | None:
        return native(self.session.show_paused, name)

    def status(self) -> Mapping[str, Any]:
        status: Mapping[str, Any] = json.loads(self.session.status())
        return status


def encode(arguments: Mapping[str, object]) -> str:
    """Arguments as JSON. One that is `None` is left to the library's default."""
    given = {name: value for name, value in arguments.items() if value is not None}
    try:
        text = json.dumps(given, default=_plain, allow_nan=False, ensure_ascii=False)
        text.encode()  # Refuses a lone surrogate.
        return text
    except ValueError as cause:
        raise InvalidInputError(f"an argument cannot be sent: {cause}") from None


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray):
        return list(value)
    if isinstance(value, typing.SupportsIndex):
        return value.__index__()
    raise TypeError(f"glass takes no argument of type {type(value).__name__}")


def millis(seconds: float | None, name: str = "timeout") -> int | None:
    if seconds is None:
        return None
    if not isinstance(seconds, int | float) or not 0 <= seconds < 1e12:
        raise InvalidInputError(f"{name} must be a finite number of seconds, not {seconds!r}")
    return math.ceil(round(seconds * 1000, 3))


def rect(area: Area | None) -> dict[str, int] | None:
    if area is None:
        return None
    if not isinstance(area, tuple | list) or len(area) != 4:
        raise InvalidInputError(f"a rectangle is (x, y, width, height), not {area!r}")
    return Rect(*area)._asdict()


def regex(pattern: re.Pattern[str]) -> str:
    """A compiled pattern's source, with its flags inside."""
    letters = {re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x"}
    flags = "".join(letter for flag, letter in letters.items() if pattern.flags & flag)
    return f"(?{flags}){pattern.pattern}" if flags else pattern.pattern


def decode(kind: type[T], value: Any, frame: _native.Frame | None = None) -> T:
    """JSON as the result class `kind`. Fields that the class does not know are left out."""
    result: T = _decoder(typing.cast(Any, kind))(value, frame)
    return result


_Decoder = Callable[[Any, "_native.Frame | None"], Any]


def _in_seconds(field: tuple[str, Any]) -> tuple[str, Any]:
    name, value = field
    return (name.removesuffix("_ms"), value / 1000) if name.endswith("_ms") else field


@cache
def _decoder(kind: Any) -> _Decoder:
    origin, parameters = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        present = _decoder(parameters[0])
        return lambda value, frame: None if value is None else present(value, frame)
    if origin in (list, frozenset):
        each = _decoder(parameters[0])
        return lambda value, frame: origin(each(item, frame) for item in value)
    if hasattr(kind, "_from_wire"):
        return typing.cast(_Decoder, kind._from_wire)
    if dataclasses.is_dataclass(kind) or hasattr(kind, "_fields"):
        make: Any = kind
        fields = {name: _decoder(hint) for name, hint in typing.get_type_hints(kind).items()}

        def build(value: Mapping[str, Any], frame: _native.Frame | None) -> Any:
            given = dict(map(_in_seconds, value.items()))
            return make(**{it: fields[it](given[it], frame) for it in fields if it in given})

        return build
    return lambda value, frame: value


def paths(given: Iterable[StrPath] | StrPath) -> list[object]:
    """A list of the paths, or of the one path."""
    return [given] if isinstance(given, str | os.PathLike) else list(given)
