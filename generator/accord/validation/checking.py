"""Checks a contract on files or a frame: the macros measure and judge, as they do under dbt."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from accord.contract.model import Column, Contract
from accord.contract.types import NUMERIC
from accord.diagnostics import count, with_limit
from accord.rules.base import NotEnforcedError
from accord.rules.moments import real_clock, to_moment
from accord.validation.casts import CSV, is_nested
from accord.validation.columns import (
    described,
    held_as,
    holds_whole_numbers,
    type_rule,
    typed_columns,
)
from accord.validation.database import Database, DatabaseError, Show, first_line, opened
from accord.validation.dataset import FAULT, FILE, RECORD, Dataset
from accord.validation.entries import Check, checks_of, type_check
from accord.validation.macros import Macros, RefusedError
from accord.validation.others import Others
from accord.validation.results import READABLE, SCHEMA, Example, Result, RuleResult, refusal
from accord.validation.sources.dialect import Dialect
from accord.validation.sources.part import Reading
from accord.validation.sources.spellings import ROUNDED_BY_EXCEL
from accord.validation.wording import explanation

_NONE_OFFEND = "0 offending rows"
_EXAMPLES = 3
_NODE: dict[str, Any] = {"config": {}}
_LOOKS_NULL = re.compile(r"(?i)n/?a|null|none|nan|nat|-|\\N|#N/A")
_LOOKS_PRICED = re.compile(r"(?=.*\d)(?=.*[$\u00a2-\u00a5\u20a0-\u20c0]).{2,30}")
_HAS_DECIMAL_COMMA = re.compile(r"-?[\d.]+,\d\d?")
_LOOKS_PRINTED = re.compile(r"^[\[{].*('|None|True|False|\w\(|\d \d)")
_DAY_AND_MORE = re.compile(r"(\d{4}([-./] ?\d\d?){2}|(\d\d?[-./] ?){2}\d{4})\.?,?[T ]+\S")
_ABOUT_SQL = ("Binder", "Parser", "Catalog", "Permission", "Refused")
# Other warehouses write a unit or the clock as a bare word, which DuckDB takes for a column.
_UNKNOWN_COLUMN = re.compile(
    r'(?i)Referenced column "(?!(sys\w+|current_\w+|(milli|micro)?seconds?|'
    r'(minute|hour|day|week|month|quarter|year)s?)")'
)


@dataclass(frozen=True)
class Context:
    """All that a validation takes beside the contract and the data."""

    parents: Mapping[str, Any] = field(default_factory=dict)
    previous: Any = None
    now: datetime | None = None
    dialect: Dialect = field(default_factory=Dialect)
    is_strict: bool = False


def validate(contract: Contract, data: Any, context: Context) -> Result:
    with validating(contract, data, context) as validation:
        return validation.result()


@contextmanager
def validating(
    contract: Contract, data: Any, context: Context, show: Show | None = None
) -> Iterator[Validation]:
    with opened(show) as database:
        try:
            yield Validation(contract, data, context, database)
        except DatabaseError as error:
            raise refusal(None, f"The data can't be checked: {_cause(error, contract)}.") from None


def _is_about_sql(error: Exception) -> bool:
    return type(error).__name__.startswith(_ABOUT_SQL)


def _lacks_memory(error: Exception) -> bool:
    return type(error).__name__.startswith("OutOfMemory")


def _cause(error: Exception, contract: Contract) -> str:
    """The error's cause, for a message. DuckDB's text is withheld if it may be sensitive."""
    if _lacks_memory(error):
        return "there is too little memory for it. Check fewer rows at a time"
    if _is_about_sql(error) or not any(column.is_sensitive for column in contract.columns):
        return first_line(error)
    return "DuckDB's message is withheld, since it may quote a sensitive value"


class Validation:
    def __init__(self, contract: Contract, data: Any, context: Context, database: Database) -> None:
        self.contract, self.database = contract, database
        self._is_strict = context.is_strict
        reading = Reading(database, typed_columns(contract), context.dialect)
        self.data = Dataset(data, reading)
        others = Others(contract, self.data, context.parents, context.previous, reading)
        database.seal()
        now = to_moment(context.now or real_clock())
        self.macros = Macros(database.query, now)

        self.checks: list[Check] = []
        self.stopped: dict[str, RuleResult] = {}
        """The results of the checks whose SQL ended in an error."""
        self._results: dict[str, RuleResult | None] = {}
        for column in (inner for outer in reading.columns for inner in outer.walk()):
            self._add_type(column)
        for rule in (stated.as_of(now.date()) for stated in contract.rules):
            try:
                for check in list(checks_of(rule, contract, self.data, others)):
                    self._add(check)
            except NotEnforcedError as reason:
                self._results[rule.id] = RuleResult(rule.id, "skipped", reason=str(reason))

    def _add(self, check: Check) -> None:
        self.checks.append(check)
        self._results[check.id] = None

    def _add_type(self, column: Column) -> None:
        is_present = any(top.name == column.path[0] for top in self.data.present)
        if held_as(column) == "any" or not is_present:
            return
        if flag := self.data.flags.get(column.path):
            self._add(type_check(column, flag))
        else:
            self._results[type_rule(column)] = _counted(type_rule(column), 0, _NONE_OFFEND)

    def result(self) -> Result:
        self.database.stage = "Checking the rules"
        rows, readable = self._readable()
        for view, sees_all in ((self.data.rows, False), (self.data.plain, True)):
            self._run([check for check in self.checks if check.sees_every_column == sees_all], view)
        rules = (readable, self._schema(), *filter(None, self._results.values()))
        parts = self.data.parts
        blank, title = sum(p.blank_rows for p in parts), sum(p.title_rows for p in parts)
        multiline = sum(part.multiline_records for part in parts)
        first = next(filter(None, (part.first_multiline_record for part in parts)), None)
        sheets = dict.fromkeys(name for p in parts if p.sheet for name in p.sheet.others)
        totals = sum(part.totals_rows for part in parts)
        return Result(rows, rules, blank, title, multiline, first, tuple(sheets), totals)

    def _schema(self) -> RuleResult:
        absences = [absence for part in self.data.parts for absence in part.absences]
        problems = list(self.data.schema_problems(self.contract.is_closed))
        is_error = problems or self._is_strict or any(absence.is_error for absence in absences)
        problems = list(dict.fromkeys([*(absence.message for absence in absences), *problems]))
        result = _counted(SCHEMA, len(problems), "; ".join(problems) or "the columns are there")
        return replace(result, status="warn") if problems and not is_error else result

    def _readable(self) -> tuple[int, RuleResult]:
        every = self.data.everything
        rows, unread = self.data.counts(self.database)
        places = (
            self._places(f"select * from {every} where {FAULT} is not null", FAULT)
            if unread
            else ()
        )
        unseen = f"{count(unread, 'row')} can't be read, and can't be checked by other rules"
        message = unseen if unread else _NONE_OFFEND
        return rows, replace(_counted(READABLE, unread, message), examples=places)

    def _run(self, checks: Sequence[Check], view: str) -> None:
        """Runs the checks together.

        After an error it tries each half, so that the others still run.
        """
        try:
            rules = self.macros.listed_rules([check.entry for check in checks])
            found = self.macros.check_rules(rules, self.macros.scope(_NODE, view))
        except (DatabaseError, RefusedError) as error:
            self._stop_if_unreadable(error)
            if len(checks) == 1:
                self._results[checks[0].id] = self._not_run(checks[0], error)
                return
            self._run(checks[: len(checks) // 2], view)
            self._run(checks[len(checks) // 2 :], view)
            return
        # A rule's own result comes before those of its groups.
        by_name = {result["rule_id"]: result for result in reversed(found)}
        for check, rule in zip(checks, rules, strict=True):
            self._results[check.id] = self._result(check, rule, by_name[check.id])

    def _stop_if_unreadable(self, error: Exception) -> None:
        """Raises if the data caused the error.

        A file's damage shows only when a rule reads it, and must not pass as a skipped rule.
        """
        if _lacks_memory(error):
            raise error
        if not _is_about_sql(error):
            self.database.query(f"select max(hash(columns(*))) from {self.data.rows}")

    def _not_run(self, check: Check, error: Exception) -> RuleResult:
        """SQL for another warehouse is skipped. SQL that would stop anywhere fails, as in dbt."""
        what = _cause(error, self.contract)
        is_foreign = _is_about_sql(error) and not _UNKNOWN_COLUMN.match(what)
        if is_foreign or check.entry.get("monitor"):
            return RuleResult(
                check.id, "skipped", reason=f"DuckDB can't run it: {what.rstrip('.')}."
            )
        status, message = check.entry.get("severity", "fail"), f"Its SQL stopped: {what}"
        self.stopped[check.id] = RuleResult(
            check.id, status, 1, message=message, code="could-not-run"
        )
        return self.stopped[check.id]

    def _result(self, check: Check, rule: Any, found: Mapping[str, Any]) -> RuleResult:
        message, examples = with_limit(found["message"], found["limits"]), tuple[Example, ...]()
        if found["breached"] and found["measured"] and rule["counts_offenders"]:
            with suppress(DatabaseError):
                scope = self.macros.scope(_NODE, self.data.rows, rule["filter"])
                shown = self._shown(check)
                examples = self._places(self.macros.whole_offenders_sql(rule, scope), shown)
        explained = None
        if check.rule and found["breached"]:
            explained = explanation(check.rule, check.entry, found)
        elif check.column and found["breached"]:
            rows = count(int(found["measured"]), "row")
            fault = f"can't be read as {described(check.column)}"
            hint = self._hint(check.column, examples)
            message = f"the value in {rows} {fault}{hint}"
            explained = f"{check.column.label} in {rows} {fault}{hint}"
        counted = found["status"], found["failures"], _number(found["measured"])
        return RuleResult(check.id, *counted, message, None, examples, found["reason"], explained)

    def _shown(self, check: Check) -> str:
        """SQL for an example's value. A key of several columns reads like `(7, (withheld))`."""
        if check.column:
            return self.data.shown(check.column)
        values = [self.data.shown(column) for column in check.rule.columns] if check.rule else []
        if all(value == "null" for value in values):
            return "null"
        texts = ("'(withheld)'" if v == "null" else f"coalesce({v}, 'NULL')" for v in values)
        return f"'(' || concat_ws(', ', {', '.join(texts)}) || ')'"

    def _places(self, offenders: str, shown: str) -> tuple[Example, ...]:
        query = (
            f"select {FILE}, {RECORD}, {shown} from ({offenders}) order by 1, 2 limit {_EXAMPLES}"
        )
        sheets = {part.sheet.label: part.sheet for part in self.data.parts if part.sheet}
        return tuple(
            Example(sheets[file].file, record, value, sheets[file].name)
            if file in sheets
            else Example(file, record, value)
            for file, record, value in self.database.query(query).rows
        )

    def _hint(self, column: Column, examples: Sequence[Example]) -> str:
        if self.data.raw[column.path[0]].type != CSV:
            return ""
        for example in examples:
            if example.value and _LOOKS_NULL.fullmatch(example.value):
                return f". If {example.value!r} stands for no value, give it as --null"
            if example.value and is_nested(column) and _LOOKS_PRINTED.search(example.value):
                return ". The values seem to be as Python prints them. Write them as JSON"
            if holds_whole_numbers(column) and re.fullmatch(ROUNDED_BY_EXCEL, example.value or ""):
                return ". Excel seems to have rounded long numbers. Export them again, as text"
            if column.holds(*NUMERIC) and _LOOKS_PRICED.fullmatch(example.value or ""):
                return ". Remove the currency sign: give the cells a plain number format"
            if column.type.scale is not None and _has_more_decimals(example, column.type.scale):
                return f". It takes at most {count(column.type.scale, 'decimal')}"
            has_comma = _HAS_DECIMAL_COMMA.fullmatch(example.value or "")
            if has_comma and column.holds(*NUMERIC) and not holds_whole_numbers(column):
                return ". If the file's other numbers have a decimal point, use a point here too"
        # If a time follows each date, the time may be at fault, and --date-format would not help.
        is_written_date = column.is_dated and not column.epoch_unit
        is_written_date &= not all(_DAY_AND_MORE.match(e.value or "") for e in examples)
        hint = ". Either no such day exists, or you need to give the file's --date-format"
        return hint if is_written_date else ""


def _has_more_decimals(example: Example, scale: int) -> bool:
    return bool(re.fullmatch(rf"-?\d+[.,]\d{{{scale}}}\d*[1-9]0*", example.value or ""))


def _counted(rule_id: str, failures: int, message: str) -> RuleResult:
    if failures:
        return RuleResult(rule_id, "fail", failures, failures, message, code="offending-rows")
    return RuleResult(rule_id, "pass", 0, 0, message, code="within-limit")


def _number(text: str | None) -> int | float | None:
    if text is None:
        return None
    return int(text) if text.removeprefix("-").isdigit() else float(text)
