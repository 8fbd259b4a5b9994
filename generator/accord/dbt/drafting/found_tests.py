"""Finds a relation's tests in the manifest, and in the YAML, which still has their Jinja."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from accord.dbt.editing.draft import Draft
from accord.dbt.editing.file import YamlFile
from accord.dbt.known_tests.levels import SETTINGS
from accord.dbt.known_tests.written import Written, written_tests
from accord.dbt.project.manifest import DbtNode, Manifest, full_name
from accord.dbt.project.project import DbtProject, as_mapping
from accord.dbt.project.templates import has_jinja, render
from accord.diagnostics import Position
from accord.formats.native.writer import Data

_TYPE_ARGUMENTS = ("column_type", "column_type_list")


@dataclass(frozen=True)
class FoundTest:
    node: DbtNode
    written: Written | None = None
    position: Position | None = None

    @property
    def generic_name(self) -> str | None:
        """Such as dbt_utils.recency. A singular test has none."""
        about = as_mapping(self.node.get("test_metadata"))
        return ".".join(filter(None, (about.get("namespace"), about.get("name")))) or None

    @property
    def arguments(self) -> Data:
        return {k: v for k, v in self.node["test_metadata"]["kwargs"].items() if k != "model"}

    @property
    def types(self) -> tuple[str, Any] | None:
        """For a test of a column's type: the argument that names it, and its value."""
        arguments = self.arguments if str(self.generic_name).startswith("dbt_expectations.") else {}
        return next(((key, arguments[key]) for key in _TYPE_ARGUMENTS if key in arguments), None)

    @property
    def type_template(self) -> str | None:
        """The Jinja that gives a test's type, such as `{{ dbt.type_int() }}`, for dbt to render.

        None if the Jinja uses a var or the target, since another run could then give another type.
        """
        is_fixed = self.types and not re.search(
            r"\b(var|env_var|target|model|this)\b", str(self.types[1])
        )
        return self.types[1] if self.types and is_fixed and has_jinja(self.types[1]) else None

    def with_types(self, rendered: Mapping[str, str]) -> FoundTest:
        """With the value of its `type_template`, which dbt has given as text."""
        if not self.types or (text := rendered.get(self.type_template or "")) is None:
            return self
        value: Any = text.strip()
        with suppress(ValueError, SyntaxError):
            value = ast.literal_eval(value)
        about = self.node["test_metadata"]
        about = about | {"kwargs": about["kwargs"] | {self.types[0]: value}}
        return replace(self, node=self.node | {"test_metadata": about})

    @property
    def settings(self) -> Data:
        """The config that can change the test's result. A value that has Jinja is not rendered."""
        own = self.written.config if self.written else {}
        unrendered = as_mapping(self.node.get("unrendered_config")) | own
        config = self.node["config"] | {k: v for k, v in unrendered.items() if has_jinja(v)}
        return {key: config[key] for key in SETTINGS if config.get(key) is not None}


class TestFinder:
    def __init__(self, project: DbtProject, manifest: Manifest) -> None:
        self._manifest = manifest
        self._roots = {found.name: found.root for found in (*project.packages(), project)}
        self._file = cache(YamlFile)
        self._switched_off: dict[str, list[DbtNode]] = defaultdict(list)
        for test in (node for node in manifest.disabled if node.get("test_metadata")):
            self._switched_off[_subject(test)].append(test)

    def tests_of(self, node: DbtNode) -> list[FoundTest]:
        """The relation's tests that Accord did not generate, in the order of their lines."""
        tests = [
            test
            for test in self._manifest.children.get(node["unique_id"], ())
            if test["resource_type"] == "test" and _is_about(test, node)
        ]
        tests += self._switched_off.get(f"{full_name(node)} {node.get('version') or ''}", ())
        by_file: dict[tuple[str, str], list[DbtNode]] = defaultdict(list)
        for test in {test["unique_id"]: test for test in tests}.values():
            if not ("accord" in test["tags"] and test["name"].startswith("accord_")):
                by_file[test["package_name"], test["original_file_path"]].append(test)
        found = [
            one for place, tests in by_file.items() for one in self._paired(node, tests, *place)
        ]
        return sorted(found, key=lambda test: (test.position or Position(""), test.node["name"]))

    def _paired(
        self, node: DbtNode, tests: list[DbtNode], package: str, path: str
    ) -> Iterator[FoundTest]:
        if package not in self._roots or not path.endswith((".yml", ".yaml")):
            yield from map(FoundTest, tests)
            return
        file = self._file(self._roots[package] / path.replace("\\", "/"))
        waiting: dict[tuple[str | None, str], list[Written]] = defaultdict(list)
        for written in _written_for(node, file.draft):
            waiting[written.test, _column(written.arguments)].append(written)
        for test in map(FoundTest, tests):
            if alike := waiting[test.generic_name, _column(test.arguments)]:
                written = max(alike, key=lambda written: _likeness(written, test))
                alike.remove(written)
                yield FoundTest(test.node, written, file.position(written.node))
            else:
                yield test


def _subject(test: DbtNode) -> str:
    """The name and the version of the relation that a generic test is given."""
    call = str(test["test_metadata"]["kwargs"].get("model", ""))
    names, _, version = call.partition("version=")
    quoted = (re.findall(r"'([^']+)'", part) for part in (names, version))
    return " ".join(".".join(part) for part in quoted)


def _is_about(test: DbtNode, node: DbtNode) -> bool:
    if not test.get("test_metadata"):
        return True
    if node["resource_type"] == "source":
        return _subject(test).strip() == full_name(node)
    return bool(test.get("attached_node") == node["unique_id"])


def _column(arguments: Data) -> str:
    return str(arguments.get("column_name") or "").strip('"`').lower()


def _likeness(written: Written, test: FoundTest) -> int:
    """Scores how well a test in the YAML matches one in the manifest.

    Each value that differs lowers the score. A value with Jinja is not compared.
    """
    config = test.node["config"] | {"name": test.node["name"]}
    pairs = [(value, test.arguments.get(key)) for key, value in written.arguments.items()]
    pairs += [(value, config[key]) for key, value in written.config.items() if key in config]
    pairs += [(written.config.get("where"), config.get("where"))]
    stated = ((a, b) for a, b in pairs if a == b or not has_jinja(a))
    lacking = len(test.arguments.keys() - written.arguments.keys())
    return -lacking + sum(1 if str(a).lower() == str(b).lower() else -9 for a, b in stated)


def _named(holder: Draft, key: str, name: str, named_by: str = "name") -> list[Draft]:
    items = holder.items(key, named_by)
    return [items.item(stated) for stated in items.names if render(stated, {}) == name]


def _written_for(node: DbtNode, file: Draft) -> Iterator[Written]:
    kind = node["resource_type"]
    entries = _named(file, f"{kind}s", node.get("source_name") or node["name"])
    if kind == "source":
        entries = [table for source in entries for table in _named(source, "tables", node["name"])]
    versions = (v for e in entries for v in _named(e, "versions", str(node.get("version")), "v"))
    for entry in (*versions, *entries):
        yield from written_tests(entry)
        for column in map(Draft, entry.items("columns").nodes):
            yield from written_tests(column, str(column.get("name")))
