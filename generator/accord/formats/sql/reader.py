"""A `create table` statement as columns and rules, through sqlglot."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sqlglot
from sqlglot import exp

from accord.contract.types import recognise_type
from accord.contract.values import text_of
from accord.diagnostics import Position, display_path, problem
from accord.formats.registry import Schema, with_notes
from accord.formats.shared.building import external, mapping_of, node_of, rule_of
from accord.formats.shared.notes import Notes, from_comment
from accord.formats.sql.checks import dialect_of, rule_from, type_text
from accord.yamltree.nodes import Node, Scalar
from accord.yamltree.parse import MAX_CONTRACT_BYTES, decode, read_bytes


def table_schema(path: Path) -> Schema:
    """The notes of an export name its dialect. Any other file is read as PostgreSQL's."""
    file = display_path(path)
    text = decode(read_bytes(path, MAX_CONTRACT_BYTES), file)
    notes = Notes(from_comment(text, "--", file))
    adapter = notes.about_contract.pop("adapter", None)
    dialect = dialect_of(text_of(adapter)) if adapter else "postgres"
    try:
        statements = sqlglot.parse(text, read=dialect)
    except sqlglot.errors.SqlglotError as error:
        first: dict[str, Any] = next(iter(getattr(error, "errors", ())), {})
        message = f"Invalid SQL: {first.get('description', 'a quote is not closed')}."
        raise problem(Position(file, first.get("line", 1)), f"{message} Mend the syntax.") from None
    tables = [s for s in statements if isinstance(s, exp.Create) and s.find(exp.ColumnDef)]
    if len(tables) != 1 or not isinstance(tables[0].this, exp.Schema):
        message = "The file must have one `create table` statement that lists its columns."
        raise problem(Position(file), message)
    reader = _Table(file, dialect, notes)
    for part in tables[0].this.expressions:
        reader.read(part)
    description = next(_descriptions(tables[0].args.get("properties")), None)
    for other in filter(None, statements):
        if isinstance(other, exp.Comment) and str(other.args["kind"]).lower() == "column":
            reader.column(other.this)["description"] = other.expression.name
        elif isinstance(other, exp.Comment):
            description = other.expression.name
        elif isinstance(other, exp.Alter | exp.Command) or other.args.get("unique"):
            reader.leave(other)
    columns = [mapping_of(keys["name"], keys) for keys in reader.columns.values()]
    return with_notes(
        Schema(node_of(reader.at(tables[0]), columns), reader.rules), notes, description
    )


def _descriptions(node: exp.Expr | None) -> Iterator[str]:
    for part in node.walk() if node else ():
        if isinstance(part, exp.CommentColumnConstraint | exp.SchemaCommentProperty):
            yield part.this.name
        elif type(part) is exp.Property and part.name.lower() == "description":
            yield part.args["value"].name


class _Table:
    def __init__(self, file: str, dialect: str, notes: Notes) -> None:
        self._file, self._dialect, self._notes = file, dialect, notes
        self.columns: dict[str, dict[str, Any]] = {}
        self.rules: list[Node] = []

    def at(self, node: exp.Expr, text: str = "") -> Scalar:
        name = node.find(exp.Identifier)
        return Scalar(self._file, (name.meta if name else {}).get("line", 1) - 1, 0, text, '"')

    def column(self, node: exp.Expr) -> dict[str, Any]:
        name = node.this.name if isinstance(node, exp.Ordered) else node.name
        if name.lower() not in self.columns:
            raise problem(
                self.at(node).position, f"The table has no column `{name}`. Mend the name."
            )
        return self.columns[name.lower()]

    def leave(self, node: exp.Expr) -> None:
        details = {"sql": node.sql(self._dialect, comments=False)}
        self.rules.append(
            external(self.at(node), "constraint", "Accord does not read it.", details)
        )

    def read(self, part: exp.Expr) -> None:
        if not isinstance(part, exp.ColumnDef):
            is_named = isinstance(part, exp.Constraint)
            for inner in part.expressions if is_named else [part]:
                self._constraint(inner, [], part.name if is_named else None)
            return
        written = type_text(part.kind, self._dialect) if part.kind else "any"
        known = recognise_type(written)
        column = self.columns[part.name.lower()] = {
            "name": self.at(part, part.name),
            **({"type": written} if known else {"physical_type": written}),
            "description": next(_descriptions(part), None),
        }
        for constraint in part.constraints:
            self._constraint(constraint.args.get("kind") or constraint, [column], constraint.name)

    def _constraint(self, node: exp.Expr, own: list[dict[str, Any]], name: str | None) -> None:
        listed = node.this if isinstance(node.args.get("this"), exp.Schema) else node
        rule: dict[str, Any] = {}
        if isinstance(node, exp.NotNullColumnConstraint):
            own[0]["nullable"] = bool(node.args.get("allow_null"))
        elif isinstance(node, exp.DefaultColumnConstraint):
            value = node.this
            is_plain = isinstance(value, exp.Literal | exp.Boolean) or value.is_number
            own[0]["default"] = value.to_py() if is_plain else None
        elif isinstance(node, exp.PrimaryKey | exp.PrimaryKeyColumnConstraint):
            for column in own or map(self.column, node.expressions):
                column |= {"primary_key": True, "nullable": None}
        elif isinstance(node, exp.UniqueColumnConstraint):
            names = [column["name"] for column in own or map(self.column, listed.expressions)]
            rule = {"check": "unique", "fields": names}
        elif isinstance(node, exp.CheckColumnConstraint):
            rule = rule_from(node.this.unnest(), self._dialect, self._notes)
        elif not isinstance(node, exp.CommentColumnConstraint | exp.Properties):
            self.leave(node)
        if rule:
            self.rules.append(rule_of(self.at(node), rule | {"name": name or None}))
