"""`targets` and `warn_until`: where, and until when, a rule means something else."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any

from accord.contract.model import Override, Severity, WarnUntil
from accord.contract.values import (
    AMOUNT,
    BOOLEAN,
    DATE,
    PROSE,
    TEXT_SCHEMA,
    Fields,
    JsonSchema,
    Keys,
    Value,
    converted,
    one_of,
    parsed,
)
from accord.diagnostics import Report, problem
from accord.rules.base import RuleKind
from accord.yamltree.nodes import Mapping, Node

SEVERITY = converted(one_of("a severity", [level.value for level in reversed(Severity)]), Severity)
WARN_UNTIL: dict[str, Value[Any]] = {"warn_until": DATE, "reason": PROSE}
_FOR_ANY_RULE: dict[str, Value[Any]] = {"severity": SEVERITY, "enabled": BOOLEAN}


def _parse_target(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", text.strip()):
        raise ValueError(f"`{text}` is not a dbt target's name. Use letters, digits and _ . -.")
    return text.strip()


TARGET = parsed(_parse_target, TEXT_SCHEMA)


def a_rule(check: str) -> str:
    article = "an" if check.startswith(("a", "e", "i", "o", "up")) else "a"
    return f"{article} `{check}` rule"


def override_keys(kind: type[RuleKind]) -> Keys:
    tolerance = {"tolerance": AMOUNT} if kind.takes_tolerance() else {}
    limits = {key: value for key, value in kind.keys().items() if key in kind.limit_keys()}
    return Keys(f"{a_rule(kind.check)}'s target", limits | tolerance | _FOR_ANY_RULE)


def targets_schema(keys: Keys) -> JsonSchema:
    return {"type": "object", "additionalProperties": keys.schema}


def read_targets(
    node: Node, keys: Keys, build: Callable[[Fields], Override]
) -> dict[str, Override]:
    report, found = Report(), {}
    for name, fields in _stated(node, keys, report):
        if name in found:
            report.error(fields.position, f"The target `{name}` is given twice. Keep one.")
        with report.collecting():
            found[name] = build(fields)
    report.stop_on_errors()
    return found


def _stated(node: Node, keys: Keys, report: Report) -> Iterator[tuple[str, Fields]]:
    example = "Write it like {dev: {severity: warn}}."
    if not isinstance(node, Mapping):
        raise problem(node.position, f"`targets` needs a dbt target and what differs. {example}")
    for key, value in node.pairs:
        errors = len(report.errors)
        if not isinstance(value, Mapping) or not value.pairs:
            report.error(key.position, f"Say what differs on the target `{key.text}`. {example}")
            continue
        name, fields = TARGET.read(key), keys.read(value, report)
        fields.position = key.position
        if fields.values.get("enabled") is False and len(fields.values) > 1:
            message = f"The rule is switched off on `{name}`, so the other keys there do nothing."
            report.error(key.position, f"{message} Keep only `enabled: false`.")
        if len(report.errors) == errors:
            yield name, fields


def override_of(fields: Fields) -> Override:
    return Override(fields.position, **fields.pick("enabled", "severity", "tolerance"))


_SHARED_KEYS = Keys("a target that applies to several rules", _FOR_ANY_RULE)
SHARED_TARGETS = Value(
    lambda node: read_targets(node, _SHARED_KEYS, override_of), targets_schema(_SHARED_KEYS)
)
"""`targets` for several rules at once: on a contract, or under `sla`."""


def read_warn_until(fields: Fields) -> WarnUntil | None:
    day, reason = (fields.values.get(key) for key in WARN_UNTIL)
    if day and not reason:
        message = "`warn_until` needs a `reason`, for those who see the warning. Add one."
        raise problem(fields.positions["warn_until"], message)
    if reason and not day:
        message = (
            "`reason` goes with `warn_until`, which the rule lacks. Rename it to `description`."
        )
        raise problem(fields.positions["reason"], message)
    if not (day and reason):
        return None
    return WarnUntil(day, " ".join(reason.split()), fields.positions["warn_until"])
