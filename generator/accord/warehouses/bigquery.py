from dataclasses import replace

from accord.contract import patterns
from accord.warehouses.base import (
    COLLATION,
    LAST_SEMICOLON,
    QUERY,
    RECURSION,
    RESERVED,
    Obstacle,
    Warehouse,
)

_ALSO_RESERVED = """assert_rows_modified at between by contains cube current define enum escape
exclude exists extract following graph_table grouping groups hash if ignore interval lookup merge
new no nulls of over partition preceding proto qualify range recursive respect rollup rows set
struct treat unbounded unnest within"""
_OBSTACLES = (
    RECURSION,
    COLLATION,
    Obstacle(
        "dbt's model contract reads the query before `_dbt_max_partition` is declared.",
        {QUERY: r"\b_dbt_max_partition\b"},
        ("incremental",),
    ),
    Obstacle(
        "dbt has no model contract for a table with `time_ingestion_partitioning`.",
        {"partition_by.time_ingestion_partitioning": "true"},
        ("table", "incremental"),
    ),
    Obstacle(
        "`copy_partitions` needs new rows with just the stored table's schema, "
        "and dbt's model contract may give them another order or other constraints.",
        {"partition_by.copy_partitions": "true"},
        ("incremental",),
    ),
    Obstacle(
        "Under its model contract, dbt replaces the listed `partitions` without the `sql_header`, "
        "whose variables and functions they may need.",
        {"partitions": ".", "sql_header": r"\b(?:declare|function)\b"},
        ("incremental",),
    ),
    replace(LAST_SEMICOLON, materializations=("view",)),
)


class BigQuery(Warehouse):
    def sized_type(self, kind: str, size: int, scale: int) -> str:
        """No type gets a size: dbt's model contract casts to it, and a cast takes no size."""
        too_wide = kind == "decimal" and (scale > 9 or size - scale > 29)
        return "bignumeric" if too_wide else super().sized_type(kind, size, scale)


WAREHOUSE = BigQuery(
    adapter="bigquery",
    title="BigQuery",
    hook_after_commit=False,
    drops_first=True,
    types={
        "string": "string",
        "varchar": "string",
        "uuid": "string",
        "smallint": "smallint",
        "integer": "integer",
        "bigint": "bigint",
        "decimal": "numeric",
        "float": "float64",
        "real": "float64",
        "double": "float64",
        "boolean": "boolean",
        "date": "date",
        "time": "time",
        "timestamp": "timestamp",
        "timestamp_ntz": "datetime",
        "timestamptz": "timestamp",
        "interval": "interval",
        "binary": "bytes",
        "json": "json",
        "array": "array<{items}>",
        "struct": "struct<{fields}>",
    },
    synonyms={"int64": "bigint", "integer": "bigint", "bool": "boolean", "decimal": "numeric"},
    unfit_types=r".*\(.*|varchar|real|double.*|timestamptz",
    max_precision=76,
    reserved=RESERVED.union(_ALSO_RESERVED.split()),
    missing_pattern_features=frozenset((patterns.LOOK_AROUND, patterns.BACK_REFERENCE)),
    constraints=frozenset(("not_null",)),
    constrains_arrays=False,
    pseudo_columns=frozenset(("_partitiontime", "_partitiondate")),
    contract_obstacles=_OBSTACLES,
    # A cast takes no size, and dbt warns of the bare name.
    unsized_decimal="numeric /* 38,9 */",
    has_sessions=False,
    nests_arrays=False,
    read_privilege="roles/bigquery.dataViewer",
    comment_form="options",
    has_narrow_integers=False,
)
