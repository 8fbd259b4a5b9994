"""Writes checks as dbt tests: one each, or many in a combined scan."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from accord.contract.model import Column, Contract, Rule, Severity
from accord.dbt.editing.draft import ListDraft, is_shared
from accord.dbt.plan.adoption import HandWritten
from accord.dbt.plan.arguments import argument
from accord.dbt.plan.calls import call
from accord.dbt.plan.check import Check
from accord.dbt.plan.checks import Checks
from accord.dbt.plan.defeats import account_for_own
from accord.dbt.plan.descriptions import demand_of, description_of
from accord.dbt.plan.entry import Entry, tests_key
from accord.dbt.plan.parents import built_last
from accord.dbt.plan.pins import pinned_config
from accord.dbt.plan.stored_table import STORED_TABLE
from accord.dbt.project.templates import UNKNOWN, escape
from accord.rules.base import Call
from accord.yamltree.emit import OneLine
from accord.yamltree.nodes import Sequence

SCAN_CONFIG = {"error_if": "> 0 and max(stops) = 1", "tags": ["accord"]}


def scan_rules(entry: Entry, checks: Iterable[Check]) -> dict[str, dict[str, Any]]:
    """The `rules` argument of a scan.

    Each rule's name is a key and not a value, because dbt takes a millisecond to render each
    distinct value.
    """
    listed = (argument(check.as_entry(entry)) for check in checks)
    return {rule.pop("name"): OneLine(rule) for rule in listed}


def with_dbt_config(
    config: Mapping[str, Any], contract: Contract, rule: Rule | None
) -> dict[str, Any]:
    """A test's config, plus the `dbt` settings of the contract and then of the rule."""
    found = dict(config)
    for stated in (contract.dbt, rule.dbt if rule else {}):
        tags = list(dict.fromkeys([*found["tags"], *stated.get("tags", ())]))
        meta = {**found.get("meta", {}), **stated.get("meta", {})}
        found |= {**stated, "tags": tags} | ({"meta": meta} if meta else {})
    return found


class TestWriter:
    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.count = 0
        self.switched_off: Counter[str] = Counter()
        """How many of the tests are disabled on each target."""
        self.own_tests: dict[str, dict[str, str | None]] = {}
        """For each hand-written test that stands in for a check, how to report that check."""
        self._nested = entry.settings.test_syntax == "arguments"
        self._pins = pinned_config(entry.relation.resource)
        self._key = tests_key(entry.base) or "data_tests"

    def write(self, checks: Checks) -> None:
        entry, ledger = self.entry, self.entry.ledger
        combines, note = entry.setting("scan") == "combined", None
        if combines and entry.materialized == "ephemeral":
            combines, note = (
                False,
                "An ephemeral model has no relation to scan, so each rule is a test.",
            )
        ledger.enforced(entry.clause("enforcement.scan"), "dbt build", note)
        hand_written = HandWritten(entry)
        together = []
        for check in checks.listed:
            rule = check.rule
            is_plain = not (
                self._pins or check.optional or entry.contract.dbt or (rule and rule.dbt)
            )
            # `block` and quarantine read their rules from Accord's own tests.
            blocks = entry.setting("on_breach") == "block" and check.blocks
            names_relations = "relations" in check.test.arguments
            varies = check.variants or names_relations or (rule and rule.warn_until)
            if rule and varies and (twin := hand_written.same_as(rule, check.test)):
                account_for_own(entry, rule, f"test `{twin[0]}`")
            adoptable = is_plain and not (
                check.new_rows or check.rows_from or check.hidden_sources or blocks or varies
            )
            if (
                rule
                and adoptable
                and check.severity is rule.severity
                and (own := hand_written.same_as(rule, check.test))
            ):
                told = {"name": check.name, "demand": demand_of(check)}
                self.own_tests[own[1]] = {**told, "fingerprint": check.fingerprint}
                ledger.enforced(check.clauses, f"{own[0]} (the project's own test)", *check.notes)
            elif combines and _can_share(check):
                together.append(check)
                ledger.enforced(check.clauses, f"accord.scan ({check.name})", *check.notes)
            else:
                self._single(check)
                ledger.enforced(
                    check.clauses, f"{check.test.dbt_name} ({check.long_name})", *check.notes
                )
        if together:
            scan = Call("scan", {"rules": scan_rules(entry, together)})
            config = with_dbt_config(SCAN_CONFIG, entry.contract, None)
            description = f"Checks the rules of the contract {entry.contract.name} in one pass."
            self._put(checks.names("scan"), scan, config, description)

    def _single(self, check: Check) -> None:
        config: dict[str, Any] = {}
        facts = check.facts(self.entry)
        if check.name != check.long_name:
            facts["name"] = check.name
        if check.severity_varies:
            config["error_if"] = "> 0 and max(accord_stops) = 1"
        elif any(form.severity is Severity.WARN for form in check.forms):
            config["severity"] = "warn"
        if check.variants:
            facts["severity"] = "warn" if check.severity is Severity.WARN else "error"
        if off := list(check.switched_off):
            config["enabled"] = f"{{{{ (target.name not in {off}) | as_bool }}}}"
            self.switched_off.update(off)
        config["tags"] = ["accord", *check.tags]
        config = with_dbt_config(config, self.entry.contract, check.rule)
        config["meta"] = {**config.get("meta", {}), "accord": argument(facts)}
        if last := built_last(self.entry, check):
            # Dagster then shows the check on the asset whose run decides it.
            config["meta"].setdefault("dagster", {"ref": last})
        test = Call(check.test.name, argument(check.arguments()))
        names = check.name, check.long_name
        self._put(names, test, config, description_of(check), check.column)

    def _put(
        self,
        names: tuple[str, str],
        test: Call,
        config: dict[str, Any],
        description: str,
        column: Column | None = None,
    ) -> None:
        table_name, name = names
        config = config | ({"alias": table_name} if table_name != name else {})
        passes = 2 if self.entry.relation.version else 1
        arguments = test.arguments
        tests = self._column_tests(column) if column and len(column.path) == 1 else None
        if tests is None:
            tests = self.entry.inherited_list(tests_key(self.entry.draft) or self._key, self._key)
            if column:
                # dbt renders this argument once less than others: only in a version's block.
                sql = escape(self.entry.column_sql(column), passes - 1)
                arguments = {"column_name": sql, **arguments}
        body: dict[str, Any] = {"name": name, "description": escape(description, passes)}
        body |= {"arguments": arguments} if arguments and self._nested else arguments
        # Each test states its severity, since a run could not notice a project-wide severity that
        # is added later.
        body["config"] = OneLine({"severity": "error", **self._pins, **config})
        _add_or_replace(tests, name, {test.dbt_name: body})
        self.count += 1

    def _column_tests(self, column: Column) -> ListDraft | None:
        """The column's tests, or None if adding one would change the user's lines or aliases."""
        if self.entry.columns_are_ignored:
            return None
        draft = self.entry.column(column)
        key = tests_key(draft)
        node = draft.node_of(key) if key else None
        one_line = isinstance(node, Sequence) and node.flow
        if (
            one_line
            or is_shared(node)
            or not self.entry.can_edit_columns
            or column.name in self.entry.unquotable
        ):
            return None
        return draft.items(key or self._key)


def _can_share(check: Check) -> bool:
    """Whether a check can join the combined scan.

    A check that reads a second relation can't: when a test with two parents fails, dbt skips only
    the models that depend on both.
    """
    if check.rule is None:
        return check.id in ("schema", STORED_TABLE)
    return not (check.parents or check.rows_from or check.rule.dbt)


def _add_or_replace(tests: ListDraft, name: str, test: dict[str, Any]) -> None:
    """Adds a test, or replaces the test of the same name.

    The name still identifies Accord's test after a tool has dropped the ownership comments.
    """
    for index, old in enumerate(tests.values()):
        bodies = old.values() if isinstance(old, dict) else ()
        if any(isinstance(body, dict) and body.get("name") == name for body in bodies):
            if old != test:
                tests.replaced[index] = test
            return
    tests.added.append(test)


def write_shared_pass(entry: Entry, tests: int) -> None:
    """`scan: separate`: a hook measures the rules in one scan, and each test takes its result.

    Call it after all other hooks are written, since the scan must come last.
    """
    has_table = entry.materialized in ("table", "incremental", "python", UNKNOWN)
    if tests < 2 or not has_table or entry.setting("scan") != "separate":
        return
    if entry.contract.new_rows:  # An error in reading the high-water marks would fail the model.
        return
    # dbt v2 commits each statement as it goes. An unknown warehouse gives None, and gets no hook.
    commits = {w.hook_after_commit and not entry.settings.dbt_v2 for w in entry.warehouses}
    if False in commits:
        entry.add_hook("post", call("accord.share_pass"))
    if True in commits:
        hook = "{{ accord.share_pass(after_commit=true) }}"
        entry.add_hook("post", hook, in_transaction=False)
