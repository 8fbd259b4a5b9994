"""An embedded DuckDB for one validation, with a scratch folder."""

from __future__ import annotations

import itertools
import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from accord.extras import needed

duckdb = needed("duckdb")
DatabaseError: type[Exception] = duckdb.Error
Show = Callable[[str], None]
THREADS = min(os.cpu_count() or 1, 8)
_MEGABYTES_A_THREAD, _MEGABYTES_A_COLUMN = 128, 1


class Table(NamedTuple):
    """A query's answer, as the macros know it."""

    column_names: list[str]
    rows: list[tuple[Any, ...]]


def literal(text: str) -> str:
    quoted = text.encode(errors="replace").decode().replace("'", "''")
    return "'" + quoted.replace("\0", "' || chr(0) || '") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def path_literal(path: Path) -> str:
    """A path as a SQL literal, with `[`, `*` and `?` escaped so that DuckDB sees no glob."""
    return literal(_unglobbed(path))


def _unglobbed(path: Path) -> str:
    return re.sub(r"[\[*?]", r"[\g<0>]", os.path.abspath(path))


def first_line(error: Exception) -> str:
    line = str(error).partition("\n")[0].partition("Error: ")[2].rstrip(". ") or str(error)
    return re.sub(r' in file "[^"]*accord_\d+",?', "", line)


@cache
def inner_types(name: str) -> dict[str, str]:
    """The types of a struct's fields by name, or of a list's items under the name `child`."""
    with duckdb.connect() as connection:
        return {key: str(inner) for key, inner in connection.sqltype(name).children}


class Database:
    def __init__(self, connection: Any, folder: Path) -> None:
        self.connection, self._folder = connection, folder
        self._numbers = itertools.count(1)
        self.files_in_use: list[Path] = []
        self.stage = ""
        self._megabytes, self._may_retry = 0, False
        self._allow(_MEGABYTES_A_THREAD)

    def _allow(self, megabytes_a_thread: int) -> None:
        self._megabytes = max(self._megabytes, max(THREADS, 2) * megabytes_a_thread)
        self.query(f"set memory_limit = '{self._megabytes}MB'")

    def query(self, sql: str) -> Table:
        try:
            cursor = self.connection.execute(str(sql))
        except duckdb.OutOfMemoryException:
            if not self._may_retry:
                raise
            # Some work can't spill, such as an exact percentile, so retry without the memory limit.
            self._may_retry = False
            cursor = self.connection.execute(f"reset memory_limit; {sql}")
        return Table([column[0] for column in cursor.description or ()], cursor.fetchall())

    def types(self, rows: str) -> dict[str, str]:
        return {row[0]: row[1] for row in self.query(f"describe select * from {rows}").rows}

    def new_name(self) -> str:
        return f"accord_{next(self._numbers)}"

    def create(self, kind: str, query: str) -> str:
        """Creates a `table` or a `view` from the query, and returns its name."""
        name = self.new_name()
        if kind == "table":
            # Each thread holds blocks of each column while it writes, and those can't spill.
            self._allow(_MEGABYTES_A_COLUMN * len(self.types(f"({query})")))
        self.query(f"create {kind} {name} as {query}")
        return name

    def scratch_file(self, suffix: str = "") -> Path:
        return self._folder / (self.new_name() + suffix)

    def seal(self) -> None:
        """From here on, a contract's SQL can reach the data and no other file."""
        paths = {name for p in self.files_in_use for name in (os.path.abspath(p), _unglobbed(p))}
        self.query(f"set allowed_paths = [{', '.join(map(literal, paths))}]::varchar[]")
        self.query(f"set allowed_directories = [{literal(str(self._folder))}]")
        self.query("set allowed_configs = ['memory_limit']")
        self.query("set enable_external_access = false; set lock_configuration = true")
        # A retry is safe only now. Earlier queries may read a stream, which can't be read twice.
        self._may_retry = True


@contextmanager
def opened(show: Show | None = None) -> Iterator[Database]:
    with tempfile.TemporaryDirectory(prefix="accord-") as folder:
        settings = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "threads": THREADS,
            "temp_directory": os.path.join(folder, "spilled"),
        }
        with duckdb.connect(config=settings) as connection:
            connection.execute("set timezone = 'UTC'; set python_enable_replacements = false")
            connection.execute(
                f"set enable_progress_bar = {bool(show)}; set enable_progress_bar_print = false"
            )
            database = Database(connection, Path(folder))
            with _reporting(database, show):
                yield database


@contextmanager
def _reporting(database: Database, show: Show | None) -> Iterator[None]:
    done = threading.Event()

    def report() -> None:
        while show and not done.wait(0.25):
            percent = database.connection.query_progress()
            show(f"{database.stage} ({percent:.0f}%)" if percent > 0 else database.stage)

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield
    except RuntimeError as error:
        # DuckDB's way to pass on Ctrl-C.
        raise KeyboardInterrupt if "interrupted" in str(error) else error from None
    finally:
        done.set()
        reporter.join()
