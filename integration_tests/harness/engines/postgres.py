import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness.engines.base import ZONE, Engine
from servers import free_port


def postgres_binaries():
    folders = [Path(found).parent for found in [shutil.which("initdb")] if found]
    if shutil.which("pg_config"):
        asked = subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True)
        folders.append(Path(asked.stdout.strip()))
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    return next((folder for folder in folders if (folder / "pg_ctl").exists()), None)


@contextlib.contextmanager
def running_postgres(binaries, as_owner):
    """Gives the port. `as_owner` goes before each command."""
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="accord-postgres-") as folder:
        if "postgres" in as_owner:
            shutil.chown(folder, "postgres")

        def run(program, *arguments):
            command = [*as_owner, binaries / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "accord", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "-N")
        options = f"-p {port} -h 127.0.0.1 -k {folder} -c fsync=off -c timezone={ZONE}"
        run("pg_ctl", "-o", options, "-l", f"{folder}/log", "-w", "start")
        try:
            yield port
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


class Postgres(Engine):
    adapter = "postgres"

    @property
    def login(self):
        return {"host": "127.0.0.1", "port": self.port, "user": "accord", "password": ""}

    @classmethod
    def missing(cls):
        return None if postgres_binaries() else "PostgreSQL's initdb and pg_ctl"

    @classmethod
    @contextlib.contextmanager
    def started(cls):
        as_owner = ["runuser", "-u", "postgres", "--"] if os.geteuid() == 0 else []
        with running_postgres(postgres_binaries(), as_owner) as port:
            yield cls(port)

    def new_output(self, folder):
        database = self.new_name()
        self.query({"dbname": "postgres"}, f"create database {database}")
        return {"type": "postgres", **self.login, "dbname": database, "schema": "public"}

    def query(self, output, sql):
        import psycopg2

        with contextlib.closing(psycopg2.connect(**self.login, dbname=output["dbname"])) as link:
            link.autocommit = True
            cursor = link.cursor()
            cursor.execute(sql)
            return cursor.fetchall() if cursor.description else []


ENGINE = Postgres
