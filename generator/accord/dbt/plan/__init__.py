"""From contracts to dbt YAML, with a ledger of what enforces each clause."""
