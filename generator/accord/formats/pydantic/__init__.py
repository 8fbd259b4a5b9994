"""Models of pydantic 2."""

from __future__ import annotations

from pathlib import Path

from accord.formats.registry import Format, Schema, later
from accord.formats.shared.links import Links


def _read(path: Path, name: str, links: Links) -> dict[str, Schema] | None:
    is_python = path.suffix.lower() == ".py"
    return {name: later("pydantic.reader", "pydantic_schema")(path)} if is_python else None


FORMAT = Format("pydantic", read_own_file=_read, export=later("pydantic.writer", "pydantic_export"))
