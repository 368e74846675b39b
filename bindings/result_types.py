"""Makes the result types of Python and TypeScript from the schemas in `/openapi.json`.

A test in `adapters/http/tests/api/test_openapi.py` checks that the files are current, and writes
them if `GLASS_UPDATE_SNAPSHOTS=1`.
"""

import ast
import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

Schema = dict[str, Any]

PYTHON_FILE = Path(__file__).parent / "python/python/glass_gui/_results.py"
TYPESCRIPT_FILE = Path(__file__).parent / "typescript/src/replies.ts"

# The bindings' names for the schemas that the REST API calls otherwise.
NAMES = {
    "SessionElement": "Element",
    "SessionWindow": "Window",
    "Session": "Status",
    "LogPage": "Logs",
}
# The enums that have a name in the bindings. The others are spelled out where they are used.
ENUMS = ["EndedBy", "Rule", "State", "Stream"]
# The types whose every field may be left out.
SPARSE = ["Outcome"]
# The fields that neither binding shows.
OMITTED = {
    "Cookie": ["partitionKey"],
    "Snapshot": ["verdict", "candidates", "more", "incomplete"],
}


class Field(NamedTuple):
    name: str
    type: str
    is_required: bool
    doc: str


@dataclass
class Language:
    """How a language spells types."""

    types: dict[str, str]
    array: str
    literals: str
    separator: str
    # Declarations that take the place of derived ones, by `Type.field`. Empty leaves a field out.
    overrides: dict[str, str]

    def spell(self, schema: Schema, schemas: dict[str, Schema]) -> str:
        if "$ref" in schema:
            name = schema["$ref"].rpartition("/")[2]
            is_plain = choices(schemas[name]) or schemas[name].get("type") == "integer"
            is_inlined = is_plain and name not in ENUMS
            return self.spell(schemas[name], schemas) if is_inlined else NAMES.get(name, name)
        if words := choices(schema):
            return self.literals.format(self.separator.join(map(json.dumps, words)))
        if "anyOf" in schema:
            return " | ".join(self.spell(it, schemas) for it in schema["anyOf"])
        if isinstance(schema["type"], list):
            return " | ".join(self.spell({**schema, "type": it}, schemas) for it in schema["type"])
        if schema["type"] == "array":
            return self.array.format(self.spell(schema["items"], schemas))
        return self.types[schema["type"]]

    def fields(self, name: str, schemas: dict[str, Schema]) -> Iterator[Field]:
        schema = schemas[source_of(name)]
        for key, field in schema["properties"].items():
            if key not in OMITTED.get(name, []) and self.overrides.get(f"{name}.{key}") != "":
                is_required = key in schema["required"] and name not in SPARSE
                doc = field.get("description", "")
                yield Field(key, self.spell(field, schemas), is_required, doc)


PYTHON = Language(
    {
        "string": "str",
        "integer": "int",
        "number": "float",
        "boolean": "bool",
        "null": "None",
        "object": "dict",
    },
    array="list[{}]",
    literals="Literal[{}]",
    separator=", ",
    overrides={
        "Candidate.evidence": "evidence: list[str]",
        "Comparison.baseline_size": "baseline_size: Size | None = None",
        "Comparison.elements": "elements: list[Element] = field(default_factory=list)",
        "Diagnosis.backends": "backends: dict[str, list[str]]",
        "Diagnosis.install": "install: str | None = None",
        "Diagnosis.text": "text: str = field(repr=False)",
        "Diff.bbox": "bbox: Rect | None\n    image: Image | None = None",
        "Element.states": "states: frozenset[str]",
        "Outcome.held": "held: list[str] = field(default_factory=list)",
        "Request.headers": "headers: dict[str, str]",
        "Window.class": "class_name: str",
        "Window.x": "bounds: Rect",
        **{f"Window.{it}": "" for it in ("pid", "y", "width", "height")},
    },
)

TYPESCRIPT = Language(
    {it: it for it in ("string", "number", "boolean", "null")}
    | {"integer": "number", "object": "Record<string, unknown>"},
    array="{}[]",
    literals="{}",
    separator=" | ",
    overrides={
        "Action.error": "error: { code: string; message: string } | null;",
        "Candidate.evidence": "evidence: string[];",
        "Check.remedy": "remedy?: string;",
        "Comparison.baseline_size": "baselineSize?: Size | null;",
        "Comparison.elements": "elements: Element[];\n"
        "  /** With `includeImage`, the changed pixels marked. */\n  image?: Image;",
        "Diagnosis.backends": "backends: Record<string, string[]>;",
        "Request.headers": "headers: Record<string, string>;",
    },
)
TYPESCRIPT_TYPES = """Action Candidate Changes Check Comparison Cookie Diagnosis Download Element
ElementMatch ExportedTest Finding LintReport LogLine LogMatch Logs Marks OcrText Outcome Page Point
Profile Range Rect RegionMatch Request Resolution Screenshot Size Snapshot Stability Stack Status
TextLine Window""".split()


def source_of(name: str) -> str:
    """The schema of a type of the bindings."""
    return next((source for source, own in NAMES.items() if own == name), name)


def choices(schema: Schema) -> list[str]:
    """The words of an enum, and none for any other schema."""
    documented = [it["const"] for it in schema.get("oneOf", []) if "const" in it]
    return documented or list(schema.get("enum", []))


def python_field(owner: str, field: Field) -> str:
    name, kind = re.sub("[A-Z]", lambda it: f"_{it[0].lower()}", field.name), field.type
    if name.endswith("_ms"):
        name, kind = name.removesuffix("_ms"), "float"
    default = "" if field.is_required else " = False" if kind == "bool" else " = None"
    return PYTHON.overrides.get(f"{owner}.{field.name}", f"{name}: {kind}{default}")


def python_body(node: ast.ClassDef, inherited: set[str], schemas: dict[str, Schema]) -> str:
    """The docstring and fields of a class, of which only the summary is kept as it was."""
    fields = [it for it in PYTHON.fields(node.name, schemas) if it.name not in inherited]
    declared = [(python_field(node.name, it), it.doc) for it in fields]
    declared.sort(key=lambda it: " = " in it[0] and "repr=" not in it[0])
    docs = [f"{text.partition(':')[0]}: {doc}" for text, doc in declared if doc]
    lines = [it for doc in docs for it in textwrap.wrap(doc, 92, subsequent_indent="    ")]
    summary = (ast.get_docstring(node) or "").partition("\n\nAttributes:")[0]
    head = "\n    ".join([f'"""{summary}\n\nAttributes:', *lines]) + '\n"""\n\n'
    return textwrap.indent(head, "    ") + "".join(f"    {text}\n" for text, _ in declared)


def python(source: str, schemas: dict[str, Schema]) -> str:
    """`source` with the fields of each class that has a schema, and each enum, written anew."""
    lines = source.splitlines(keepends=True)
    nodes = ast.parse(source).body
    classes = {it.name: it for it in nodes if isinstance(it, ast.ClassDef)}

    def declarations(node: ast.ClassDef) -> list[ast.AnnAssign]:
        return [it for it in node.body if isinstance(it, ast.AnnAssign)]

    for node in reversed(nodes):
        if isinstance(node, ast.ClassDef) and source_of(node.name) in schemas:
            bases = [classes[ast.unparse(it)] for it in node.bases]
            inherited = {ast.unparse(it.target) for base in bases for it in declarations(base)}
            first, last = node.body[0], [node.body[0], *declarations(node)][-1]
            lines[first.lineno - 1 : last.end_lineno] = [python_body(node, inherited, schemas)]
        elif isinstance(node, ast.Assign) and (name := ast.unparse(node.targets[0])) in ENUMS:
            words = "".join(f'    "{it}",\n' for it in choices(schemas[name]))
            lines[node.lineno - 1 : node.end_lineno] = [f"{name} = Literal[\n{words}]\n"]
    return "".join(lines)


def camel_case(text: str) -> str:
    return re.sub("_([a-z])", lambda it: it[1].upper(), text)


def jsdoc(doc: str, indent: str = "") -> str:
    doc = re.sub(r"`[a-z_]+`", lambda it: camel_case(it[0]), doc)
    return f"{indent}/** {doc} */\n" if doc else ""


def typescript(schemas: dict[str, Schema]) -> str:
    parts = [
        "// The results that the server gives. bindings/result_types.py writes this file.\n\n"
        'import type { Exit, Image } from "./results.js";\n'
    ]
    for name in ENUMS:
        doc, words = jsdoc(schemas[name]["description"]), TYPESCRIPT.spell(schemas[name], schemas)
        parts.append(f"{doc}export type {name} = {words};\n")
    for name in TYPESCRIPT_TYPES:
        text = jsdoc(schemas[source_of(name)].get("description", ""))
        text += f"export interface {name}{' extends Image' if name == 'Screenshot' else ''} {{\n"
        for it in TYPESCRIPT.fields(name, schemas):
            derived = f"{camel_case(it.name)}{'' if it.is_required else '?'}: {it.type};"
            declaration = TYPESCRIPT.overrides.get(f"{name}.{it.name}", derived)
            text += f"{jsdoc(it.doc, '  ')}  {declaration}\n"
        parts.append(text + "}\n")
    return "\n".join(parts)


def files(document: Schema) -> dict[Path, str]:
    """What each file is to hold, given the OpenAPI document."""
    schemas = document["components"]["schemas"]
    return {
        PYTHON_FILE: python(PYTHON_FILE.read_text(encoding="utf-8"), schemas),
        TYPESCRIPT_FILE: typescript(schemas),
    }
