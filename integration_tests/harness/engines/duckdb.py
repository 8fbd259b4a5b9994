import contextlib

from harness.engines.base import ZONE, Engine


class DuckDB(Engine):
    adapter = "duckdb"

    @classmethod
    def unconnected_output(cls):
        return {"type": "duckdb"}

    def new_output(self, folder):
        path = str(folder / "warehouse.duckdb")
        return {"type": "duckdb", "path": path, "schema": "main", "settings": {"TimeZone": ZONE}}

    def query(self, output, sql):
        import duckdb

        # dbt v2 brings an older DuckDB, which must be able to open a file that is made here.
        settings = {"storage_compatibility_version": "v1.5.0"}
        with contextlib.closing(duckdb.connect(output["path"], config=settings)) as connection:
            return connection.execute(sql).fetchall()


ENGINE = DuckDB
