"""`accord.load`, and the contract that it gives."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from accord.contract import model
from accord.diagnostics import InputError, Report, problem, suggest
from accord.formats.files import read_contracts
from accord.validation.results import ContractError, Result, Violation

if TYPE_CHECKING:
    from accord.validation.records import RecordChecker


class Contract:
    """A contract, ready to judge data. Get one from `accord.load`. Threads can share it."""

    def __init__(self, promised: model.Contract) -> None:
        self._promised = promised

    @property
    def name(self) -> str:
        return self._promised.name

    @property
    def version(self) -> str | None:
        return str(self._promised.version) if self._promised.version else None

    @cached_property
    def _records(self) -> RecordChecker:
        from accord.validation.records import RecordChecker

        return RecordChecker(self._promised)

    @property
    def unchecked(self) -> dict[str, str]:
        """The ids of the rules that `violations` does not apply, each with the reason."""
        return dict(self._records.unchecked)

    def violations(self, record: object) -> list[Violation]:
        """The types and the rules about one row that the record breaks. Empty if it is valid.

        A record is a mapping, or an instance of a pydantic model or of a dataclass.
        """
        return self._records.violations(record)

    def validate(
        self,
        data: Any,
        *,
        parents: Mapping[str, Any] | None = None,
        previous: Any = None,
        now: datetime | None = None,
        null: str | Sequence[str] = (),
        decimal: Literal[".", ","] | None = None,
        date_format: str | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        format: str | None = None,
        backslash: Literal["text", "escape"] | None = None,
    ) -> Result:
        """Checks every rule on a path, a pandas, Polars or Arrow table, or an iterable of records.

        The options are those of `accord validate`. Raises DataError if the data can't be read.
        """
        from accord.validation.checking import Context, validate
        from accord.validation.sources.dialect import Dialect

        nulls = (null,) if isinstance(null, str) else tuple(null)
        dialect = Dialect(nulls, decimal, date_format, encoding, sheet, format, backslash)
        return validate(self._promised, data, Context(parents or {}, previous, now, dialect))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles only the contract. Prepared checks can't be pickled, and are made again."""
        return Contract, (self._promised,)

    def __repr__(self) -> str:
        return f"<accord.Contract {self._promised.title}>"


def only_one(contracts: Sequence[model.Contract], name: str | None, where: str) -> model.Contract:
    titles = [(c, {c.name, f"{c.name}.v{c.major}", None}) for c in contracts]
    found = [contract for contract, names in titles if name in names]
    if len(found) == 1 and found[0].columns:
        return found[0]
    if len(found) == 1:
        raise problem(found[0].position, "The contract lists no column, so it can check nothing.")
    names = [c.name for c in contracts]
    choices = [f"{c.name}.v{c.major}" if names.count(c.name) > 1 else c.name for c in contracts]
    what = "several contracts. Give a name." if found else f"no contract called `{name}`."
    raise problem(
        None, f"{where} has {what if contracts else 'no contract.'} {suggest(name or '', choices)}"
    )


def load(path: str | os.PathLike[str], name: str | None = None) -> Contract:
    """Reads a contract in any format. `name` picks one of several, in a file or a folder."""
    report = Report()
    try:
        contracts = read_contracts([Path(path)], report)
        report.stop_on_errors()
        return Contract(only_one(contracts, name, os.fspath(path)))
    except InputError as error:
        raise ContractError(*error.diagnostics) from None
    except OSError as error:
        raise ContractError(*problem(None, f"{path}: {error.strerror}.").diagnostics) from error
