import contextlib

from harness.engines.base import ZONE, Engine


class DuckDB(Engine):
    adapter = "duckdb"

    def new_output(self, folder):
        path = str(folder / "warehouse.duckdb")
        return {"type": "duckdb", "path": path, "schema": "main", "settings": {"TimeZone": ZONE}}

    def query(self, output, sql):
        import duckdb

        with contextlib.closing(duckdb.connect(output["path"])) as connection:
            return connection.execute(sql).fetchall()


ENGINE = DuckDB
