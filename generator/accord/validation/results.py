"""What the public API gives back, and what it raises."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from accord.diagnostics import Diagnostic, InputError, count

READABLE, SCHEMA = "readable", "schema"
"""The ids of the rules that a row can be read at all, and that the columns are the contract's."""


class ContractError(InputError):
    """A contract can't be loaded. The text gives each fault's place and its fix."""


class DataError(InputError):
    """Data can't be read, or is ambiguous. The text names the file, the cause and the fix."""


def refusal(file: str | None, message: str) -> DataError:
    return DataError(Diagnostic(None, f"{file}: {message}" if file else message))


@dataclass(frozen=True)
class Violation:
    """One rule that one record breaks."""

    rule: str
    column: str | None
    message: str
    severity: Literal["error", "warn"] = "error"

    def __str__(self) -> str:
        return f"{self.message} [{self.rule}]"


@dataclass(frozen=True)
class Example:
    """Where a rule is broken. Records count from 1, without headers and blank rows."""

    file: str | None
    record: int
    value: str | None
    """None if the value is NULL or sensitive, or if the rule names no column."""
    sheet: str | None = None
    """In a workbook, where `record` is the row's number as Excel shows it."""

    def __str__(self) -> str:
        place = f"{self.file}, record {self.record}" if self.file else f"record {self.record}"
        if self.sheet:
            place = f"{self.file}, sheet {self.sheet}, row {self.record}"
        return place if self.value is None else f"{place}: {self.value!r}"


@dataclass(frozen=True)
class RuleResult:
    id: str
    status: Literal["pass", "warn", "fail", "skipped"]
    failures: int = 0
    measured: int | float | None = None
    message: str = ""
    reason: str | None = None
    """Why the rule was skipped."""
    examples: tuple[Example, ...] = ()
    code: str | None = None
    """The result's reason code, as in the history's column `reason`."""
    explanation: str | None = None
    """What is wrong in plain words, where `message` needs knowledge of the rule."""

    def __str__(self) -> str:
        said = self.reason or self.explanation or self.message
        lines = [f"{self.status} {self.id}: {said}", *self.examples]
        return "\n  ".join(map(str, lines))


@dataclass(frozen=True)
class Result:
    rows: int
    rules: tuple[RuleResult, ...]
    blank_rows: int = 0
    """Rows of a CSV file without any value, which are left out."""
    title_rows: int = 0
    """Rows of a CSV file that stand above its header, which are left out."""
    multiline_records: int = 0
    """Records of a CSV file that span lines. Two stray quotes make one of the rows between them."""
    first_multiline_record: Example | None = None
    other_sheets: tuple[str, ...] = ()
    """Sheets of a workbook that hold values, and are left out."""
    totals_rows: int = 0
    """Rows that a table in a workbook declares as its totals, which are left out."""

    @property
    def passed(self) -> bool:
        """No rule with severity `error` is broken. Some may have been skipped."""
        return all(rule.status != "fail" for rule in self.rules)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        statuses: list[str] = [rule.status for rule in self.rules]
        words = {"pass": "passed", "fail": "failed", "warn": "warned", "skipped": "skipped"}
        counts = ", ".join(f"{statuses.count(s)} {w}" for s, w in words.items() if s in statuses)
        kinds = {
            "blank row": self.blank_rows,
            "title row": self.title_rows,
            "totals row": self.totals_rows,
        }
        left_out = " and ".join(count(rows, kind) for kind, rows in kinds.items() if rows)
        if self.other_sheets:
            sheets = f"{count(len(self.other_sheets), 'sheet')} ({', '.join(self.other_sheets)})"
            left_out = f"{left_out} and {sheets}" if left_out else sheets
        note = f", and left out {left_out}" if left_out else ""
        summary = f"Checked {count(self.rows, 'row')}{note}. Rules: {counts}."
        if place := self.first_multiline_record:
            many = f"{self.multiline_records} records span lines, the first at"
            spans = many if self.multiline_records > 1 else "1 record spans lines, at"
            summary += f" {spans} {place}. If no value has a line break, look for a stray quote."
        told = (r for r in self.rules if r.status != "pass" or r.code == "no-baseline")
        return "\n".join([*map(str, told), summary])
