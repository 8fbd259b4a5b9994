"""A rule from another standard that Accord can list, but can't check."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from accord.contract.model import Contract, Rule
from accord.contract.values import FREE, TEXT
from accord.rules.base import Call, NotEnforcedError, RuleKind, Subject, optional


@dataclass(frozen=True, kw_only=True)
class External(RuleKind):
    check = "external"
    subject = Subject.OPTIONAL_COLUMN
    only_documents = True

    reason: str | None = optional(TEXT)
    details: Any = optional(FREE)

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        raise NotEnforcedError(self.reason or "It is checked outside Accord.")
