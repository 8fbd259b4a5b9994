"""A check: a dbt test with its arguments, before a mode decides where it runs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from accord.contract.model import Clause, Column, Reference, Rule, Severity
from accord.contract.types import NUMERIC, Family
from accord.dbt.plan.arguments import Jinja
from accord.dbt.plan.calls import expression
from accord.dbt.plan.entry import Entry, bare_name
from accord.formats.native.writer import given
from accord.rules.base import Call, kind_of
from accord.rules.reading import columns_read, relations_read

T = TypeVar("T")
_CAST_FAMILIES = (*NUMERIC, Family.BOOLEAN)
_OFF = {"enabled": False}


@dataclass(slots=True)
class Check:
    id: str
    name: str
    test: Call
    rule: Rule | None = None
    severity: Severity = Severity.ERROR
    tags: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)
    optional: list[str] = field(default_factory=list)
    """The optional columns that the check reads. If one is absent, there is nothing to check."""
    new_rows: Mapping[str, Any] | None = None
    """For a check that reads only new rows, the settings by which the macros find them."""
    afterwards: bool = False
    """Whether an audit can't run the check, so that its test runs it after the build."""
    unwaited: str | None = None
    """Why the relation does not wait for another relation that the check reads, or None."""
    hidden_sources: dict[str, str] = field(default_factory=dict)
    """The sources that the check reads without dbt knowing: each name by its source() call."""
    rows_from: Jinja | None = None
    """Under quarantine, the model that the check reads in place of the relation."""
    rejects_rows: bool = False
    """Whether quarantine sets the check's offending rows aside."""
    fingerprint: str | None = None
    variants: dict[str, Check | None] = field(default_factory=dict)
    """The check on each dbt target where it differs, or None where it is switched off."""
    long_name: str = ""
    """The name of the check's dbt test. `name` is cut to the length of a table's name."""

    @property
    def forms(self) -> list[Check]:
        """The check itself, and its variant for each target."""
        return [self, *filter(None, self.variants.values())]

    def on(self, target: str) -> Check | None:
        """The check on a dbt target. Only its meaning varies, and not where or when it runs."""
        variant = self.variants.get(target, self)
        if variant is None or variant is self:
            return variant
        meaning = ("rule", "test", "severity", "rejects_rows", "fingerprint")
        return replace(self, variants={}, **{key: getattr(variant, key) for key in meaning})

    @property
    def switched_off(self) -> tuple[str, ...]:
        """The dbt targets on which the check is switched off."""
        return tuple(target for target, variant in self.variants.items() if variant is None)

    @property
    def can_stop(self) -> bool:
        """Whether a breach is an error on some target."""
        return any(form.severity is Severity.ERROR for form in self.forms)

    @property
    def severity_varies(self) -> bool:
        """Whether only the run can tell if a breach is an error or a warning."""
        warns = any(form.severity is Severity.WARN for form in self.forms)
        return self.can_stop and (warns or bool(self.rule and self.rule.warn_until))

    @property
    def clauses(self) -> tuple[Clause, ...]:
        return self.rule.clauses if self.rule else ()

    @property
    def column(self) -> Column | None:
        columns = self.rule.columns if self.rule else ()
        return columns[0] if len(columns) == 1 else None

    @property
    def blocks(self) -> bool:
        """Under `on_breach: block`, whether the audit runs this check before publishing."""
        is_service_level = self.rule is not None and self.rule.section == "sla"
        return self.severity is Severity.ERROR and not (is_service_level or self.afterwards)

    @property
    def is_private(self) -> bool:
        """Whether the measured number could be a sensitive value."""
        is_marked = "private" in self.test.arguments
        return is_marked and self.rule is not None and kind_of(self.rule).shows_value()

    @property
    def parents(self) -> list[Reference]:
        """The other relations that it reads."""
        return relations_read(self.rule) if self.rule else []

    def answers_to(self, name: str) -> bool:
        return name in (self.id, self.name, self.long_name, self.rule and self.rule.id)

    def pseudo_column(self, entry: Entry) -> str | None:
        """A pseudo-column in the rule's `where`, such as `_partitiontime`, or None.

        Only the stored table has such a column.
        """
        words = re.findall(r"\w+", (self.rule.where or "").lower()) if self.rule else ()
        return next(
            (n for n in words if any(n in w.pseudo_columns for w in entry.warehouses)), None
        )

    def arguments(self) -> dict[str, Any]:
        arguments = self._with_hidden_sources(self.own_arguments())
        return dict(arguments | given({"rows_from": self.rows_from}))

    def _with_hidden_sources(self, value: Any) -> Any:
        if isinstance(value, Jinja) and value in self.hidden_sources:
            return {"source": self.hidden_sources[value].split(".", 1)}
        if isinstance(value, Mapping) and self.hidden_sources:
            return {key: self._with_hidden_sources(inner) for key, inner in value.items()}
        return value

    def own_arguments(self) -> dict[str, Any]:
        """The arguments that say what the rule means, without `rows_from` or hidden sources."""
        arguments = dict(self.test.arguments)
        if self.rule and self.rule.where:
            arguments["row_filter"] = self.rule.where
        if self.rule and self.rule.tolerance:
            arguments["tolerance"] = self.rule.tolerance
        if self.severity is Severity.MONITOR:
            arguments["monitor"] = True
        return arguments

    def facts(self, entry: Entry) -> dict[str, Any]:
        """What the macros need beside the test's arguments. runtime/entries.sql describes each."""
        read = columns_read(self.rule, entry.contract, False) if self.rule else ()
        needs = [column.name for column in read]
        column = bare_name(entry.column_sql(self.column)) if self.column else None
        stated = entry.contract.dbt, self.rule.dbt if self.rule else {}
        own_tags = (tag for settings in stated for tag in settings.get("tags", ()))
        excuse = self.rule and self.rule.warn_until
        return given(
            {
                "tags": list(dict.fromkeys(own_tags)),
                "needs": needs if needs != [column] else None,
                "if_present": self.optional,
                "never_text": [c.name for c in read if _is_cast_from_text(c)],
                "afterwards": self.afterwards or None,
                "rejects_as": self.id if self.rejects_rows else None,
                "fingerprint": self.fingerprint,
                "warn_until": excuse and {"day": f"{excuse.day} UTC", "words": str(excuse)},
                "targets": dict(self._differences(entry)),
            }
        )

    def _differences(self, entry: Entry) -> Iterator[tuple[str, dict[str, Any]]]:
        """How the check's entry differs on each target.

        Removed keys are listed under `without`, since dbt v2 would drop a key whose value is null.
        """
        usual = replace(self, variants={}).as_entry(entry) if self.variants else {}
        for target in self.variants:
            there = check.as_entry(entry) if (check := self.on(target)) else usual | _OFF
            moved = {key: value for key, value in there.items() if value != usual.get(key)}
            yield target, moved | given({"without": [key for key in usual if key not in there]})

    def as_entry(self, entry: Entry) -> dict[str, Any]:
        """The check as an entry for the macros, which runtime/entries.sql describes."""
        listed: dict[str, Any] = {"name": self.name, "test": self.test.name}
        if self.column:
            listed["column_name"] = entry.column_sql(self.column)
        listed |= self.arguments()
        if self.severity is Severity.WARN:
            listed["severity"] = "warn"
        facts = self.facts(entry)
        return listed | facts | given({"tags": [*self.tags, *facts.get("tags", ())]})


def _is_cast_from_text(column: Column) -> bool:
    """Whether a failed cast could quote a sensitive value, were the column stored as text."""
    return column.is_sensitive and (column.is_dated or column.type.family in _CAST_FAMILIES)


def on_each_target(checks: Iterable[Check], value: Callable[[list[Check]], T]) -> T | Jinja:
    """Computes `value` from the checks. If it differs by target, returns Jinja that chooses."""
    listed = list(checks)
    usual, others = value(listed), {}
    for target in dict.fromkeys(target for check in listed for target in check.variants):
        if (there := value(checks_on(target, listed))) != usual:
            others[target] = there
    return Jinja(f"{expression(others)}.get(target.name, {expression(usual)})") if others else usual


def checks_on(target: str, checks: Iterable[Check]) -> list[Check]:
    return list(filter(None, (check.on(target) for check in checks)))
