"""One class for each kind of rule. It draws the rule, writes it, breaks it and judges it."""

from simulator.rules import history, pairs, rows, tables
from simulator.rules.base import KINDS

__all__ = ["KINDS", "history", "pairs", "rows", "tables"]
