"""One module per warehouse, named after its dbt adapter. Each defines WAREHOUSE."""

from __future__ import annotations

import importlib
import pkgutil

from accord.warehouses.base import Warehouse


def adapters() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if module.name != "base"]


def warehouse(adapter: str) -> Warehouse:
    """An adapter without a module gets what is safe on any warehouse."""
    if adapter not in adapters():
        return Warehouse(adapter, adapter)
    found: Warehouse = importlib.import_module(f"{__name__}.{adapter}").WAREHOUSE
    return found
