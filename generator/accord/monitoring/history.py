"""The summaries that `accord.read_history` gives."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, timezone
from typing import Any, NamedTuple

from accord.contract.quantities import parse_timestamp
from accord.dbt.project.process import Dbt

Row = dict[str, Any]


class Day(NamedTuple):
    day: date
    passed: int
    warned: int
    failed: int
    rows: int | None


def moment(text: str | None) -> datetime | None:
    return parse_timestamp(text).replace(tzinfo=timezone.utc) if text else None


def number(text: str | None) -> int | float | None:
    if text is None or text.lower().lstrip("-") in ("nan", "inf", "infinity"):
        return None
    value = float({"True": "1", "False": "0"}.get(text, text))
    return int(value) if value.is_integer() else value


@dataclass
class History:
    now: datetime = field(default_factory=lambda: datetime.now(timezone.utc))
    rows: dict[tuple[str, str], list[Row]] = field(default_factory=lambda: defaultdict(list))
    """By kind and dbt node, oldest first."""
    alerts: dict[tuple[str, str], str] = field(default_factory=dict)
    """The last state that each destination was told of each subject."""

    def days(self, node_id: str) -> list[Day]:
        entries = (
            entry.split() for row in self.rows["days", node_id] for entry in row["days"].split(";")
        )
        return sorted(
            Day(
                date.fromisoformat(day),
                int(passed),
                int(warned),
                int(failed),
                None if rows == "-" else int(rows),
            )
            for day, passed, warned, failed, rows in entries
        )


def read_history(dbt: Dbt, days: int = 0) -> History:
    history = History()
    relations: dict[str, str] = {}
    for answer in dbt.answers("accord.read_history", {"days": days}):
        if answer["kind"] == "context":
            history.now, relations = moment(answer["now"]) or history.now, answer["relations"]
            continue
        for values in answer["rows"]:
            row = dict(zip(answer["columns"], values, strict=True))
            if answer["kind"] == "alerts":
                history.alerts[str(row["subject"]), str(row["destination"])] = str(row["state"])
            # Targets may share one history, and each sees only its own relations.
            elif relations.get(str(row["node_id"])) == row["relation_name"]:
                history.rows[answer["kind"], str(row["node_id"])].append(row)
    return history
