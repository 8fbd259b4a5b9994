from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import time

from accord.contract import quantities
from accord.contract.model import Contract, Rule
from accord.contract.values import TEXT_SCHEMA, parsed
from accord.rules import strictness
from accord.rules.base import Call, Dimension, RuleKind, Subject, optional, required
from accord.rules.columns import age_arguments
from accord.rules.seasons import DAYS, compare_days
from accord.rules.strictness import Direction, Shift


@dataclass(frozen=True)
class Deadline:
    time: time
    zone: str

    def __str__(self) -> str:
        return f"{self.time.isoformat('auto' if self.time.second else 'minutes')} {self.zone}"


def _parse_deadline(text: str) -> Deadline:
    found = re.fullmatch(r"([\d:]+(?: ?[AaPp][Mm]\b)?) *(\S*)", text.strip())
    if not found:
        raise ValueError(f"`{text}` is not a deadline. Write it like 07:00 Europe/Berlin.")
    return Deadline(quantities.parse_time(found[1]), quantities.parse_zone(found[2] or "UTC"))


@dataclass(frozen=True, kw_only=True)
class AvailableBy(RuleKind):
    check = "available_by"
    dimension = Dimension.TIMELINESS
    measures = "seconds by which the newest value is recent enough"
    subject = Subject.TIME_COLUMN
    sections = ("sla",)
    short_form = "time"

    time: Deadline = required(parsed(_parse_deadline, TEXT_SCHEMA))
    days: tuple[str, ...] | None = optional(DAYS)

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        return [Call("available_by", self.stated() | age_arguments(rule))]

    def compare(self, new: AvailableBy) -> Iterator[Shift]:
        was, now = self.time, new.time
        direction = strictness.ceiling_direction(was.time, now.time)
        if was.zone != now.zone:
            direction = Direction.UNKNOWN
        if direction:
            yield Shift(direction, {"time": was}, {"time": now})
        yield from compare_days(self.days, new.days)
