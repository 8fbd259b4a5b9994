"""The databases. Each runs in a zone far from UTC, so that a rule that leans on the zone fails."""

import contextlib
import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from servers import free_port

ZONE = "Pacific/Auckland"


class DuckDB:
    name = "duckdb"

    def new_output(self, folder):
        path = str(folder / "warehouse.duckdb")
        return {"type": "duckdb", "path": path, "schema": "main", "settings": {"TimeZone": ZONE}}

    def query(self, output, sql):
        import duckdb

        with contextlib.closing(duckdb.connect(output["path"])) as connection:
            return connection.execute(sql).fetchall()


def postgres_binaries():
    folders = [Path(found).parent for found in [shutil.which("initdb")] if found]
    if shutil.which("pg_config"):
        asked = subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True)
        folders.append(Path(asked.stdout.strip()))
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    return next((folder for folder in folders if (folder / "pg_ctl").exists()), None)


class Postgres:
    name = "postgres"

    def __init__(self, port):
        self.login = {"host": "127.0.0.1", "port": port, "user": "accord", "password": ""}
        self.numbers = itertools.count()

    @classmethod
    @contextlib.contextmanager
    def throwaway(cls):
        binaries, port = postgres_binaries(), free_port()
        as_owner = ["runuser", "-u", "postgres", "--"] if os.geteuid() == 0 else []
        with tempfile.TemporaryDirectory(prefix="accord-postgres-") as folder:
            if as_owner:
                shutil.chown(folder, "postgres")

            def run(program, *arguments):
                command = [*as_owner, binaries / program, "-D", f"{folder}/data", *arguments]
                subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL)

            run("initdb", "-U", "accord", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
            options = f"-p {port} -h 127.0.0.1 -k {folder} -c fsync=off -c timezone={ZONE}"
            run("pg_ctl", "-o", options, "-l", f"{folder}/log", "-w", "start")
            try:
                yield cls(port)
            finally:
                run("pg_ctl", "-m", "immediate", "stop")

    def new_output(self, folder):
        database = f"case_{next(self.numbers)}"
        self.query({"dbname": "postgres"}, f"create database {database}")
        return {"type": "postgres", **self.login, "dbname": database, "schema": "public"}

    def query(self, output, sql):
        import psycopg2

        with contextlib.closing(psycopg2.connect(**self.login, dbname=output["dbname"])) as link:
            link.autocommit = True
            cursor = link.cursor()
            cursor.execute(sql)
            return cursor.fetchall() if cursor.description else []
