"""A real dbt adapter with no connection.

sqlglot parses each statement in the warehouse's dialect and translates it, and DuckDB runs it. That
shows what the SQL means to sqlglot, not that the vendor accepts it.
"""

import contextlib
import importlib
import socket
from pathlib import Path
from types import SimpleNamespace

from harness.engines.base import ZONE, Engine
from harness.translation import Database, perl_search

FILE = "warehouse.duckdb"


class StandIn(Engine):
    backslash_escapes = True
    login = None
    zone = ZONE
    driver_tells_sizes = True
    drop_option = ""
    functions = ()
    """DuckDB macros for what sqlglot leaves as it is."""
    type_names = None
    """The warehouse's name for a DuckDB type, where sqlglot's is not the one that it reports."""

    @classmethod
    def unconnected_output(cls):
        return cls().new_output(Path())

    def new_output(self, folder):
        target = {"type": self.adapter, "database": "warehouse", "schema": "main", **self.login}
        return target | {"stand_in_folder": str(folder)}

    def query(self, output, sql):
        with contextlib.closing(self.connect(Path(output["stand_in_folder"]))) as connection:
            return connection.execute(sql).fetchall()

    @classmethod
    def connect(cls, folder):
        import duckdb

        connection = duckdb.connect(str(folder / FILE))
        connection.execute(f"set TimeZone = '{cls.zone}'")
        for function in cls.functions:
            connection.execute(f"create temporary macro {function}")
        connection.create_function("perl_search", perl_search, ["varchar", "varchar"], "boolean")
        return connection

    @classmethod
    def before_dbt(cls, folder):
        def refuse(*_):
            raise AssertionError("A stand-in opens no connection.")

        socket.socket.connect = socket.getaddrinfo = refuse
        plugin = importlib.import_module(f"dbt.adapters.{cls.adapter}").Plugin
        cls.patch(plugin.adapter, cls.database(folder))

    @classmethod
    def database(cls, folder):
        return Database(cls, folder)

    @classmethod
    def accepted(cls, database, statement):
        """Is told each statement that DuckDB has run, as the adapter sent it."""

    @classmethod
    def rewrite(cls, node):
        """Mends what sqlglot would translate wrongly."""
        return node

    @classmethod
    def answer(cls, database, sql):
        """(names, rows) for a statement that asks the catalog, else None."""

    @classmethod
    def patch(cls, adapter, database):
        """Replaces the connection, and the calls that ask the vendor's catalog."""
        from dbt.adapters.contracts.connection import AdapterResponse, ConnectionState
        from dbt_common.clients.agate_helper import table_from_data_flat

        def open_connection(connection):
            connection.state, connection.handle = ConnectionState.OPEN, SimpleNamespace()
            return connection

        def execute(self, sql, auto_begin=False, fetch=False, limit=None, **_):
            names, rows = database.run(sql)
            table = table_from_data_flat(
                [dict(zip(names, row, strict=True)) for row in rows], names
            )
            return AdapterResponse("OK"), table

        def relations(self, schema):
            listed = "select table_name, table_type from information_schema.tables"
            listed += " where lower(table_schema) = lower(?)"
            return [
                cls.relation(self, schema, name, "view" if kind == "VIEW" else "table")
                for name, kind in database.fetch(listed, schema.schema)
            ]

        def columns(self, sql):
            return [cls.column(self, name, kind) for name, kind in database.types(sql)]

        def schemas(self, name):
            return [
                row[0]
                for row in database.fetch("select schema_name from information_schema.schemata")
            ]

        def drop(self, relation):
            self.cache_dropped(relation)
            database.run(f"drop {relation.type or 'table'} if exists {relation} {cls.drop_option}")

        manager = adapter.ConnectionManager
        manager.open = staticmethod(open_connection)
        manager.execute = execute
        manager.add_query = lambda self, sql, *_, **__: (database.run(sql), None)
        for name in (
            "begin",
            "commit",
            "release",
            "cleanup_all",
            "rollback_if_open",
            "clear_transaction",
        ):
            setattr(manager, name, lambda *_: None)
        adapter.list_schemas = schemas
        adapter.check_schema_exists = lambda self, name, schema: (
            schema.lower() in map(str.lower, schemas(self, name))
        )
        adapter.create_schema = lambda self, relation: database.fetch(
            f"create schema if not exists {relation.schema}"
        )
        adapter.drop_schema = lambda self, relation: database.fetch(
            f"drop schema {relation.schema} cascade"
        )
        adapter.list_relations_without_caching = relations
        adapter.drop_relation = drop
        adapter.get_column_schema_from_query = columns
        adapter.get_columns_in_relation = lambda self, relation: columns(
            self, f"select * from {relation}"
        )

    @classmethod
    def relation(cls, adapter, schema, name, kind):
        return adapter.Relation.create(schema.database, schema.schema, name, kind)

    @classmethod
    def column(cls, adapter, name, kind):
        return adapter.Column(name, kind if cls.driver_tells_sizes else kind.partition("(")[0])
