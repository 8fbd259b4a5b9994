"""Finds what keeps dbt's model contract from working, in a model's SQL, config or macros."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from accord.dbt.plan.entry import Entry
from accord.dbt.plan.headers import is_one_time
from accord.dbt.plan.lineage import texts_of
from accord.dbt.plan.relations import Relation
from accord.dbt.project.project import as_mapping
from accord.dbt.project.resources import read_code
from accord.dbt.project.templates import (
    UNKNOWN,
    config_calls,
    config_expression,
    has_jinja,
    refs_in,
)
from accord.warehouses.base import QUERY, Obstacle

_PIECE = re.compile(
    r"(?s)(?P<jinja>\{\{.*?\}\}|\{%.*?%\})|(?P<comment>--[^\n]*|/\*.*?\*/)"
    r"""|(?:'{3}.*?'{3}|"{3}.*?"{3}|\$\$.*?\$\$|'[^'\n]*'|"[^"\n]*")"""
)
_PRINTS_NOTHING = re.compile(r"\{%|\{\{-?\s*config\s*\(")
_HEADER_BLOCK = re.compile(r"(?s)\bset_sql_header\s*\(.*?%\}(.*?)\{%[-+]?\s*endcall")


def _searchable(code: str) -> str:
    """Code prepared for a search: its Jinja, which may hold SQL, and then its SQL.

    In the SQL, comments are removed and each string literal becomes one word.
    """
    jinja = []

    def replaced(piece: re.Match[str]) -> str:
        if piece["jinja"]:
            jinja.append(piece[0])
        is_blank = piece["comment"] or _PRINTS_NOTHING.match(piece[0])
        return " " if is_blank else re.sub(r"\W", "_", piece[0])

    sql = _PIECE.sub(replaced, code)
    return ";\n".join([*jinja, f"\n{sql}"]) if sql.strip() else ";\n".join(jinja)


class ModelSource:
    """All that a model says: in its file, its YAML, dbt_project.yml and the macros that it calls.

    Nothing is run, so what only one branch of the Jinja says counts too.
    """

    def __init__(self, entry: Entry) -> None:
        self._entry = entry

    def obstacles(self) -> Iterator[Obstacle]:
        """The obstacles that the warehouses declare, and then those that apply everywhere."""
        for warehouse in self._entry.warehouses:
            for obstacle in warehouse.contract_obstacles:
                if self.is_one_of(obstacle.materializations) and all(
                    self._says(place, pattern) for place, pattern in obstacle.when.items()
                ):
                    reason = obstacle.reason.replace("{warehouse}", warehouse.title)
                    for place in obstacle.when:
                        if UNKNOWN in self._values(place):
                            key = place.partition(".")[0]
                            reason += f" Jinja chooses `{key}`, so that may apply here."
                    yield replace(obstacle, reason=reason)
        if hidden := self._hidden_setting():
            fix = "To use dbt's model contract, set it in the model's own config."
            yield Obstacle(f"A macro sets `{hidden}`. {fix}", {})
        if self.has_one_time_header:
            fix = "To keep the model contract, write a header that can be repeated."
            yield Obstacle(f"dbt's model contract sends the `sql_header` twice. {fix}", {})

    def is_one_of(self, materializations: tuple[str, ...]) -> bool:
        kinds = self._in_macros("materialized") or [self._entry.materialized]
        return any(kind is UNKNOWN or kind in materializations for kind in kinds)

    def _hidden_setting(self) -> str | None:
        """A config key that a macro sets, and under which dbt may refuse a model contract."""
        safe = {
            "materialized": ("table", "view", self._entry.materialized),
            "on_schema_change": ("append_new_columns", "fail"),
        }
        return next((k for k in safe if any(v not in safe[k] for v in self._in_macros(k))), None)

    @cached_property
    def has_one_time_header(self) -> bool:
        """Whether its `sql_header` would fail or change rows again, if it were sent twice."""
        return any(is_one_time(self._header, w.has_sessions) for w in self._entry.warehouses)

    @property
    def repeats_one_time_header(self) -> bool:
        """Whether a header that can't be repeated would be sent twice.

        On a warehouse without sessions, each statement that holds the query needs the header again.
        """
        has_sessions = all(warehouse.has_sessions for warehouse in self._entry.warehouses)
        return not has_sessions and self.has_one_time_header

    def _says(self, place: str, pattern: str) -> bool:
        return any(
            value is UNKNOWN or (value and re.search(f"(?is){pattern}", str(value)))
            for value in self._values(place)
        )

    def _values(self, place: str) -> list[Any]:
        """For a config such as `partition_by.field`, the value in force and any from a macro."""
        if place in (QUERY, "sql_header"):
            return [self._query if place == QUERY else self._header]
        key, _, inner = place.partition(".")
        values = []
        for value in (self._entry.config.get(key).value, *self._in_macros(key)):
            is_known = value is not UNKNOWN and not has_jinja(value)
            found = as_mapping(value).get(inner) if inner and is_known else value
            values.append(UNKNOWN if has_jinja(found) else found)
        return values

    def _in_macros(self, key: str) -> list[Any]:
        calls = self._macro_settings
        return [(given.get(key) or given["*"])[0] for given in calls if {key, "*"} & set(given)]

    @cached_property
    def _macro_settings(self) -> list[dict[str, tuple[Any, int]]]:
        return [config_calls(text) for text in self._code[1:]]

    @cached_property
    def _code(self) -> list[str]:
        """The model's file, and then the macros and vars that it reaches."""
        return self._code_of(self._entry.relation)

    def _code_of(self, relation: Relation) -> list[str]:
        file = relation.config.code
        is_sql = relation.resource.kind == "model" and file and file.suffix == ".sql"
        return self._entry.lineage.reached([read_code(file)]) if file and is_sql else []

    @cached_property
    def _query(self) -> str:
        """The query and the ephemeral models that dbt adds to it. The model's file is last."""
        texts, seen = list(self._code), set[str]()
        for text in texts:
            for name in refs_in(text) - seen:
                seen.add(name)
                if model := self._entry.relations.inventory.resources.get(("model", name)):
                    for parent in (Relation(model, v) for v in model.versions or [None]):
                        if parent.config.get("materialized").value == "ephemeral":
                            texts += self._code_of(parent)
        return "\n".join(map(_searchable, reversed(texts)))

    @cached_property
    def _header(self) -> str:
        stated = [*self._entry.config.every("sql_header")[-1:], *self._in_macros("sql_header")]
        blocks = [block for text in self._code for block in _HEADER_BLOCK.findall(text)]
        if UNKNOWN in stated and self._code:
            # Where the expression does not stand alone, any of the code may be part of the header.
            expression = config_expression(self._code[0], "sql_header")
            blocks += [f"{{{{ {expression} }}}}"] if expression else self._code
        texts = self._entry.lineage.reached([*texts_of(stated), *blocks])
        return ";\n".join(map(_searchable, texts))
