"""Writes files so that each is whole, old or new, whenever the process stops."""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

from accord.diagnostics import Position, cause_and_fix, display_path, problem


@dataclass(frozen=True)
class FileChange:
    """A file's old and new content. None stands for a file that does not exist."""

    path: Path
    old: bytes | None
    new: bytes | None


def one_at_a_time(root: Path) -> AbstractContextManager[object]:
    """Makes a second run in the same project wait for the first."""
    from filelock import FileLock

    name = hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:16]
    return FileLock(Path(tempfile.gettempdir(), f"accord-{name}.lock"), mode=0o666)


def _staged(path: Path) -> Path:
    """The temporary file for a path.

    Its name is fixed, so that the next run reuses what a killed run left. dbt ignores the file.
    """
    real = Path(os.path.realpath(path))
    return real.with_name(f".{real.name}.accord-tmp")


def write_all(changes: Iterable[FileChange]) -> None:
    """Stages every file before it replaces any, so that a full disk changes nothing."""
    pending = sorted(changes, key=lambda change: change.new is None)
    try:
        for change in pending:
            _stage(change)
        for change in pending:
            if change.new is None:
                change.path.unlink()
                with suppress(OSError):  # The folder goes only if that was its last file.
                    change.path.parent.rmdir()
            else:
                os.replace(_staged(change.path), os.path.realpath(change.path))
    except OSError as error:
        message = f"Can't write the file: {cause_and_fix(error)}"
        raise problem(Position(display_path(change.path)), message) from error
    finally:
        for change in pending:
            with suppress(OSError):
                _staged(change.path).unlink()


def _stage(change: FileChange) -> None:
    path = change.path
    if (path.read_bytes() if path.exists() else None) != change.old:
        raise problem(
            Position(display_path(path)),
            "The file changed while Accord was working. Run the command again.",
        )
    if change.old is not None and not os.access(path, os.W_OK):
        raise problem(Position(display_path(path)), "The file is read-only. Make it writable.")
    if change.new is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        _staged(path).write_bytes(change.new)
        if change.old is not None:
            shutil.copymode(path, _staged(path))
