"""The place in the project's YAML where one contract is written."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from accord.contract.model import (
    ARRAY_ITEM,
    Clause,
    Column,
    Contract,
    Reference,
)
from accord.dbt.editing.draft import Draft, ListDraft, is_shared
from accord.dbt.plan.arguments import Jinja
from accord.dbt.plan.ledger import Ledger
from accord.dbt.plan.lineage import Lineage
from accord.dbt.plan.relations import Relation, Relations, version_value
from accord.dbt.plan.shared_yaml import LackedColumns, on_column
from accord.dbt.project.config import Setting
from accord.dbt.project.project import as_mapping
from accord.dbt.project.settings import Settings
from accord.dbt.project.templates import escape
from accord.diagnostics import Position, problem, suggest
from accord.warehouses.base import Warehouse

_DBT_TESTS = ("not_null", "unique", "accepted_values", "relationships")
# Gives the hook itself where dbt renders YAML early, and runs it where dbt does not.
_RENDERED_LATE = (
    "{% set hook %}{% raw %}HOOK{% endraw %}{% endset -%}\n"
    "{{ render(hook) if render is defined else hook }}"
)
TEST_KEYS = ("data_tests", "tests")


def bare_name(name: str) -> str:
    """A column's name without the quotes that a user may have written into it."""
    return name[1:-1] if re.fullmatch(r'".+"|`.+`', name) else name


def tests_key(draft: Draft) -> str | None:
    return next((key for key in TEST_KEYS if key in draft), None)


def quarantine_name(relation: Relation, relations: Relations, settings: Settings) -> str | None:
    """The prefix of NAME_valid and NAME_rejected, or None if the relation has no quarantine."""
    contract = relations.contracts.get(relation)
    is_model = relation.resource.kind == "model"
    if not contract or settings.enforcement_of(contract, is_model)["on_breach"] != "quarantine":
        return None
    plain = re.sub(r"\W+", "_", contract.name)
    numbered = f"{plain}_v{contract.major}"

    def is_written(name: str) -> bool:
        found = relations.inventory.resources.get(("model", f"{name}_valid"))
        return found is not None and found.code in relations.inventory.generated_files

    # The models keep their names when another major comes or goes, since others read them.
    first, *later = sorted(relations.majors_of(contract), key=lambda other: other.major or 0)
    had_plain = contract is first and is_written(plain)
    return numbered if is_written(numbered) or (later and not had_plain) else plain


@dataclass(frozen=True)
class Parent:
    """What a rule reads when it names a relation: the relation, or its model of valid rows."""

    relation: Relation
    name: str
    call: Jinja
    is_ephemeral: bool = False


class Entry:
    def __init__(
        self,
        contract: Contract,
        relation: Relation,
        lineage: Lineage,
        settings: Settings,
        warehouses: Sequence[Warehouse],
        ledger: Ledger,
    ) -> None:
        self.contract = contract
        self.relation = relation
        self.lineage = lineage
        self.relations = relations = lineage.relations
        self.settings = settings
        self.warehouses = warehouses
        self.ledger = ledger
        self.kind = relation.resource.kind
        self.config = relation.config
        self.is_outside = relation.resource.project.parent is not None
        """Whether the resource belongs to an installed package, whose YAML is never written."""
        self.base = (
            Draft(None) if self.is_outside else relations.inventory.entry_of(relation.resource)
        )
        """The resource's entry. `draft` is the same, or one version's block in it."""
        self.draft = self.base
        if relation.version:
            self.draft = self.base.items("versions", "v").item(version_value(relation.version))
        self.columns = self.draft.items("columns")
        shared = self.base.items("columns").names if relation.version else []
        closed = list(map(bare_name, shared)) if self.setting("columns") == "closed" else None
        self.lacked = LackedColumns(contract, relation, relations, closed)
        self._restated: dict[str, list[Any]] = {}
        """The shared columns that this version states again, each with the tests that it keeps."""
        self._inherited = self._inherited_columns()
        self.listed = [*self._inherited, *self.columns.names]
        """The columns that the user's YAML gives the relation."""
        self._spellings = {bare_name(name).lower(): name for name in self.listed}
        self._drafts: dict[str, Draft] = {}
        self.quarantine_name = quarantine_name(relation, relations, settings)
        self.waits: list[str] = []
        """Jinja that names the other relations which must be built first."""
        self.relaxed: list[dict[str, Any]] = []
        """The constraints that some runs leave out. storage/relaxed.sql describes each."""
        self.audited: set[Any] = set()
        """The materializations of the models, quarantine's included, that need an audit."""

    def setting(self, key: str) -> Any:
        return self.settings.enforcement_of(self.contract, self.kind == "model").get(key)

    def place_of_setting(self, key: str) -> Position | None:
        return self.contract.positions.get(f"enforcement.{key}") or self.settings.positions.get(key)

    @cached_property
    def contract_file(self) -> str:
        root = self.relations.inventory.project.root
        return Path(os.path.relpath(self.contract.position.file, root)).as_posix()

    @property
    def undoes_builds(self) -> bool:
        return not self.settings.dbt_v2 and all(w.undoes_builds for w in self.warehouses)

    @property
    def pre_hook_in_code(self) -> Setting | None:
        """A pre-hook in the model's SQL file, or None.

        Its value may be UNKNOWN. dbt runs such a hook after the hooks from YAML, which include
        Accord's.
        """
        if self.setting("on_breach") == "block":  # An audit puts Accord's hooks last.
            return None
        for setting in filter(None, map(self.config.in_code, ("pre_hook", "pre-hook", "*"))):
            for hook in setting.value if isinstance(setting.value, list) else [setting.value]:
                # A hook outside the transaction runs before all others.
                if hook and as_mapping(hook).get("transaction") is not False:
                    return replace(setting, value=hook)
        return None

    def add_hook(
        self, when: Literal["pre", "post"], hook: str, in_transaction: bool = True
    ) -> None:
        hyphenated = any(f"{when}-hook" in d.mapping("config") for d in (self.base, self.draft))
        key = f"{when}-hook" if hyphenated else f"{when}_hook"
        # dbt 1 delays a hook's Jinja only under `pre_hook` or `post_hook`, outside a version.
        if hyphenated or self.draft is not self.base:
            hook = _RENDERED_LATE.replace("HOOK", hook)
        # dbt v2 refuses a list that mixes a hook's two forms.
        hooks = self.draft.mapping("config").items(key)
        others = hooks.values()
        is_long = any(isinstance(other, dict) for other in others)
        stated: dict[str, Any] = {"sql": hook}
        if not in_transaction:
            stated["transaction"] = False
        # dbt 1 reads a hook's settings from JSON text, which can be listed beside plain hooks.
        short = hook if in_transaction else json.dumps(stated) if others or hooks.added else stated
        self.add_to_config([key], [stated if is_long else short])

    def add_to_config(self, path: Sequence[str], values: Sequence[Any]) -> None:
        """Adds values to a list in the config.

        dbt joins a version's list to the model's, and would split the model's single value into
        letters, so that value is made a list.
        """
        lists = []
        for draft in (self.base, self.draft):
            for key in ("config", *path[:-1]):
                draft = draft.mapping(key)
            lists.append(draft.items(path[-1]))
        shared, own = lists
        own.added += [value for value in values if value not in own.values() + own.added]
        if own is not shared and own.added and shared.nodes == [shared.node]:
            shared.must_be_list = True

    def clause(self, key: str) -> list[Clause]:
        """A list with the clause, or an empty list if the contract does not state it."""
        positions = self.contract.positions
        return [Clause(key, positions[key])] if key in positions else []

    @cached_property
    def materialized(self) -> Any:
        if self.kind != "model":
            return self.kind
        python = self.config.code and self.config.code.suffix == ".py"
        return "python" if python else self.config.get("materialized", default="view").value

    @property
    def is_batched(self) -> bool:
        strategy = self.config.get("incremental_strategy").value
        return bool(self.materialized == "incremental" and strategy == "microbatch")

    @property
    def can_edit_columns(self) -> bool:
        return not is_shared(self.columns.node)

    def _inherited_columns(self) -> dict[str, Draft]:
        if self.draft is self.base:
            return {}
        shared = self.base.items("columns")
        choice = self.column_choice or {}
        include, exclude = choice.get("include", "all"), choice.get("exclude") or []
        names = [name for name in shared.names if name not in exclude]
        if not choice and self.can_edit_columns:
            dropped = [name for name in names if self.lacked.has(bare_name(name))]
            names = [name for name in names if name not in dropped]
            wanted = {column.name.lower() for column in self.contract.columns}
            for name in (name for name in names if self.columns.index(name) is None):
                tests = shared.item(name).get(tests_key(shared.item(name)) or "") or []
                if (spared := self.lacked.spared(tests)) != tests:
                    self._restated[name] = spared
                    if bare_name(name).lower() not in wanted:
                        self._repeat(name, shared.item(name))
            moved = self._out_of_place([name for name in names if name not in self._restated])
            for name in moved:
                column = shared.item(name)
                self._restated[name] = column.get(tests_key(column) or "") or []
            if moved:
                places = {c.name.lower(): n for n, c in enumerate(self.contract.columns)}
                names.sort(key=lambda name: places[bare_name(name).lower()])
            if dropped or self._restated:
                self.columns.added.append(
                    {"include": "all", "exclude": [*dropped, *self._restated]}
                )
        return {n: shared.item(n) for n in names if include in ("all", "*") or n in include}

    def _out_of_place(self, shared: list[str]) -> list[str]:
        """The shared columns that a version must state itself, for its table to keep its order.

        Under dbt's model contract, a table starts with the columns that its versions share.
        """
        had_a_table = self.relations.new_versions.get(self.relation)
        is_ordered = self.setting("model_contract") and self.setting("columns") == "closed"
        if not (had_a_table and is_ordered and self.materialized in ("table", "incremental")):
            return []
        if self.config.get("contract", "enforced").value or self._already_starts_with(shared):
            return []
        for place, (name, column) in enumerate(zip(shared, self.contract.columns, strict=False)):
            if bare_name(name).lower() != column.name.lower():
                return shared[place:]
        return []

    def _already_starts_with(self, shared: list[str]) -> bool:
        """Whether the YAML on disk already puts the shared columns first, as readers now expect."""
        version = self.relations.version_on_disk(self.relation)
        listed = self.relations.entry_on_disk(self.relation.resource).get("columns") or ()
        return (
            bool(as_mapping(as_mapping(version.get("config")).get("contract")).get("enforced"))
            and not any("include" in as_mapping(item) for item in version.get("columns") or ())
            and [as_mapping(column).get("name") for column in listed] == shared
        )

    @property
    def column_choice(self) -> dict[str, Any] | None:
        """A version's `include` and `exclude`."""
        items = self.columns.values()
        return next((i for i in items if isinstance(i, dict) and "include" in i), None)

    @property
    def columns_are_ignored(self) -> bool:
        """Whether dbt v2 ignores what this version says about shared columns, even their tests.

        It does so if the version uses `include`.
        """
        picks = self._inherited and (self.column_choice or self.columns.added)
        return bool(self.settings.dbt_v2 and picks)

    def spelling(self, name: str) -> str:
        return self._spellings.get(name.lower(), name)

    def users_columns(self, column: Column) -> list[Draft]:
        """The user's YAML for a column: the shared entry, then the version's own.

        The last entry's settings apply, and the tests of both run.
        """
        name = self.spelling(column.name)
        own = [self.columns.item(name)] if self.columns.index(name) is not None else []
        return [self._inherited[name], *own] if name in self._inherited else own

    def column(self, column: Column) -> Draft:
        if column.name not in self._drafts:
            name = self.spelling(column.name)
            listed = self.columns.index(name) is not None
            draft = self.columns.item(name if listed else escape(name))
            if not self.can_edit_columns:
                draft = Draft(draft.node)
            elif not listed and name in self._inherited:
                # A version's column replaces the shared one, so it must repeat what that says.
                self._repeat(name, self._inherited[name])
            self._drafts[column.name] = draft
        return self._drafts[column.name]

    def _repeat(self, name: str, shared: Draft) -> None:
        draft = self.columns.item(escape(name))
        draft.inherit(shared, skip=("name", *TEST_KEYS))
        key, tests = tests_key(self.base) or "data_tests", self._restated.get(name)
        if tests and self.settings.dbt_v2:  # dbt v2 ignores the tests on such a column.
            self.inherited_list(key, key).added += [on_column(test, name) for test in tests]
        elif tests:
            draft.items(key).added += tests

    def inherited_list(self, key: str, shared_key: str | None) -> ListDraft:
        """The version's list under `key`. It replaces the model's list, so it starts as a copy."""
        items = self.draft.items(key)
        if self.draft is not self.base and key not in self.draft and not items.added:
            items.added += self.lacked.spared(self.base.get(shared_key or key))
        return items

    def needs_quotes(self, name: str) -> bool:
        return any(warehouse.needs_quotes(name) for warehouse in self.warehouses)

    @cached_property
    def unquotable(self) -> list[str]:
        """The columns that need `quote: true` but can't be given it.

        That key changes the name which a test receives, and some packages' tests then break.
        """
        found = []
        for column in self.contract.columns if self.listed else ():
            name = self.spelling(column.name)
            own = self.users_columns(column)
            if (
                own
                and bare_name(name) == name
                and self.needs_quotes(name)
                and not own[-1].get("quote")
            ):
                tests = [test for draft in own for test in draft.get(tests_key(draft) or "") or ()]
                if any(
                    next(iter(t) if isinstance(t, dict) else iter([t]), "") not in _DBT_TESTS
                    for t in tests
                ):
                    found.append(column.name)
        return found

    def identifier(self, name: str) -> str:
        """The name, in double quotes if it needs them. The macros swap in the warehouse's own."""
        return f'"{name}"' if self.needs_quotes(name) or name in self._quoted_by_user else name

    @cached_property
    def _quoted_by_user(self) -> set[str]:
        """The columns that the user quotes, on a warehouse that folds names to upper case.

        Only a quoted name reaches a column that is stored in lower case there.
        """
        if not any(warehouse.folds_to_upper_case for warehouse in self.warehouses):
            return set()
        return {
            bare_name(name)
            for column in self.contract.columns
            for draft in self.users_columns(column)[-1:]
            if (name := self.spelling(column.name)) != bare_name(name) or draft.get("quote")
        }

    def column_sql(self, column: Column) -> str:
        names = (bare_name(self.spelling(column.path[0])), *column.path[1:])
        steps = (name if name == ARRAY_ITEM else f".{self.identifier(name)}" for name in names)
        return "".join(steps)[1:]

    def parent_column(self, reference: Reference, name: str) -> str:
        """A parent's column as SQL. If the parent has a contract, the column must be in it."""
        contract = self.relations.contracts.get(self.relations.resolve(reference, self.contract))
        known = {c.name.lower(): c.name for c in contract.columns} if contract else {}
        if contract and name.lower() not in known:
            choices = suggest(name, known.values())
            message = f"The contract `{contract.name}` has no column `{name}`. {choices}"
            raise problem(reference.position, message)
        return self.identifier(known.get(name.lower(), name))

    def parent(self, reference: Reference) -> Parent:
        """What a rule reads for a reference: the valid rows, if that relation has a quarantine.

        It reads the unfiltered relation where the valid rows themselves wait for this relation's
        quarantine, which would make a cycle.
        """
        relation = self.relations.resolve(reference, self.contract)
        if split := quarantine_name(relation, self.relations, self.settings):
            valid, own = f"{split}_valid", self.quarantine_name
            if not own or f"{own}_rejected" not in self.lineage.ancestors(valid):
                return Parent(relation, valid, Jinja(f"ref('{valid}')"))
        follows_latest = relation.version == relation.resource.latest_version
        call = Jinja(relation.call(pinned=bool(reference.version) or not follows_latest))
        is_ephemeral = relation.config.get("materialized").value == "ephemeral"
        return Parent(relation, relation.name, call, is_ephemeral)

    def call(self, reference: Reference) -> Jinja:
        return self.parent(reference).call
