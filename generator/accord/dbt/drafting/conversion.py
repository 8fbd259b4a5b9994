"""Turns a relation's tests into rules, and keeps the reason for each that it can't."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count, pairwise

from accord.dbt.drafting.found_tests import FoundTest
from accord.dbt.drafting.targets import Targets
from accord.dbt.known_tests import rules_for
from accord.dbt.known_tests.base import Tested, UnconvertedError
from accord.dbt.project.manifest import DbtNode, Manifest, full_name, is_elsewhere
from accord.dbt.project.project import as_mapping
from accord.diagnostics import InputError
from accord.formats.native.rules import read_rule_data
from accord.formats.native.writer import Data, given
from accord.rules.base import NotEnforcedError, kind_of
from accord.rules.scope import Scope
from accord.rules.sql_text import tokens
from accord.warehouses.base import Warehouse

_PREFIX = re.compile(r".*\.(expect_(column_values_to_(be_)?|column_|table_)?)?")
_CARRIED = ("tags", "meta", "store_failures")
_STORAGE = ("database", "schema", "alias", "store_failures_as")


@dataclass
class Conversion:
    rules: list[Data] = field(default_factory=list)
    exact_types: set[str] = field(default_factory=set)
    is_closed: bool = False
    """Whether a test needs the contract to rule out other columns."""
    converted: list[FoundTest] = field(default_factory=list)
    unconverted: list[tuple[FoundTest, str]] = field(default_factory=list)

    def add(self, test: FoundTest, items: list[Data]) -> None:
        self.converted.append(test)
        self.exact_types |= {item["exact_type"] for item in items if "exact_type" in item}
        self.is_closed |= any("closed" in item for item in items)
        for rule in (item for item in items if "check" in item):
            if all(rule != {k: v for k, v in old.items() if k != "name"} for old in self.rules):
                self.rules.append(given({"name": self._name(test, rule)}) | rule)

    def _name(self, test: FoundTest, rule: Data) -> str | None:
        """A rule that is SQL needs a name, so that its failure says what is wrong."""
        stated = test.written and test.written.config.get("name")
        if not stated and "sql" not in rule:
            return None
        words = (
            f"{test.arguments.get('column_name') or ''} {_PREFIX.sub('', test.generic_name or '')}"
        )
        stem = "_".join(re.findall(r"\w+", str(stated or words).lower()))
        taken = {old.get("name") for old in self.rules}
        names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        return next(name for name in names if name not in taken)


def _own_storage(test: FoundTest) -> str | None:
    """The config key with which a test chooses where its failures are stored, if it has one.

    A rule would store them in dbt's usual schema instead, which more people may be able to read.
    """
    own, config = test.written.config if test.written else {}, test.node["config"]
    is_stored = config.get("store_failures")  # dbt sets it from `store_failures_as` too.
    return next((key for key in _STORAGE if is_stored and own.get(key)), None)


def _carried(node: DbtNode, test: FoundTest, rule: Data) -> Data:
    """The test's config that goes under the rule's `dbt` key.

    A dbt test inherits its column's tags. A rule without a `field` would not, so they are copied.
    """
    own = test.written.config if test.written else {}
    carried = given({key: own.get(key) for key in _CARRIED})
    column = as_mapping(node["columns"].get(test.node.get("column_name")))
    inherited = [*column.get("tags", ()), *as_mapping(column.get("config")).get("tags", ())]
    if inherited and "field" not in rule:
        stated = carried.get("tags", [])
        stated = stated if isinstance(stated, list) else [stated]
        carried["tags"] = list(dict.fromkeys([*stated, *inherited]))
    return carried


class Converter:
    def __init__(
        self, manifest: Manifest, project: str, warehouses: Sequence[Warehouse], targets: Targets
    ) -> None:
        self.manifest = manifest
        self.warehouses = warehouses
        self.targets = targets
        own = (m["name"] for m in manifest.macros.values() if m["package_name"] == project)
        self._own_macros = {name.partition("__")[2] or name for name in own}

    def convert(self, node: DbtNode, tests: Sequence[FoundTest], tested: Tested) -> Conversion:
        tested = replace(tested, required={*tested.required, *self._required(node, tests, tested)})
        conversion = Conversion()
        for test in tests:
            try:
                conversion.add(test, self._items(node, test, tested))
            except UnconvertedError as reason:
                conversion.unconverted.append((test, str(reason)))
        return conversion

    def _required(self, node: DbtNode, tests: Sequence[FoundTest], tested: Tested) -> set[str]:
        """The columns with a plain not-null test: no `where`, tolerance or lower severity."""
        found = set()
        for test in (test for test in tests if str(test.generic_name).endswith("null")):
            with suppress(UnconvertedError):
                for rule in self._items(node, test, tested):
                    if rule.keys() == {"check", "field"}:
                        found.add(rule["field"].lower())
        return found

    def _items(self, node: DbtNode, test: FoundTest, tested: Tested) -> list[Data]:
        name, arguments = test.generic_name, test.node.get("test_metadata") and test.arguments
        if name is None:
            raise UnconvertedError("it is a singular test; a `metric` can take its query")
        if f"test_{name.rpartition('.')[2]}" in self._own_macros:
            raise UnconvertedError("the project defines its own test of this name")
        if "get_where_subquery" in self._own_macros and "where" in test.settings:
            raise UnconvertedError("the project's `get_where_subquery` may change its `where`")
        if test.written is None:
            raise UnconvertedError("Accord can't find it in the YAML, to see what Jinja it has")
        if key := _own_storage(test):
            raise UnconvertedError(f"its `{key}` says where to store failures; a rule can't")

        def on_one_target(values: Data) -> list[Data] | None:
            config = {key: values[f"config.{key}"] for key in test.settings}
            if config.get("enabled") is False:
                return None
            stated = {key: values[key] for key in arguments or ()}
            items = rules_for(name, stated, config, tested, self.warehouses)
            return [self._checked(i, node, tested) if "check" in i else i for i in items]

        values = {f"config.{key}": value for key, value in test.settings.items()}
        items = self.targets.rules(test.arguments | values, on_one_target)
        described = given({"description": test.node.get("description") or None})

        def finished(rule: Data) -> Data:
            extras = described | given({"dbt": _carried(node, test, rule)})
            return self._checked(rule | extras, node, tested)

        return [finished(item) if "check" in item else item for item in items]

    def _checked(self, data: Data, node: DbtNode, tested: Tested) -> Data:
        """Resolves the rule's references, and raises if `generate` would refuse the rule."""
        for key in ("to", "with"):
            if name := data.get(key, {}).get("ref"):
                others = {k: v for k, v in data[key].items() if k != "ref"}
                data = data | {key: self._reference(name) | others}
        try:
            rule = read_rule_data(data, Scope(tested.columns))
            for warehouse in self.warehouses:
                kind_of(rule).check_warehouse(rule, warehouse)
        except InputError as error:
            raise UnconvertedError(
                f"its rule is refused: {error.diagnostics[0].message}"
            ) from error
        except NotEnforcedError as error:
            raise UnconvertedError(f"its rule could not be enforced: {error}") from error
        for sql in filter(None, (data.get("sql"), data.get("where"))):
            for name in re.findall(r"\{ref:([^}]+?)(?:\.v\d+)?\}", sql):
                self._reference(name)
            own = str(node.get("alias") or node.get("identifier")).lower()
            if "{source:" not in sql and any(
                word.name == own and mark.text == "." for word, mark in pairwise(tokens(sql))
            ):
                raise UnconvertedError(
                    f"its SQL names the table {full_name(node)}; a rule's SQL can't"
                )
        return data

    def _reference(self, name: str) -> Data:
        """What a ref() means, as a contract writes it. `name` may be PROJECT.NAME."""
        project, _, bare = ("", "", name) if self.manifest.named(name) else name.partition(".")
        kinds = ("model", "seed", "snapshot")
        found = [n for n in self.manifest.named_anywhere(bare) if n["resource_type"] in kinds]
        here = [node for node in found if not is_elsewhere(node)]
        meant = [node for node in found if node["package_name"] == project] if project else here
        places = {(node["package_name"], str(node["resource_type"])) for node in meant}
        kind = min(places)[1] if len(places) == 1 else None
        if kind and meant == here:
            return {kind: bare}
        if kind == "model":
            return {kind: bare, "project": project}
        raise UnconvertedError(f"`{name}` is disabled, missing, or the name of several relations")
