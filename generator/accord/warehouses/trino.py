from accord.contract import patterns
from accord.contract.types import Family
from accord.warehouses.base import LAST_SEMICOLON, PORTABLE_TYPES, RESERVED, Obstacle, Warehouse

_ALSO_RESERVED = """alter between by cube current_path deallocate delete describe drop escape
execute exists extract grouping insert json_array json_exists json_object json_query json_table
json_value listagg normalize prepare recursive rollup skip trim uescape unnest values"""
_OBSTACLES = (
    Obstacle(
        "Under its model contract, dbt makes the table in one statement and fills it in another. "
        "With this `on_table_exists`, that would add the rows again or empty the live table.",
        {"on_table_exists": "^(?:skip|replace)$"},
        ("table", "incremental"),
    ),
    Obstacle(
        "Hive wants the columns of `partitioned_by` last, and dbt's model contract would give "
        "the table the contract's order.",
        {"properties.partitioned_by": "."},
        ("table", "incremental"),
    ),
    LAST_SEMICOLON,
)

# Trino gets no constraints, because only some connectors can create a table with not_null.
WAREHOUSE = Warehouse(
    adapter="trino",
    title="Trino",
    hook_after_commit=False,
    drops_first=True,
    types=PORTABLE_TYPES
    | {
        "string": "varchar",
        "uuid": "uuid",
        "float": "double",
        "double": "double",
        # Without a size, these would round to milliseconds.
        "time": "time(6)",
        "timestamp": "timestamp(6)",
        "timestamptz": "timestamp(6) with time zone",
        "binary": "varbinary",
        "json": "json",
        "array": "array({items})",
        "struct": "row({fields})",
    },
    synonyms={"int": "integer", "double precision": "double"},
    unfit_types=r".*\(max\)|text|numeric.*|decimal|time(stamp)?( with(out)? time zone)?",
    reserved=RESERVED.union(_ALSO_RESERVED.split()),
    missing_pattern_features=frozenset((patterns.INNER_FLAGS,)),
    contract_overlooks=frozenset((Family.FRACTIONAL, Family.TIME, Family.TIMESTAMP)),
    contract_obstacles=_OBSTACLES,
    # Hive keeps milliseconds by default, as Delta does with a zone. Iceberg has no narrow integers.
    unstorable_types=r"\btimestamp\(6\)|\b(?:small|tiny)int\b",
    table_constraints=frozenset(),
    comment_form="inline",
)
