"""Places in files, and what is wrong there."""

from __future__ import annotations

import difflib
import errno
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple


class Position(NamedTuple):
    """Lines and columns count from 1."""

    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Span(NamedTuple):
    """The end is exclusive."""

    start: Position
    end: Position

    def holds(self, position: Position) -> bool:
        return self.start <= position < self.end


@dataclass(frozen=True)
class Diagnostic:
    position: Position | None
    message: str


class InputError(Exception):
    """Bad input or usage. Commands print each diagnostic and exit 2."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        places = (f"{d.position}: " if d.position else "" for d in self.diagnostics)
        return "\n".join(p + d.message for p, d in zip(places, self.diagnostics, strict=True))


def problem(position: Position | None, message: str) -> InputError:
    return InputError(Diagnostic(position, message))


@dataclass
class Report:
    """Gathers diagnostics, so that one run shows them all."""

    errors: list[Diagnostic] = field(default_factory=list)
    warnings: list[Diagnostic] = field(default_factory=list)

    def error(self, position: Position | None, message: str) -> None:
        self.errors.append(Diagnostic(position, message))

    def warn(self, position: Position | None, message: str) -> None:
        self.warnings.append(Diagnostic(position, message))

    @contextmanager
    def collecting(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.errors.extend(error.diagnostics)

    def stop_on_errors(self) -> None:
        if self.errors:
            raise InputError(*self.errors)


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_lower_case = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower()[:200], by_lower_case, cutoff=cutoff)
    # People rarely get the start of a word wrong.
    close.sort(key=lambda choice: choice[:2] != word.lower()[:2])
    return by_lower_case[close[0]] if close else None


def suggest(word: str, choices: Iterable[str], without_any: str = "There are none.") -> str:
    """A sentence with the nearest valid spelling, or else the choices."""
    options = list(dict.fromkeys(choices))
    if match := nearest(word, options):
        return f"Did you mean `{match}`?"
    if not options:
        return without_any
    more = f", and {len(options) - 25} more" if len(options) > 25 else ""
    return f"Use one of: {', '.join(options[:25])}{more}."


def cause_and_fix(error: OSError) -> str:
    """What the operating system said, and what to do about it."""
    fixes = {
        errno.EACCES: "Give your user access to it",
        errno.ENOSPC: "Free some disk space",
        errno.EISDIR: "Put a file in that folder's place",
    }
    fix = fixes.get(error.errno or 0, "Remove that cause")
    return f"{error.strerror or error}. {fix}, and run the command again."


def display_path(path: os.PathLike[str]) -> str:
    """A path as the user would type it from the current folder."""
    absolute = os.path.abspath(path)
    return absolute.removeprefix(os.path.join(os.getcwd(), ""))


def limit_to_show(limit: str | None) -> str:
    """Leaves out `no offending row`, which the history has for a rule without a tolerance."""
    return re.sub(r"(^|, )no offending row$", "", limit or "")


def with_limit(message: str, limit: str | None) -> str:
    """A rule's result with its limit, such as `2 offending rows (limit: min 0)`."""
    shown = limit_to_show(limit)
    return f"{message} (limit: {shown})" if shown else message


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
