"""An adapter that Accord does not know."""

import contextlib
import sqlite3
from pathlib import Path

from harness.engines.base import Engine


class SQLite(Engine):
    adapter = "sqlite"
    runs_whole_suite = False

    @classmethod
    def unconnected_output(cls):
        return cls().new_output(Path())

    def new_output(self, folder):
        files = {
            "schemas_and_paths": {"main": str(folder / "main.db")},
            "schema_directory": str(folder),
        }
        return {"type": "sqlite", "database": "database", "schema": "main", "threads": 1, **files}

    def query(self, output, sql):
        with contextlib.closing(sqlite3.connect(output["schemas_and_paths"]["main"])) as link:
            return link.execute(sql).fetchall()


ENGINE = SQLite
