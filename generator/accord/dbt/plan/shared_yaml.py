"""Finds a model's shared tests and constraints that name a column which one version lacks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from accord.contract.model import Contract
from accord.dbt.plan.relations import Relation, Relations
from accord.dbt.project.project import as_mapping

LACKS = "lacks"
"""The key in `meta.accord` that remembers such columns after their own major is removed."""
# The arguments of tests and constraints that hold no name of the model's own columns.
_OTHER_KEYS = re.compile(
    r"name|test_name|type|description|meta|tags|severity|values|value_set|regex\w*|like_\w+"
    r"|to|to_\w+|field|other_\w+|compare_(?!columns)\w+"
)
_LITERAL = re.compile(r"'[^']*'")


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from () if _OTHER_KEYS.fullmatch(str(key)) else _texts(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(inner)
    elif isinstance(value, str):
        yield _LITERAL.sub("", value)


def on_column(test: Any, column: str) -> dict[str, Any]:
    """A column's test, as it is written in the model's list."""
    stated = test if isinstance(test, dict) else {test: {}}
    name, body = (None, stated) if "test_name" in stated else next(iter(stated.items()))
    arguments = {"column_name": column, **as_mapping(as_mapping(body).get("arguments"))}
    body = {**as_mapping(body), "arguments": arguments}
    return {name: body} if name else body


class LackedColumns:
    """The columns that another version of the model has, and that this version lacks."""

    def __init__(
        self, contract: Contract, relation: Relation, relations: Relations, listed: list[str] | None
    ) -> None:
        """`listed` has the columns in the model's YAML, if the contract allows no others."""
        names = list(listed or ())
        for other in relations.majors_of(contract) if relation.version else ():
            is_earlier = (other.major or 0) < (contract.major or 0)
            theirs = relations.relation_of(other)
            if theirs and theirs.resource is relation.resource:
                names += (c.name for c in other.columns if is_earlier or listed is not None)
        if relation in relations.new_versions:
            config = as_mapping(relations.version_on_disk(relation).get("config"))
            facts = as_mapping(as_mapping(config.get("meta")).get("accord"))
            names += map(str, facts.get(LACKS) or ())
        own = {column.name.lower() for column in contract.columns}
        self.names = {name.lower() for name in names} - own
        self.met: set[str] = set()
        """The lacked columns that have been found in the model's YAML so far."""

    def has(self, name: str) -> bool:
        self.met |= self.names & {name.lower()}
        return name.lower() in self.names

    def are_in(self, text: str) -> bool:
        found = {n for n in self.names if re.search(rf"(?<!\w){re.escape(n)}(?!\w)", text.lower())}
        self.met |= found
        return bool(found)

    def spared(self, items: Any) -> list[Any]:
        """The tests or constraints that name no lacked column."""
        listed = items if isinstance(items, list) else []
        return [
            item
            for item in listed
            if not (isinstance(item, dict) and self.are_in(" ".join(_texts(item))))
        ]
