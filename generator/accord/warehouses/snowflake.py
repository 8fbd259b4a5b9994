from accord.contract import patterns
from accord.contract.types import Family
from accord.warehouses.base import (
    COLLATION,
    POSTGRES_STYLE_SYNONYMS,
    POSTGRES_STYLE_TYPES,
    Obstacle,
    Warehouse,
)

# Only these words are quoted, since on Snowflake quotes would keep a name in lower case.
_RESERVED = """all alter and any as between by case cast check column connect constraint create
current current_date current_time current_timestamp current_user delete distinct drop else exists
false following for from grant group having ilike in increment insert intersect into is like
localtime localtimestamp minus not null of on or order qualify regexp revoke rlike row rows sample
select set some start table tablesample then to trigger true try_cast union unique update values
when whenever where window with"""
_ICEBERG = (
    Obstacle(
        f"Under `{key}`, Snowflake refuses some of the types that "
        "dbt's model contract would ask for.",
        {key: pattern},
        ("table", "incremental", "dynamic_table", "snapshot"),
        refuses_types=True,
    )
    for key, pattern in (("table_format", "iceberg"), ("catalog_name", "."))
)
_OVERWRITE = Obstacle(
    "On Snowflake, `insert_overwrite` fills columns by position, "
    "and dbt's model contract may put them in another order than the query's.",
    {"incremental_strategy": "^insert_overwrite$"},
    ("incremental",),
)

WAREHOUSE = Warehouse(
    adapter="snowflake",
    title="Snowflake",
    hook_after_commit=False,
    default_strategy="merge",
    may_keep_delete=True,
    keeps_delete=True,
    types={kind: name for kind, name in POSTGRES_STYLE_TYPES.items() if kind != "interval"}
    | {
        "uuid": "text",
        "timestamp": "timestamp_ntz",
        "timestamptz": "timestamp_tz",
        "timestamp_ltz": "timestamp_ltz",
        "binary": "binary",
        "json": "variant",
        "array": "array",
        "struct": "object",
    },
    synonyms=POSTGRES_STYLE_SYNONYMS
    | {"varchar": "text", "string": "text", "number": "numeric", "number(38,0)": "integer"},
    # A bare number has no decimals.
    unfit_types=r".*\(max\)|decimal|numeric|number",
    reserved=frozenset(_RESERVED.split()),
    folds_to_upper_case=True,
    missing_pattern_features=frozenset(
        (
            patterns.LOOK_AROUND,
            patterns.BACK_REFERENCE,
            patterns.UNICODE_CLASS,
            patterns.INNER_FLAGS,
            patterns.TEXT_ANCHOR_AMONG_LINES,
        )
    ),
    contract_obstacles=(*_ICEBERG, _OVERWRITE, COLLATION),
    constraints=frozenset(("not_null",)),
    contract_overlooks=frozenset((Family.FRACTIONAL, Family.WHOLE, Family.TIME, Family.TIMESTAMP)),
    has_narrow_integers=False,
)
