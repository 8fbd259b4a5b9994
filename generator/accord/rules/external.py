"""What another standard lets a contract promise, and Accord can only list."""

from __future__ import annotations

from accord.contract.model import Rule
from accord.contract.values import FREE, TEXT
from accord.rules.base import DbtTest, NotEnforcedError, RuleKind, Subject, Target


def _no_test(rule: Rule, target: Target) -> DbtTest:
    raise NotEnforcedError(rule.parameters.get("reason", "It is checked outside Accord."))


KINDS = (
    RuleKind(
        "external",
        Subject.OPTIONAL_COLUMN,
        _no_test,
        {"reason": TEXT, "details": FREE},
        only_documents=True,
    ),
)
