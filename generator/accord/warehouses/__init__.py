"""One module per warehouse, named after its dbt adapter. Each defines WAREHOUSE."""

from __future__ import annotations

import importlib
import pkgutil
from functools import cache

from accord.warehouses.base import Warehouse


@cache
def adapters() -> tuple[str, ...]:
    return tuple(found.name for found in pkgutil.iter_modules(__path__) if found.name != "base")


def warehouse(adapter: str) -> Warehouse:
    """An adapter without a module gets what is safe on any warehouse."""
    if adapter not in adapters():
        return Warehouse(adapter, adapter)
    found: Warehouse = importlib.import_module(f"{__name__}.{adapter}").WAREHOUSE
    return found
