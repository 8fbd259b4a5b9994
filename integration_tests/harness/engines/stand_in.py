"""A real dbt adapter with no connection.

sqlglot parses each statement in the warehouse's dialect and translates it, and DuckDB runs it. That
shows what the SQL means to sqlglot, not that the vendor accepts it.
"""

import contextlib
import importlib
import re
import socket
import threading
from pathlib import Path
from types import SimpleNamespace

from harness.engines.base import ZONE, Engine

FILE = "warehouse.duckdb"


class StandIn(Engine):
    backslash_escapes = True
    login = None
    zone = ZONE
    functions = ()
    """DuckDB macros for what sqlglot leaves as it is."""
    type_names = None
    """The warehouse's name for a DuckDB type, where sqlglot's is not the one that it reports."""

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
        connection.create_function("perl_search", _perl_search, ["varchar", "varchar"], "boolean")
        return connection

    @classmethod
    def before_dbt(cls, folder):
        def refuse(*_):
            raise AssertionError("A stand-in opens no connection.")

        socket.socket.connect = socket.getaddrinfo = refuse
        plugin = importlib.import_module(f"dbt.adapters.{cls.adapter}").Plugin
        cls.patch(plugin.adapter, Database(cls, folder))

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
            return [row[0] for row in database.fetch("select schema_name from duckdb_schemas()")]

        def drop(self, relation):
            self.cache_dropped(relation)
            database.run(f"drop {relation.type} if exists {relation}")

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
        return adapter.Column(name, kind)


def _perl_search(text, pattern):
    """DuckDB has no look-around."""
    tokens = re.findall(r"\\x\{\w+\}|\\.|.", pattern, re.DOTALL)
    spelled = (
        r"\Z" if t == r"\z" else rf"\U{t[3:-1]:0>8}" if t.startswith(r"\x{") else t for t in tokens
    )
    return re.search("".join(spelled), text) is not None


class Database:
    def __init__(self, engine, folder):
        self.engine = engine
        self.connection = engine.connect(folder)
        self.lock = threading.RLock()
        self.log = folder / "statements.sql"

    def fetch(self, sql, *parameters):
        with self.lock:
            return self.connection.execute(sql, parameters).fetchall()

    def run(self, sql):
        from dbt_common.exceptions import DbtDatabaseError

        with self.lock:
            with self.log.open("a") as log:
                log.write(f"{sql}\n-- end of statement\n")
            try:
                answer = self.engine.answer(self, sql.strip())
                for statement in [] if answer else self.translated(sql):
                    result = self.connection.execute(statement)
                    answer = [column[0] for column in result.description], result.fetchall()
            except Exception as error:
                raise DbtDatabaseError(f"{error}\n{sql[-1500:]}") from error
            return answer or ([], [])

    def types(self, sql):
        from sqlglot import exp

        (query,) = self.translated(sql)
        types = []
        for name, kind, *_ in self.fetch(f"describe {query}"):
            spelled = exp.DataType.build(kind, "duckdb").sql(self.engine.adapter).lower()
            for pattern, reported in self.engine.type_names.items():
                spelled = re.sub(pattern, reported, spelled)
            types.append((name, spelled))
        return types

    def translated(self, sql):
        import sqlglot
        from sqlglot import exp

        for statement in filter(None, sqlglot.parse(sql, read=self.engine.adapter)):
            if isinstance(statement, exp.Command):
                raise ValueError("sqlglot can't parse this statement.")
            if isinstance(statement, exp.Semicolon):
                continue
            for node in reversed(list(statement.walk())):
                if (new := self.engine.rewrite(node)) is not node:
                    node.replace(new)
            yield from _as_duckdb(statement)


def _as_duckdb(statement):
    from sqlglot import ErrorLevel, exp

    def text(node):
        return node.sql("duckdb", comments=False, unsupported_level=ErrorLevel.IGNORE)

    if isinstance(statement, exp.Create):
        statement.set("properties", None)
        # DuckDB's `create table as` takes no column definitions.
        if isinstance(statement.this, exp.Schema) and (
            query := statement.args.pop("expression", None)
        ):
            yield text(statement)
            yield f"insert into {text(statement.this.this)} {text(query)}"
            return
    yield text(statement)


def call(name, *arguments):
    from sqlglot import exp

    return exp.Anonymous(this=name, expressions=list(arguments))
