from dataclasses import replace

from accord.warehouses import spark

# It gets no constraints. Its adapter adds them after the bad rows are stored or, under
# `use_materialization_v2`, to an empty table that has already replaced the live one.
WAREHOUSE = replace(
    spark.WAREHOUSE,
    adapter="databricks",
    title="Databricks",
    types={**spark.WAREHOUSE.types, "json": "variant"},
    read_privilege="select",
    table_constraints=frozenset(("not_null",)),
)
