"""Files of rows. Each is written whole or not at all."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from accord.contract.model import Column
from accord.diagnostics import display_path
from accord.validation.casts import CSV, JSON, Cell, is_nested
from accord.validation.checking import Validation
from accord.validation.columns import folded, held_as
from accord.validation.database import Database, identifier, literal
from accord.validation.dataset import FAULT, FILE, IS_INCOMPLETE, ORIGINAL, RECORD, Dataset
from accord.validation.delimited_output import SEPARATORS, quoted_cells
from accord.validation.formulas import REJECTED_MARK, guarded
from accord.validation.results import READABLE, SCHEMA, Result, refusal
from accord.validation.sources.kinds import kind_of_file
from accord.validation.sources.spellings import TEXTS
from accord.validation.workbook_output import write_workbook

_FORMATS = {
    ".csv": "format csv, header, quote '', escape ''",
    ".tsv": "format csv, header, quote '', escape '', delimiter '\t'",
    ".jsonl": "format json",
    ".ndjson": "format json",
    ".json": "format json, array true",
    ".parquet": "format parquet",
}
_ENDINGS = (*_FORMATS, ".xlsx")
_OWN_COLUMNS = (REJECTED_MARK, "accord_text")
_VIOLATIONS = '"`violations"'


def check_targets(targets: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
    taken = set(map(os.path.realpath, inputs))
    for target in targets:
        name = display_path(target)
        is_packed_twice = name.lower().endswith((".parquet.gz", ".xlsx.gz"))
        if kind_of_file(target) not in _ENDINGS or is_packed_twice:
            raise refusal(name, f"Give a name that ends in one of {', '.join(_ENDINGS)}.")
        real = Path(os.path.realpath(target))
        # The target's folders count too, since an input may be the folder of a Delta table.
        if taken.intersection(map(str, [real, *real.parents])) or target.is_dir():
            what = "a folder" if target.is_dir() else "an input or the other output"
            raise refusal(name, f"That is {what}, which must not be overwritten. Give a new name.")
        taken.add(str(real))


def copied(
    database: Database,
    cells: Mapping[str, Cell],
    rows: str,
    target: Path,
    guard_formulas: bool = False,
) -> tuple[Path, int]:
    """Writes a scratch file in the target's format. Returns it, and how many rows it has."""
    kind = kind_of_file(target)
    if kind in (".csv", ".tsv", ".xlsx"):
        cells = {name: _flat(cell) for name, cell in cells.items()}
    if kind == ".xlsx":
        return write_workbook(database, cells, rows, display_path(target))
    if guard_formulas and kind in (".csv", ".tsv"):
        cells = guarded(cells)
    if kind in SEPARATORS:
        cells = quoted_cells(database, cells, rows, SEPARATORS[kind])
    options = _FORMATS[kind]
    listed = [f"{cell.sql} as {identifier(name)}" for name, cell in cells.items()]
    if target.suffix.lower() == ".gz":
        options += ", compression gzip"
    scratch = database.scratch_file()
    copy = f"copy (select {', '.join(listed)} from {rows}) to {literal(str(scratch))} ({options})"
    return scratch, database.query(copy).rows[0][0]


def _flat(cell: Cell) -> Cell:
    """A list or a struct is written as JSON."""
    if cell.type == JSON or cell.type.endswith("]") or cell.type.startswith(("STRUCT", "MAP")):
        return Cell(Cell(f"to_json({cell.sql})", JSON).text, CSV)
    return cell


def publish(files: Mapping[Path, Path]) -> None:
    """Puts the scratch files in their targets' places.

    All are first moved beside their targets, so that a full disk leaves every target as it was.
    """
    staged = {target: target.with_name(f".{target.name}.accord-tmp") for target in files}
    try:
        for target, scratch in files.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(scratch, staged[target])
        for target in files:
            os.replace(staged[target], target)
    except OSError as error:
        raise refusal(display_path(target), f"It can't be written: {error.strerror}.") from None
    finally:
        for path in staged.values():
            with suppress(OSError):
                path.unlink()


def judged_rows(validation: Validation, result: Result, levels: Iterable[str] = ("error",)) -> str:
    """A view of every row, with the ids of the rules about single rows that it breaks."""
    data = validation.data
    ran = {rule.id for rule in result.rules if rule.status != "skipped"} - set(validation.stopped)
    present = {column.name for column in data.present}
    entries = [
        check.entry
        for check in validation.checks
        if check.is_about_one_row
        and check.id in ran
        and present.issuperset([*check.entry.get("if_present", ()), *check.entry.get("needs", ())])
        and (check.rule.severity.value if check.rule else "error") in levels
    ]
    rules = validation.macros.listed_rules(entries)
    split = validation.macros.quarantine_split(data.everything, rules)
    misshapen = [IS_INCOMPLETE, *(data.raw[c.name].is_given for c in _forbidden(validation))]
    violations = f"""case
        when {FAULT} is not null then '{READABLE}'
        when {" or ".join(misshapen)} then '{SCHEMA}'
        else {split["violations"]}
    end"""
    query = f"select accord_rows.*, {violations} as {_VIOLATIONS} from {split['rows']}"
    return validation.database.create("view", query)


def _forbidden(validation: Validation) -> list[Column]:
    extra = validation.data.extra if validation.contract.is_closed else ()
    return [column for column in _written(validation) if column in extra]


def violations_by_record(validation: Validation, result: Result) -> list[str]:
    """For each record, the ids of the rules that it breaks at any severity, joined by commas."""
    rows = judged_rows(validation, result, ("error", "warn", "monitor"))
    query = f"select {_VIOLATIONS} from {rows} order by {RECORD}"
    return [row[0] for row in validation.database.query(query).rows]


def typed_cells(validation: Validation) -> dict[str, Cell]:
    """Each column with its contract's type. A nested one keeps any fields of its own."""
    data = validation.data
    types = validation.database.types(data.everything)

    def cell(column: Column) -> Cell:
        raw = data.raw[column.name]
        if is_nested(column):
            return Cell(f"try_cast({raw.sql} as json)", JSON) if raw.type == CSV else raw
        if held_as(column) == "any":
            return raw
        if types[column.name] == "HUGEINT":  # Parquet would get a float.
            return Cell(f"cast({identifier(column.name)} as decimal(38, 0))", "DECIMAL")
        return Cell(identifier(column.name), types[column.name])

    return {column.name: cell(column) for column in _written(validation)}


def _written(validation: Validation) -> list[Column]:
    """The columns to write, without those that Accord added to an earlier file of rejected rows."""
    return [c for c in validation.data.present if folded(c.name) not in _OWN_COLUMNS]


def _to_mend(column: Column, data: Dataset, is_flat: bool) -> Cell:
    """A rejected row's value, in the standard spelling where Accord understood it.

    The rows that showed what `1.500` means may be in the valid file, and could not show it again.
    """
    raw = data.raw[column.name]
    is_text = raw.type == CSV or (raw.type == JSON and is_flat)
    if not is_text or is_nested(column) or held_as(column) in TEXTS:
        return raw
    respelled = data.respelled.get(column.name, "null")
    return Cell(
        f"coalesce(cast({identifier(column.name)} as varchar), {respelled}, {raw.text})", CSV
    )


def split(
    validation: Validation, result: Result, valid: Path | None, rejected: Path | None
) -> dict[str, int]:
    """Writes the valid rows and the rejected ones, and returns how many of each."""
    database, data = validation.database, validation.data
    database.stage = "Writing the rows"
    for check in (check for check in validation.checks if check.is_about_one_row):
        if (stopped := validation.stopped.get(check.id)) and stopped.status == "fail":
            fix = "Mend its SQL, with try_cast in place of a cast that can fail."
            cause = f"`{check.id}` can't say which rows break it, so nothing is written."
            raise refusal(None, f"{cause} {stopped.message}. {fix}")
    rows = judged_rows(validation, result)
    is_flat = bool(rejected and kind_of_file(rejected) in (*SEPARATORS, ".xlsx"))
    to_mend = {c.name: _to_mend(c, data, is_flat) for c in _written(validation)}
    to_mend[REJECTED_MARK] = Cell(_VIOLATIONS, CSV)
    if result.rules[0].failures:
        to_mend["accord_text"] = Cell(ORIGINAL, CSV)
    forbidden = {column.name for column in _forbidden(validation)}
    typed = {name: cell for name, cell in typed_cells(validation).items() if name not in forbidden}
    files, counts = {}, {}
    for name, target, cells, test in (
        ("valid", valid, typed, "="),
        ("rejected", rejected, to_mend, "<>"),
    ):
        if target:
            chosen = f"{rows} where {_VIOLATIONS} {test} '' order by {FILE}, {RECORD}"
            # People open rejected rows in a spreadsheet, while valid rows are for loading.
            is_for_people = name == "rejected"
            files[target], counts[name] = copied(database, cells, chosen, target, is_for_people)
    publish(files)
    return counts
