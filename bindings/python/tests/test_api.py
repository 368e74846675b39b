"""The public names and signatures are those in api.txt. GLASS_UPDATE_SNAPSHOTS=1 writes it."""

import ast
import dataclasses
import inspect
import os
import re
from pathlib import Path
from unittest.mock import Mock

import glass_gui
import pytest_glass_gui

STORED = Path(__file__).with_name("api.txt")
UPDATES = os.environ.get("GLASS_UPDATE_SNAPSHOTS") == "1"
PROTOCOLS = ["bool", "call", "contains", "enter", "exit", "iter", "len", "str"]


def function(name, value, indent=""):
    """One line, or one for each parameter, so that a diff shows which has changed."""
    signature = inspect.signature(value)
    parts = []
    for it in signature.parameters.values():
        if it.kind is it.KEYWORD_ONLY and "*" not in parts:
            parts.append("*")
        hint = "" if it.annotation is it.empty else f": {it.annotation}"
        default = "" if it.default is it.empty else f" = {it.default!r}"
        parts.append(f"{it.replace(annotation=it.empty, default=it.empty)}{hint}{default}")
    listed = ", ".join(parts)
    if len(listed) > 160:
        listed = "".join(f"\n{indent}    {part}," for part in parts) + f"\n{indent}"
    return f"{indent}def {name}({listed}) -> {signature.return_annotation}"


def members(kind):
    ours = [it for it in reversed(kind.__mro__) if "glass_gui" in it.__module__]
    is_error = issubclass(kind, BaseException)
    if dataclasses.is_dataclass(kind):
        yield from (f"    {it.name}: {it.type}" for it in dataclasses.fields(kind))
    yield from (f"    {name}" for name in getattr(kind, "_fields", ()))
    owners = [kind] if is_error else ours
    for name, value in sorted({k: v for it in owners for k, v in vars(it).items()}.items()):
        is_protocol = name.strip("_") in PROTOCOLS or (is_error and name == "__init__")
        if name.startswith("_") and not (name.startswith("__") and is_protocol):
            continue
        if isinstance(value, property):
            yield f"    {name}: {value.fget.__annotations__['return']}"
        elif inspect.isfunction(value) or isinstance(value, classmethod | staticmethod):
            yield function(name, getattr(kind, name), "    ")
        elif is_error:
            yield f"    {name} = {value!r}"


def names(module):
    for name in module.__all__:
        value = getattr(module, name)
        if isinstance(value, glass_gui.Expect):
            yield f"{module.__name__}.{name}: Expect"
            continue
        if not inspect.isclass(value):
            yield function(f"{module.__name__}.{name}", value)
            continue
        bases = [it.__name__ for it in value.__bases__ if it.__name__[0] != "_"]
        bases = [it for it in bases if it not in ("object", "Finder", "Hints", "Host")]
        yield f"class {module.__name__}.{name}({', '.join(bases)})"
        yield from members(value)


def aliases(text):
    """What the type aliases in `text` stand for."""
    for file in sorted(Path(glass_gui.__file__).parent.glob("*.py")):
        for node in ast.parse(file.read_text(encoding="utf-8")).body:
            target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", 0)
            name = getattr(target, "id", "")
            if re.fullmatch(r"_?[A-Z][a-z]\w*", name) and re.search(rf"\b{name}\b", text):
                yield f"{name} = {ast.unparse(node.value)}"


def plugin(pytestconfig):
    parser = Mock()
    pytest_glass_gui.pytest_addoption(parser)
    for [flag], how in parser.getgroup().addoption.call_args_list:
        yield f"option {flag} {how.get('action', 'store')}, default {how.get('default')!r}"
    for marker in pytestconfig.getini("markers"):
        yield from re.findall(r"^glass_\w+\(.*?\)", marker)
    source = inspect.getsource(pytest_glass_gui)
    for scope, name in re.findall(r"^@pytest\.fixture(.*)\ndef (\w+)", source, re.MULTILINE):
        yield f"fixture {name}{scope}"


def test_the_api_is_as_its_snapshot(pytestconfig):
    text = "\n".join([*names(glass_gui), *names(pytest_glass_gui)])
    lines = [*text.splitlines(), *aliases(text), *plugin(pytestconfig)]
    if UPDATES:
        STORED.write_text("\n".join(lines) + "\n", encoding="utf-8")
    stored = STORED.read_text(encoding="utf-8").splitlines()
    assert lines == stored, "if that breaks no user, run this with GLASS_UPDATE_SNAPSHOTS=1"
