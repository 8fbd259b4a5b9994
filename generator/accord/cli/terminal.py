"""Output for people: progress, tables, diagnostics and diffs."""

from __future__ import annotations

import difflib
import json
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import click

from accord.dbt.project.writing import FileChange
from accord.diagnostics import Diagnostic, Position, display_path
from accord.markup import one_line, visible
from accord.waiting import Wait, tell_watchers, waiting, watched_by

if TYPE_CHECKING:
    from accord.formats.shared.sheet import Omission

_LEVEL_COLOURS = {"error": "red", "warning": "yellow"}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_LONGEST_DIFF = 20_000
_WIDEST_CELL = 60
_QUIET_SECONDS = 0.3
"""A wait that is shorter than this is not shown, so that quick commands don't flicker."""


def say(text: str = "", *, err: bool = False) -> None:
    click.echo(visible(text), err=err)


def progress() -> AbstractContextManager[Callable[[str], None]]:
    """For work with several steps. It gives a function to call with the name of each step."""
    return waiting()


@contextmanager
def showing_progress() -> Iterator[None]:
    """On a terminal, keeps one line of standard error up to date with what is being waited for."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield
        return
    shown, done = "", threading.Event()

    def draw(wait: Wait | None) -> None:
        nonlocal shown
        line = ""
        if wait and (seconds := time.monotonic() - wait.began) >= _QUIET_SECONDS:
            # A line that wraps could not be erased.
            line = f"{one_line(wait.text)} ({seconds:.0f} s)"[: _width_of_stderr() - 1]
        if line != shown:
            click.echo(f"\r\x1b[K{line}", nl=False, err=True)
            shown = line

    def keep_drawing() -> None:
        while not done.wait(0.1):
            tell_watchers()

    with watched_by(draw):
        threading.Thread(target=keep_drawing, daemon=True).start()
        try:
            yield
        finally:
            done.set()


def _width_of_stderr() -> int:
    with suppress(OSError):
        return os.get_terminal_size(sys.stderr.fileno()).columns or 80
    return 80


def print_json(data: Any) -> None:
    click.echo(json.dumps(data, indent=2, default=str))


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    """If the table is wider than the terminal, its last columns are left out and listed below."""

    def cell(value: Any) -> str:
        text = (
            "NULL"
            if value is None
            else visible(str(value)).replace("\n", "\\n").replace("\t", "\\t")
        )
        # Without quotes, an empty text or a space at either end would be invisible.
        text = f"'{text}'" if text != text.strip() or not text else text
        return text if len(text) <= _WIDEST_CELL else f"{text[: _WIDEST_CELL - 3]}..."

    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    columns = [[cell(name), *(cell(row[name]) for row in rows)] for name in rows[0]]
    widths = [max(map(len, column)) for column in columns]
    shown = max(sum(end <= room for end in accumulate(width + 2 for width in widths)), 1)
    for line in zip(*columns[:shown], strict=True):
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())
    if hidden := [column[0] for column in columns[shown:]]:
        say(f"Not shown: {', '.join(hidden)}. `--format json` has every column.")


def _in_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return sorted(dict.fromkeys(diagnostics), key=lambda d: d.position or Position(""))


def print_diagnostics(level: str, diagnostics: Iterable[Diagnostic]) -> None:
    label = click.style(f"{level}:", fg=_LEVEL_COLOURS[level], bold=True)
    for diagnostic in _in_order(diagnostics):
        place = f"{visible(str(diagnostic.position))}: " if diagnostic.position else ""
        click.echo(f"{place}{label} {visible(diagnostic.message)}", err=True)


def print_omissions(omissions: Iterable[Omission]) -> None:
    for clause, position, reason in omissions:
        say(f"{position}: not held: {clause}: {reason}", err=True)


def diagnostics_data(diagnostics: Iterable[Diagnostic]) -> list[dict[str, Any]]:
    nowhere = {"file": None, "line": None, "column": None}
    return [
        {**(d.position._asdict() if d.position else nowhere), "message": d.message}
        for d in _in_order(diagnostics)
    ]


def print_diff(change: FileChange) -> None:
    name = display_path(change.path)
    old, new = ((side or b"").decode().splitlines() for side in (change.old, change.new))
    if len(old) + len(new) > _LONGEST_DIFF:
        # difflib is quadratic on files as repetitive as these, so only the first change is shown.
        same = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(old))
        start = max(min(same, len(new)) - 3, 0)
        name, old, new = f"{name}, from line {start + 1}", old[start:][:200], new[start:][:200]
    for line in difflib.unified_diff(old, new, name, f"{name} (generated)", lineterm=""):
        click.secho(visible(line), fg=_DIFF_COLOURS.get(line[:1]))
