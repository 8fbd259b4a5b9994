"""Libraries that the bare install leaves out."""

from __future__ import annotations

import importlib
from typing import Any

from accord.diagnostics import Diagnostic, InputError


class MissingExtraError(InputError, ImportError):
    """An ImportError to a program, and bad usage to a command."""


def needed(module: str, extra: str = "validate") -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        fix = f'pip install "dbt-accord[{extra}]"'
        message = f"This needs the library `{module.partition('.')[0]}`. Run: {fix}"
        raise MissingExtraError(Diagnostic(None, message)) from error
