from dataclasses import replace

from accord.warehouses import spark
from accord.warehouses.base import Obstacle

_BY_POSITION = Obstacle(
    "This `incremental_strategy` inserts by position, and dbt's model contract would give the "
    "table the contract's order of columns, not the query's.",
    {"incremental_strategy": "^(?:replace_where|microbatch)$"},
    ("incremental",),
)

# Databricks gets no constraints. Its adapter adds them after the bad rows are stored or, under
# `use_materialization_v2`, to an empty table that has already replaced the live one.
WAREHOUSE = replace(
    spark.WAREHOUSE,
    adapter="databricks",
    title="Databricks",
    types={**spark.WAREHOUSE.types, "json": "variant"},
    contract_obstacles=(*spark.WAREHOUSE.contract_obstacles, _BY_POSITION),
    # The adapter casts under `use_materialization_v2`.
    casts_to_data_types=True,
    read_privilege="select",
    table_constraints=frozenset(("not_null",)),
)
