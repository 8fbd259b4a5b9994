from accord.contract import patterns
from accord.warehouses.base import (
    POSTGRES_STYLE_SYNONYMS,
    POSTGRES_STYLE_TYPES,
    RESERVED,
    Warehouse,
)

WAREHOUSE = Warehouse(
    adapter="postgres",
    title="PostgreSQL",
    types=POSTGRES_STYLE_TYPES,
    synonyms=POSTGRES_STYLE_SYNONYMS,
    reserved=RESERVED,
    max_precision=1000,
    missing_pattern_features=frozenset((patterns.UNICODE_CLASS, patterns.INNER_FLAGS)),
    max_pattern_repeat=255,
    has_structs=False,
    has_grants=True,
    contract_checks_sizes=False,
    errors_quote_rows=True,
)
