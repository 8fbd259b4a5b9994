"""Generic tests as they stand in dbt's YAML, in any of dbt's ways to write them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from accord.dbt.editing.draft import Draft, as_items
from accord.dbt.known_tests.levels import SETTINGS
from accord.dbt.project.project import as_mapping
from accord.formats.native.writer import Data
from accord.yamltree.nodes import Node, to_data

# dbt takes these for config, even where they stand among a test's arguments.
_CONFIG = (
    *SETTINGS,
    *"name description tags meta store_failures store_failures_as database schema alias".split(),
)


@dataclass(frozen=True)
class Written:
    test: str
    arguments: Data
    config: Data
    """The test's config, including `name` and `description`. Its Jinja is not rendered."""
    node: Node


def written_tests(holder: Draft, column_name: str | None = None) -> Iterator[Written]:
    """The tests that a relation, a version or a column lists."""
    listed = holder.node_of("data_tests") or holder.node_of("tests")
    for node in as_items(listed) if listed else ():
        stated = to_data(node)
        stated = {stated: {}} if isinstance(stated, str) else as_mapping(stated)
        if "test_name" in stated:
            test, body = stated.pop("test_name"), stated
        elif len(stated) == 1:
            ((test, body),) = stated.items()
        else:
            continue
        body = as_mapping(body)
        config, nested = (as_mapping(body.pop(part, None)) for part in ("config", "arguments"))
        body |= nested | ({"column_name": column_name} if column_name else {})
        config = {key: body.pop(key) for key in _CONFIG if key in body} | config
        yield Written(str(test), body, config, node)
