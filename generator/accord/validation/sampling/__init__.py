"""Seeded rows that keep a contract, or break one rule of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from accord.contract.model import Contract, Severity
from accord.diagnostics import problem
from accord.rules.moments import real_clock, to_moment
from accord.validation.checking import Context, validate
from accord.validation.results import RuleResult
from accord.validation.sampling.search import Sampler
from accord.validation.sampling.writing import content


@dataclass(frozen=True)
class Sample:
    content: bytes
    rows: int
    unmet: list[RuleResult]
    """The rules that the sample breaks, other than the one that `--breaking` names."""
    unchecked: list[RuleResult]


def sample(
    contract: Contract,
    rows: int | None,
    seed: int,
    breaking: str | None,
    target: Path,
    context: Context,
) -> Sample:
    """Makes a sample, and validates the written file, since a format may lose part of a value."""
    context = replace(context, now=to_moment(context.now or real_clock()).replace(microsecond=0))
    # A rule that only monitors is kept or broken like any other.
    rules = (
        r.changed(severity=Severity.WARN) if r.severity is Severity.MONITOR else r
        for r in contract.rules
    )
    contract = replace(contract, rules=tuple(rules))
    sampler = Sampler(contract, seed, breaking, context)
    made = sampler.rows(rows)
    written = content(contract, made, target)
    with TemporaryDirectory(prefix="accord-") as folder:
        (file := Path(folder, target.name)).write_bytes(written)
        result = validate(contract, file, context)
    found = next((rule for rule in result.rules if rule.id == breaking), None)
    if breaking and (found is None or found.status in ("pass", "skipped")):
        why = (found and found.reason) or "Try another --seed or format, or write the row yourself."
        raise problem(None, f"Accord can't break `{breaking}`, so nothing is written. {why}")
    unmet = [r for r in result.rules if r.status in ("fail", "warn") and r.id != breaking]
    return Sample(written, len(made), unmet, [r for r in result.rules if r.status == "skipped"])
