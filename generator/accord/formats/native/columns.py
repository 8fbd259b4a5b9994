"""Columns, and the rules that are written on them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from accord.contract.model import ARRAY_ITEM, EVERY_ADAPTER, Clause, Column, Deprecation, Rule
from accord.contract.types import ANY, TYPE_NAMES, DataType, parse_type, recognise_type
from accord.contract.values import (
    BOOLEAN,
    DATE,
    FREE,
    NAME,
    PROSE,
    TEXT_SCHEMA,
    ZONE,
    Fields,
    Keys,
    Value,
    deferred,
    items_of,
    mend_split_types,
    parsed,
    short_or_long,
)
from accord.diagnostics import Report, problem, suggest
from accord.formats.native.rules import with_parameters
from accord.formats.shared.building import mapping_of
from accord.rules import rule_kinds
from accord.rules.nulls import NotNull
from accord.rules.scope import Scope
from accord.rules.unique import Unique
from accord.warehouses import adapters
from accord.yamltree.nodes import Mapping, Node, Scalar

MEANING = ("unit", "timezone", "default", "examples", "classification")
_TYPE_CHARACTERS = re.compile(r"[A-Za-z][A-Za-z0-9_ ,.:()<>\[\]]*")
_COLUMN_REFERENCE = {"$ref": "#/$defs/column"}


def is_physical_type(text: str) -> bool:
    """Whether the text is only a type's name. dbt pastes it into SQL, so nothing else is safe."""
    outermost = text.strip()
    while (flatter := re.sub(r"\([^()]*\)|<[^()<>]*>", "", outermost)) != outermost:
        outermost = flatter
    return bool(_TYPE_CHARACTERS.fullmatch(text.strip())) and not re.search(r"[(),:<>]", outermost)


def _parse_physical_type(text: str) -> str:
    if not is_physical_type(text):
        raise ValueError(f"`{text}` is not a warehouse type. Write it like numeric(12,2).")
    return text.strip()


def _read_physical_types(node: Node) -> dict[str, str]:
    read = parsed(_parse_physical_type, TEXT_SCHEMA).read
    if not isinstance(node, Mapping):
        return {EVERY_ADAPTER: read(node)}
    types: dict[str, str] = {}
    for key, value in mend_split_types(node):
        adapter = EVERY_ADAPTER if key.text == "default" else key.text.lower()
        if adapter not in _ADAPTERS:
            message = f"`{key.text}` is not a dbt adapter. {suggest(key.text, _ADAPTERS[1:])}"
            raise problem(key.position, message)
        if adapter in types:
            raise problem(key.position, f"`{key.text}` is given twice. Keep one.")
        types[adapter] = read(value)
    return types


_OTHER_ADAPTERS = ("athena", "clickhouse", "fabric", "mysql", "oracle", "sqlserver")
_ADAPTERS = (EVERY_ADAPTER, "default", *adapters(), *_OTHER_ADAPTERS)
_DEPRECATED: Value[Deprecation | None] = short_or_long(
    Value(lambda node: Deprecation() if BOOLEAN.read(node) else None, BOOLEAN.schema),
    Keys("`deprecated`", {"sunset": DATE, "replaced_by": NAME}).value(
        lambda fields: Deprecation(**fields.values)
    ),
)
_VALUES: dict[str, Value[Any]] = {
    "name": NAME,
    "type": parsed(parse_type, {"type": "string", "examples": list(TYPE_NAMES)}),
    "physical_type": Value(
        _read_physical_types, {"type": ["string", "object"], "additionalProperties": TEXT_SCHEMA}
    ),
    "description": PROSE,
    **dict.fromkeys(("nullable", "unique", "primary_key", "optional"), BOOLEAN),
    **{
        key: kind.keys()[parameter]
        for kind in rule_kinds().values()
        for key, parameter in kind.column_keys().items()
    },
    "unit": NAME,
    "timezone": ZONE,
    "default": FREE,
    "examples": FREE,
    "classification": NAME,
    "pii": BOOLEAN,
    "deprecated": _DEPRECATED,
    "tags": FREE,
    "meta": FREE,
    "items": deferred({"anyOf": [TEXT_SCHEMA, _COLUMN_REFERENCE]}),
    "fields": deferred({"type": "array", "items": _COLUMN_REFERENCE}),
}
COLUMN_KEYS = Keys("a column", _VALUES)
_KINDS_ON_COLUMNS = [(k, k.column_keys()) for k in rule_kinds().values() if k.column_keys()]


class SchemaReader:
    def __init__(self, report: Report) -> None:
        self.report = report
        self._stated: dict[tuple[str, ...], Fields] = {}

    def columns(self, node: Node, parent: tuple[str, ...] = ()) -> tuple[Column, ...]:
        columns: dict[str, Column] = {}
        for item in items_of(node):
            fields = COLUMN_KEYS.read(item, self.report)
            name = fields.values.get("name")
            if name is None:
                if isinstance(item, Mapping) and "name" not in fields.positions:
                    self.report.error(item.position, "The column has no `name`. Add it.")
            elif first := columns.get(name.lower()):
                message = f"The column `{name}` is already on line {first.position.line}. Keep one."
                self.report.error(item.position, message)
            else:
                if '"' in name or "`" in name:
                    message = "dbt can't quote a name that holds a quotation mark. Rename it."
                    self.report.error(fields.positions["name"], message)
                elif name == ARRAY_ITEM:
                    message = f"`{ARRAY_ITEM}` alone stands for the items of an array. Rename it."
                    self.report.error(fields.positions["name"], message)
                columns[name.lower()] = self._column((*parent, name), fields)
        return tuple(columns.values())

    def _column(self, path: tuple[str, ...], fields: Fields) -> Column:
        given = fields.values
        self._stated[path] = fields
        physical = given.get("physical_type", {})
        children = self._children(path, fields)
        data_type = given.get("type") or _implied_type(physical, fields)
        for key, kind in (("items", "array"), ("fields", "struct")):
            if key in given and data_type.kind != kind:
                self.report.error(fields.positions[key], f"`{key}` needs `type: {kind}`. Set it.")
        if given.get("optional") and (len(path) > 1 or given.get("primary_key")):
            message = "A nested field or a primary key can't be optional. Remove `optional`."
            self.report.error(fields.positions["optional"], message)
        if "items" in given and data_type.kind == "array":
            data_type = replace(data_type, items=children[0].type)
        column = Column(
            path=path,
            position=fields.position,
            type=data_type,
            physical_types=physical,
            primary_key=given.get("primary_key", False),
            optional=given.get("optional", False),
            description=given.get("description"),
            meaning=fields.pick(*MEANING),
            deprecated=given.get("deprecated"),
            documentation=fields.pick("pii", "tags", "meta") | fields.extensions,
            children=children,
            positions=fields.positions,
        )
        return _sensitive_throughout(column) if children and column.sensitive_mark else column

    def _children(self, path: tuple[str, ...], fields: Fields) -> tuple[Column, ...]:
        if (items := fields.values.get("items")) is not None:
            if isinstance(items, Scalar):
                items = mapping_of(items, {"type": items})
            return (self._column((*path, ARRAY_ITEM), COLUMN_KEYS.read(items, self.report)),)
        return self.columns(fields.values["fields"], path) if "fields" in fields.values else ()

    def rules(self, scope: Scope) -> list[Rule]:
        rules: list[Rule] = []
        key = tuple(c for c in scope.columns.values() if c.primary_key and len(c.path) == 1)
        for column in scope.columns.values():
            fields = self._stated[column.path]
            self._check_replacement(column, scope)
            rules += self._presence_rules(column, fields, key)
            for rule, given in _value_rules(column, fields):
                with self.report.collecting():
                    rules.append(with_parameters(rule, given, scope))
        if len(key) > 1:
            clauses = tuple(_clause(column, "primary_key") for column in key)
            rules.append(Rule("unique", "schema", clauses, key, Unique()))
        return rules

    def _presence_rules(
        self, column: Column, fields: Fields, key: tuple[Column, ...]
    ) -> list[Rule]:
        given = fields.values
        if column.primary_key and given.get("nullable"):
            message = "A primary key can't be nullable. Remove this key, or `primary_key`."
            self.report.error(fields.positions["nullable"], message)
        required = {"primary_key": column.primary_key, "nullable": given.get("nullable") is False}
        unique = {"primary_key": key == (column,), "unique": given.get("unique")}
        rules = []
        for kind, keys in ((NotNull, required), (Unique, unique)):
            if clauses := tuple(_clause(column, name) for name in keys if keys[name]):
                rules.append(Rule(kind.check, "schema", clauses, (column,), kind()))
        return rules

    def _check_replacement(self, column: Column, scope: Scope) -> None:
        name = column.deprecated and column.deprecated.replaced_by
        if name and name.lower() not in scope.columns:
            choices = suggest(name, (other.label for other in scope.columns.values()))
            message = f"`replaced_by` names `{name}`, which `schema` doesn't list. {choices}"
            self.report.error(column.positions["deprecated"], message)


def columns_by_label(columns: tuple[Column, ...], report: Report) -> dict[str, Column]:
    """Every column and what is nested in it, as rules and messages name them."""
    found: dict[str, Column] = {}
    for column in (inner for outer in columns for inner in outer.walk()):
        first = found.setdefault(column.label.lower(), column)
        if first is not column:
            message = f"`{column.label}` also stands for what is on line {first.position.line}"
            report.error(column.position, f"{message}, so rules can't tell them apart. Rename one.")
    return found


def _sensitive_throughout(column: Column) -> Column:
    children = (replace(child, is_inside_sensitive=True) for child in column.children)
    return replace(column, children=tuple(map(_sensitive_throughout, children)))


def _implied_type(physical: dict[str, str], fields: Fields) -> DataType:
    if "items" in fields.values or "fields" in fields.values:
        return DataType("array" if "items" in fields.values else "struct")
    return next(filter(None, map(recognise_type, physical.values())), ANY)


def _clause(column: Column, key: str) -> Clause:
    return Clause(f"schema.{column.label}.{key}", column.position_of(key))


def _value_rules(column: Column, fields: Fields) -> Iterator[tuple[Rule, dict[str, Any]]]:
    """The rules that the column's keys state, each with the values of its parameters."""
    for kind, names in _KINDS_ON_COLUMNS:
        keys = [key for key in names if key in fields.values]
        parameters: dict[str, Any] = {names[key]: fields.values[key] for key in keys}
        # A varchar's size is a length rule too, since not every warehouse enforces the size.
        if "max_length" in names and column.type.kind == "string" and column.type.size:
            parameters["max"] = min(parameters.get("max", column.type.size), column.type.size)
            keys.append("type")
        if keys:
            clauses = tuple(_clause(column, key) for key in keys)
            yield Rule(kind.check, "schema", clauses, (column,)), parameters
