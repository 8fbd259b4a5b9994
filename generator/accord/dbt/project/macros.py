"""The macros of a project and of its packages, as text."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from accord.dbt.project.project import DbtProject
from accord.dbt.project.resources import GENERATED_MACROS, read_code
from accord.dbt.project.templates import without_comments
from accord.diagnostics import Position, display_path

_DEFINITION = re.compile(r"(?s)\{%[-+]?\s*(macro|materialization)\s+(\w+)(.*?)\{%[-+]?\s*end\1\b")
# A project's own version of these stands for dbt's, and names no parent itself.
_BUILT_IN = ("ref", "source")


@dataclass(frozen=True)
class MacroDefinition:
    kind: str
    """macro or materialization."""
    name: str
    text: str
    position: Position


def _definitions(project: DbtProject) -> Iterator[MacroDefinition]:
    for folder in project.paths("macro-paths", "macros"):
        for path in sorted(folder.rglob("*.sql")):
            written = read_code(path)
            code = "" if written.startswith(GENERATED_MACROS) else without_comments(written)
            for found in _DEFINITION.finditer(code):
                place = Position(display_path(path), code.count("\n", 0, found.start()) + 1)
                yield MacroDefinition(found[1], found[2], found[3], place)


class MacroLibrary:
    def __init__(self, project: DbtProject) -> None:
        self._project = project

    @cached_property
    def own(self) -> list[MacroDefinition]:
        """The project's own macros, without the ones that Accord has written."""
        return [] if self._project.name == "accord" else list(_definitions(self._project))

    def called(self, name: str) -> list[str]:
        """The text of each macro that the name may mean, by dispatch too."""
        return [] if name in _BUILT_IN else self._by_name.get(name, [])

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        packages = (package for package in self._project.packages() if package.name != "accord")
        found = defaultdict(list)
        for macro in (*self.own, *(each for package in packages for each in _definitions(package))):
            if macro.kind == "macro":
                for name in {macro.name, macro.name.partition("__")[2]}:
                    found[name].append(macro.text)
        return found
