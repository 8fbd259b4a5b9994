"""One module per rule. Each RuleKind that a module defines is found without being registered."""

from __future__ import annotations

import importlib
import inspect
import pkgutil
from functools import cache

from accord.rules.base import RuleKind


@cache
def rule_kinds() -> dict[str, type[RuleKind]]:
    kinds = {}
    for found in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{found.name}")
        for kind in vars(module).values():
            is_own = inspect.isclass(kind) and kind.__module__ == module.__name__
            if is_own and RuleKind in kind.__mro__[1:]:
                if "__dataclass_fields__" not in vars(kind):
                    raise TypeError(f"{kind.__name__} needs @dataclass(frozen=True, kw_only=True).")
                kinds[kind.check] = kind
    return kinds
