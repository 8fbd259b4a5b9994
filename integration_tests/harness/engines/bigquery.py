from types import SimpleNamespace
from typing import ClassVar

from harness.engines.stand_in import StandIn
from harness.translation import call

LONGEST_QUERY = 1024 * 1024


class BigQuery(StandIn):
    adapter = "bigquery"
    quote = "`"
    login: ClassVar = {"method": "oauth-secrets", "token": "none"}
    zone = "UTC"
    functions = (
        """google_type(x) as case typeof(x) when 'TIMESTAMP' then 'DATETIME'
        when 'TIMESTAMP WITH TIME ZONE' then 'TIMESTAMP' else typeof(x) end""",
    )
    type_names: ClassVar = {r"numeric\([\d, ]+\)": "numeric", r"\bbool\b": "boolean"}

    @classmethod
    def rewrite(cls, node):
        from sqlglot import exp

        if isinstance(node, exp.DataTypeParam) and node.find_ancestor(exp.Cast):
            raise ValueError("Parameterized types are not allowed in CAST expressions.")
        if isinstance(node, exp.Values) and not isinstance(node.parent, exp.Insert):
            raise ValueError("VALUES is not a table.")
        if isinstance(node, exp.Typeof):
            return call("google_type", node.this)
        if isinstance(node, exp.DataType) and node.is_type("decimal", "bigdecimal"):
            return exp.DataType.build(f"decimal(38, {9 if node.is_type('decimal') else 12})")
        return node

    @classmethod
    def answer(cls, database, sql):
        if len(sql) > LONGEST_QUERY:
            raise ValueError("The query is too large.")

    @classmethod
    def patch(cls, adapter, database):
        from dbt.adapters.base import BaseAdapter

        def table(self, relation):
            """A table called `by_COLUMN` is partitioned by that, and requires a filter."""
            field = relation.identifier.partition("by_")[2]
            ranged = field == "id"
            partitioning = SimpleNamespace(field=field)
            return SimpleNamespace(
                require_partition_filter=bool(field),
                time_partitioning=None if ranged else partitioning,
                range_partitioning=partitioning if ranged else None,
            )

        super().patch(adapter, database)
        adapter.get_relation = BaseAdapter.get_relation
        adapter.get_columns_in_select_sql = adapter.get_column_schema_from_query
        adapter.get_bq_table = table
        adapter.is_replaceable = lambda *_: True


ENGINE = BigQuery
