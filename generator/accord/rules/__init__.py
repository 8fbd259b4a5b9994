"""One module per rule. Each lists its kinds in KINDS, and is found without being registered."""

from __future__ import annotations

import importlib
import pkgutil
from functools import cache

from accord.rules.base import RuleKind


@cache
def rule_kinds() -> dict[str, RuleKind]:
    modules = (
        importlib.import_module(f"{__name__}.{m.name}") for m in pkgutil.iter_modules(__path__)
    )
    return {kind.check: kind for module in modules for kind in getattr(module, "KINDS", ())}
