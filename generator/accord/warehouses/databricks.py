from dataclasses import replace

from accord.warehouses import spark

WAREHOUSE = replace(
    spark.WAREHOUSE,
    adapter="databricks",
    title="Databricks",
    types={**spark.WAREHOUSE.types, "json": "variant"},
    constraints=frozenset(("not_null",)),
    read_privilege="select",
)
