"""Sunsets that draw near, and the consumers pinned to a version."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from accord.contract.families import families
from accord.contract.model import Contract, Status
from accord.contract.quantities import Duration
from accord.diagnostics import Position, Report

_DAY = 86400
USUAL_NOTICE = Duration(Decimal(30 * _DAY))


@dataclass(frozen=True)
class Sunset:
    contract: Contract
    subject: str
    day: date
    position: Position
    message: str


def earliest_sunset(today: date, notice: Duration | None) -> date:
    days = math.ceil(notice.seconds / _DAY) if notice else 0
    return today + timedelta(min(days, (date.max - today).days))


def pinned_to(contract: Contract, family: Iterable[Contract]) -> list[str]:
    consumers = (consumer for other in family for consumer in other.consumers)
    pinned = (c.team for c in consumers if c.version is not None and c.version == contract.major)
    return list(dict.fromkeys(pinned))


def near_sunsets(contracts: Sequence[Contract], today: date) -> Iterator[Sunset]:
    """The sunsets that are within their notice period, or have passed."""
    by_name = families(contracts)
    for contract in (c for c in contracts if c.is_in_force):
        policy = contract.policy
        horizon = earliest_sunset(
            today, policy.deprecation_notice or policy.breaking_change_notice or USUAL_NOTICE
        )
        pins = pinned_to(contract, by_name[contract.name])
        pins += [
            c.team for c in map(Contract.as_consumer, contract.expectations) if c.team not in pins
        ]
        endings = [
            (
                contract.title,
                contract.sunset,
                contract.positions.get("sunset"),
                "pinned to it",
                pins,
            )
        ]
        for column in contract.columns:
            readers = [
                c.team
                for c in contract.all_consumers
                if column.name.lower() in map(str.lower, c.columns)
            ]
            day = column.deprecated.sunset if column.deprecated else None
            endings.append(
                (f"{contract.name}.{column.name}", day, column.position, "reading it", readers)
            )
        for subject, day, place, tie, teams in endings:
            if day and day <= horizon:
                message = f"The sunset of {subject} {'was' if day < today else 'is'} on {day}."
                message += f" Still {tie}: {', '.join(teams)}." if teams else ""
                yield Sunset(contract, subject, day, place or contract.position, message)


def check_versions(
    contracts: Sequence[Contract], today: date, complete: bool, report: Report
) -> None:
    """Checks sunsets, exceptions and the versions that consumers are pinned to.

    `complete` is false when other majors may be in files that were not read.
    """
    for sunset in near_sunsets(contracts, today):
        when = "" if sunset.day <= today else " on or after that day"
        fix = f"Once nobody reads it, remove it{when}. Or set a later `sunset`."
        report.warn(sunset.position, f"{sunset.message} {fix}")
    for until in (rule.warn_until for contract in contracts for rule in contract.rules):
        if until and until.day < today:
            message = f"{until.day} has passed, so the rule fails again. Remove `warn_until`."
            report.warn(until.position, message)
    for family in families(contracts).values():
        majors = {c.major for c in family if c.major is not None and c.status is not Status.RETIRED}
        for contract in (c for c in family if c.status is not Status.RETIRED):
            if contract.status is Status.DEPRECATED and contract.sunset is None:
                report.warn(
                    contract.positions["status"], "A deprecated contract needs a `sunset`. Add one."
                )
            for consumer in contract.consumers:
                if consumer.version is not None and consumer.version not in majors:
                    certain = complete or consumer.version > max(majors, default=-1)
                    choices = ", ".join(map(str, sorted(majors))) or "none"
                    (report.error if certain else report.warn)(
                        consumer.position,
                        f"{consumer.team} is pinned to version {consumer.version} "
                        f"of `{contract.name}`, which does not exist. There are: {choices}. "
                        "Correct the consumer's `version`, or remove it.",
                    )
