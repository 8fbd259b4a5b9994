"""The names that the writer and the reader share."""

ARGUMENTS = {
    "min": "ge",
    "exclusive_min": "gt",
    "max": "le",
    "exclusive_max": "lt",
    "multiple_of": "multiple_of",
    "min_length": "min_length",
    "max_length": "max_length",
}
ITEM_ARGUMENTS = {"min_items": "min_length", "max_items": "max_length"}
TYPES = {
    "string": "str",
    "uuid": "UUID",
    "whole number": "StrictInt",
    "double": "StrictFloat",
    "decimal": "Decimal",
    "boolean": "StrictBool",
    "date": "dt.date",
    "time": "dt.time",
    "timestamp": "dt.datetime",
    "timestamptz": "AwareDatetime",
    "interval": "dt.timedelta",
    "binary": "bytes",
    "json": "JsonValue",
    "any": "Any",
    "struct": "dict[str, Any]",
}
DISTINCT = "AfterValidator(_distinct)"
