"""Accord: data contracts that dbt enforces, and that producers can check in their own code."""

from accord.validation.api import Contract, load
from accord.validation.results import (
    ContractError,
    DataError,
    Example,
    Result,
    RuleResult,
    Violation,
)

__all__ = [
    "Contract",
    "ContractError",
    "DataError",
    "Example",
    "Result",
    "RuleResult",
    "Violation",
    "load",
]
