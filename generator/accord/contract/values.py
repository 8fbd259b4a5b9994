"""Typed values from YAML nodes. One table of keys drives a reader and the editor schema alike."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from collections.abc import Mapping as Table
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Generic, TypeVar

from accord.contract import quantities
from accord.diagnostics import InputError, Position, Report, problem, suggest
from accord.yamltree.nodes import Mapping, Node, Pair, Scalar, Sequence, is_null

T = TypeVar("T")
JsonSchema = dict[str, Any]
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "y", "1"), True)
_BOOLEANS |= dict.fromkeys(("false", "no", "off", "n", "0"), False)


@dataclass(frozen=True)
class Value(Generic[T]):
    read: Callable[[Node], T]
    schema: JsonSchema


def text_of(node: Node) -> str:
    if not isinstance(node, Scalar):
        found = "a list" if isinstance(node, Sequence) else "a mapping"
        fix = "Give one value, in quotes if it has brackets, braces or a colon."
        raise problem(node.position, f"Expected one value, found {found}. {fix}")
    if is_null(node):
        raise problem(node.position, "The value is missing. Give one, or remove the key.")
    if "\0" in node.text:
        raise problem(node.position, "Text can't hold a NUL character. Remove it.")
    return node.text


def items_of(node: Node) -> list[Node]:
    """The items of a list. A single value counts as a list of one."""
    if isinstance(node, Sequence):
        return node.items
    return [] if is_null(node) else [node]


def parsed(parse: Callable[[str], T], schema: JsonSchema) -> Value[T]:
    def read(node: Node) -> T:
        try:
            return parse(text_of(node))
        except ValueError as error:
            raise problem(node.position, str(error)) from error

    return Value(read, schema)


@lru_cache(maxsize=4096)
def squash(key: str) -> str:
    """A key without its letter case and separators, so that `maxAge` equals `max_age`."""
    return re.sub(r"[-_\s]", "", key.lower())


def one_of(what: str, names: Iterable[str]) -> Value[str]:
    choices = {squash(name): name for name in names}

    def parse(text: str) -> str:
        if squash(text) not in choices:
            raise ValueError(f"`{text}` is not {what}. {suggest(text, choices.values())}")
        return choices[squash(text)]

    return parsed(parse, {"enum": list(choices.values())})


def converted(value: Value[str], convert: Callable[[str], T]) -> Value[T]:
    return Value(lambda node: convert(value.read(node)), value.schema)


def list_of(item: Value[T]) -> Value[tuple[T, ...]]:
    def read(node: Node) -> tuple[T, ...]:
        report, values = Report(), []
        for inner in items_of(node):
            try:
                values.append(item.read(inner))
            except InputError as error:
                report.errors.extend(error.diagnostics)
        report.stop_on_errors()
        return tuple(values)

    return Value(read, {"anyOf": [{"type": "array", "items": item.schema}, item.schema]})


def short_or_long(scalar: Value[T], mapping: Value[T]) -> Value[T]:
    """A value with a short form and a long one."""
    return Value(
        lambda node: (mapping if isinstance(node, Mapping) else scalar).read(node),
        {"anyOf": [scalar.schema, mapping.schema]},
    )


def deferred(schema: JsonSchema) -> Value[Node]:
    """A value that is read later, once its context is known."""
    return Value(lambda node: node, schema)


def _parse_boolean(text: str) -> bool:
    if text.strip().lower() not in _BOOLEANS:
        raise ValueError(f"`{text}` is neither true nor false. Write one of them.")
    return _BOOLEANS[text.strip().lower()]


def _parse_name(text: str) -> str:
    if not text.strip() or re.search(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", text.strip()):
        raise ValueError(
            "This name is blank, or holds a line break or a control character. "
            "Write it as plain text on one line."
        )
    return text.strip()


def free_data(node: Node) -> Any:
    """Reads documentation of any shape.

    A scalar becomes a number or a boolean only if it would print back as written, so `1.10` stays
    text.
    """
    if isinstance(node, Mapping):
        return {key.text: free_data(value) for key, value in node.pairs}
    if isinstance(node, Sequence):
        return [free_data(item) for item in node.items]
    if is_null(node):
        return None
    text = text_of(node)
    if isinstance(node, Scalar) and not node.style:
        if text in ("true", "false"):
            return text == "true"
        if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text):
            return int(text)
        if re.fullmatch(r"-?[0-9]+\.[0-9]+", text) and repr(float(text)) == text:
            return float(text)
    return text


NUMBER_SCHEMA: JsonSchema = {"type": ["number", "string"]}
TEXT_SCHEMA: JsonSchema = {"type": "string"}

TEXT = Value(text_of, TEXT_SCHEMA)
PROSE = Value(lambda node: None if is_null(node) else text_of(node).strip() or None, TEXT_SCHEMA)
NAME = parsed(_parse_name, NUMBER_SCHEMA)
BOOLEAN = parsed(_parse_boolean, {"type": "boolean"})
NUMBER = parsed(quantities.parse_number, NUMBER_SCHEMA)
COUNT = parsed(quantities.parse_count, {"type": "integer", "minimum": 0})
AMOUNT = parsed(quantities.parse_amount, {"type": ["integer", "string"]})
SHARE = parsed(quantities.parse_share, NUMBER_SCHEMA)
DURATION = parsed(quantities.parse_duration, TEXT_SCHEMA)
DATE = parsed(quantities.parse_date, TEXT_SCHEMA)
ZONE = parsed(quantities.parse_zone, TEXT_SCHEMA)
VERSION = parsed(quantities.parse_version, NUMBER_SCHEMA)
FREE = Value(free_data, {})


@dataclass
class Fields:
    """The keys of one mapping. A key whose value was bad has a position and no value."""

    position: Position
    values: dict[str, Any] = field(default_factory=dict)
    positions: dict[str, Position] = field(default_factory=dict)
    extensions: dict[str, Any] = field(default_factory=dict)

    def pick(self, *keys: str) -> dict[str, Any]:
        return {key: self.values[key] for key in keys if key in self.values}


class Keys:
    """The keys that a mapping may have. `x-` keys are allowed anywhere."""

    def __init__(
        self, what: str, values: Table[str, Value[Any]], required: Iterable[str] = ()
    ) -> None:
        self.what = what
        self.values = values
        self.required = tuple(required)
        self._names = {squash(name): name for name in values}

    @property
    def schema(self) -> JsonSchema:
        return {
            "type": "object",
            "properties": {name: value.schema for name, value in self.values.items()},
            "patternProperties": {"^x-": {}},
            "additionalProperties": False,
        } | ({"required": list(self.required)} if self.required else {})

    def takes(self, key: str) -> bool:
        return squash(key) in self._names

    def read(self, node: Node, report: Report) -> Fields:
        """Reports every bad key and returns the good ones."""
        fields = Fields(node.position)
        if not isinstance(node, Mapping):
            if not is_null(node) or self.required:
                keys = ", ".join(list(self.values)[:4])
                report.error(
                    node.position, f"Write {self.what} as a mapping, with keys like {keys}."
                )
            return fields
        for key, value in mend_split_types(node):
            name = self._names.get(squash(key.text))
            if name is None and key.text.lower().startswith("x-"):
                name = key.text
            if name is None:
                report.error(key.position, self._unknown(key, node.flow and is_null(value)))
            elif name in fields.positions:
                first = fields.positions[name].line
                report.error(key.position, f"`{name}` is already given on line {first}. Keep one.")
            else:
                fields.positions[name] = key.position
                try:
                    into = fields.values if name in self.values else fields.extensions
                    into[name] = self.values.get(name, FREE).read(value)
                except InputError as error:
                    report.errors.extend(error.diagnostics)
        for name in self.required:
            if name not in fields.positions:
                report.error(node.position, f"`{name}` is missing from {self.what}. Add it.")
        return fields

    def _unknown(self, key: Scalar, after_comma: bool) -> str:
        if after_comma:
            return f"A comma inside braces made `{key.text}` a key. Quote the whole value."
        return f"`{key.text}` is not a key of {self.what}. {suggest(key.text, self.values)}"

    def value(self, build: Callable[[Fields], T]) -> Value[T]:
        def read(node: Node) -> T:
            report = Report()
            fields = self.read(node, report)
            report.stop_on_errors()
            return build(fields)

        return Value(read, self.schema)


def mend_split_types(node: Mapping) -> list[Pair]:
    """Rejoins an unquoted `decimal(8,2)`, which YAML splits at its comma inside braces."""
    if not node.flow:
        return node.pairs
    pairs: list[Pair] = []
    for key, value in node.pairs:
        if key.text.endswith(")") and pairs and key.text[:-1].strip().isdigit() and is_null(value):
            name, start = pairs[-1]
            if isinstance(start, Scalar) and re.fullmatch(r"\w+ *\( *\d+", start.text):
                whole = Scalar(start.file, start.line, start.column, f"{start.text},{key.text}")
                pairs[-1] = (name, whole)
                continue
        pairs.append((key, value))
    return pairs
