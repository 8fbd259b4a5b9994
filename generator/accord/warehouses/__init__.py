"""One module per warehouse, named after its dbt adapter. Each defines WAREHOUSE."""

from __future__ import annotations

import importlib
import pkgutil

from accord.diagnostics import Position, problem, suggest
from accord.warehouses.base import Warehouse


def adapters() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if module.name != "base"]


def warehouse(adapter: str, position: Position | None = None) -> Warehouse:
    if adapter not in adapters():
        message = f"Accord does not support the adapter `{adapter}`. {suggest(adapter, adapters())}"
        raise problem(position, f"{message} Set it with --adapter, or `adapter` in accord.yml.")
    found: Warehouse = importlib.import_module(f"{__name__}.{adapter}").WAREHOUSE
    return found
