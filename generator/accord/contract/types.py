"""Column types, and the names that warehouses give them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache

from accord.diagnostics import suggest


class Family(Enum):
    TEXT = "text"
    WHOLE = "whole number"
    FRACTIONAL = "fractional number"
    NUMBER = "number"
    BOOLEAN = "boolean"
    DATE = "date"
    TIME = "time"
    TIMESTAMP = "timestamp"
    INTERVAL = "interval"
    BINARY = "binary"
    JSON = "json"
    ARRAY = "array"
    STRUCT = "struct"
    ANY = "any"


NUMERIC = frozenset((Family.WHOLE, Family.FRACTIONAL, Family.NUMBER))
DATED = frozenset((Family.DATE, Family.TIMESTAMP))

# Each type with its family and its synonyms.
_TYPES: dict[str, tuple[Family, str]] = {
    "string": (Family.TEXT, "text, str, varchar, varchar2, nvarchar, char, nchar, bpchar, "
               "character, character varying, clob, longtext"),
    "uuid": (Family.TEXT, "uniqueidentifier"),
    "smallint": (Family.WHOLE, "int2, int16, short"),
    "integer": (Family.WHOLE, "int, int4, int32, serial"),
    "bigint": (Family.WHOLE, "int8, int64, long, bigserial"),
    "decimal": (Family.FRACTIONAL, "numeric, dec, bignumeric, bigdecimal"),
    "float": (Family.FRACTIONAL, ""),
    "real": (Family.FRACTIONAL, "float4, float32"),
    "double": (Family.FRACTIONAL, "double precision, float8, float64"),
    "number": (Family.NUMBER, ""),
    "boolean": (Family.BOOLEAN, "bool"),
    "date": (Family.DATE, ""),
    "time": (Family.TIME, "time without time zone"),
    "timestamp": (Family.TIMESTAMP, "datetime, datetime2, timestamp_ntz, timestampntz, "
                  "timestamp without time zone"),
    "timestamptz": (Family.TIMESTAMP, "timestamp_tz, timestamp_ltz, timestampltz, "
                    "timestamp with time zone, timestamp with local time zone"),
    "interval": (Family.INTERVAL, ""),
    "binary": (Family.BINARY, "bytes, bytea, blob, varbinary, varbyte, binary varying"),
    "json": (Family.JSON, "jsonb, variant, super"),
    "array": (Family.ARRAY, "list"),
    "struct": (Family.STRUCT, "object, record, row, map"),
    "any": (Family.ANY, ""),
}  # fmt: skip
# Names that no type above matches exactly, so they promise only its family.
_FAMILY_ONLY = {
    "integer": "whole number, tinyint, byteint, mediumint, int1, hugeint, utinyint, usmallint, "
    "uinteger, ubigint, uhugeint",
    "timestamp": "timestamp_s, timestamp_ms, timestamp_ns",
}
# Spellings that some warehouses tell apart from the plain type.
_FLAVOURS = {
    **dict.fromkeys(("datetime", "timestamp_ntz", "timestampntz"), "timestamp_ntz"),
    **dict.fromkeys(("timestamp_ltz", "timestampltz"), "timestamp_ltz"),
}
_KINDS = {
    name: kind
    for kind, (_, synonyms) in _TYPES.items()
    for name in [kind, *filter(None, synonyms.split(", "))]
}
_INEXACT = {name: kind for kind, names in _FAMILY_ONLY.items() for name in names.split(", ")}
_SIZE = re.compile(r"\(\s*(\d{1,9}|max)\s*(?:,\s*(\d{1,9})\s*)?\)")
TYPE_NAMES = tuple(_TYPES)


@dataclass(frozen=True)
class DataType:
    kind: str
    size: int | None = None
    """A string's length or a decimal's precision."""
    scale: int | None = None
    exact: bool = True
    """False when only the family is promised."""
    items: DataType | None = None
    flavour: str | None = field(default=None, compare=False)

    @property
    def family(self) -> Family:
        return _TYPES[self.kind][0]

    def __str__(self) -> str:
        if self.items:
            return f"array<{self.items}>"
        if self.size is None:
            return "whole number" if self.kind == "integer" and not self.exact else self.kind
        if self.kind == "string":
            return f"varchar({self.size})"
        return f"decimal({self.size},{self.scale})"

    def same_family(self, other: DataType) -> bool:
        if self.items and other.items:
            return self.items.same_family(other.items)
        if self.family is Family.NUMBER:
            return other.family in NUMERIC
        whole_decimal = self.family is Family.WHOLE and other.scale == 0
        return whole_decimal or self.family in (other.family, Family.ANY)


ANY = DataType("any", exact=False)


@lru_cache(maxsize=1024)
def parse_type(text: str) -> DataType:
    spelling = " ".join(text.lower().split())
    if len(spelling) < 500 and (
        array := re.fullmatch(r"array ?[<(](.+)[>)]|(.+)\[\d*\]", spelling)
    ):
        return DataType("array", items=parse_type(array[1] or array[2]))
    if re.fullmatch(r"(struct|row|map) ?[<(].+[>)]", spelling):
        return DataType("struct", exact=False)
    size = _SIZE.search(spelling)
    name = " ".join(_SIZE.sub(" ", spelling, count=1).split())
    if name in _INEXACT:
        return DataType(_INEXACT[name], exact=False)
    kind = _KINDS.get(name)
    if kind is None:
        if spelling.count("(") != spelling.count(")"):
            raise ValueError(f"`{text}` lacks a bracket. Write it in quotes, like 'decimal(12,2)'.")
        raise ValueError(f"`{text}` is not a type. {suggest(name, _KINDS if name else _TYPES)}")
    if not size or size[1] == "max" or kind not in ("string", "decimal", "number"):
        exact = kind not in ("decimal", "number", "any")
        return DataType(kind, exact=exact, flavour=_FLAVOURS.get(name))
    digits, scale = int(size[1]), int(size[2] or 0)
    if digits == 0 or scale > digits or (kind == "string" and size[2]):
        raise ValueError(f"`{text}` has an impossible size. Write varchar(10) or decimal(12,2).")
    return DataType("string", digits) if kind == "string" else DataType("decimal", digits, scale)


def recognise_type(text: str) -> DataType | None:
    """A warehouse's type, if it is one that Accord knows."""
    try:
        return parse_type(text)
    except ValueError:
        return None
