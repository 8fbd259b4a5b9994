"""What the generator needs to know about a warehouse."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from accord.contract.model import Column
from accord.contract.patterns import Pattern
from accord.contract.types import DataType, Family, recognise_type

# Reserved in standard SQL and by most warehouses.
RESERVED = frozenset(
    """all analyse analyze and any array as asc asymmetric authorization binary both case cast check
    collate collation column concurrently constraint create cross current_catalog current_date
    current_role current_schema current_time current_timestamp current_user default deferrable desc
    distinct do else end except false fetch for foreign freeze from full grant group having ilike in
    initially inner intersect into is isnull join lateral leading left like limit localtime
    localtimestamp natural not notnull null offset on only or order outer overlaps placing primary
    references returning right select session_user similar some symmetric system_user table
    tablesample then to trailing true union unique user using variadic verbose when where window
    with""".split()
)
_PLAIN_NAME = re.compile(r"[a-z_][a-z0-9_]*")

# Spellings that most warehouses take, so that one file serves several without Jinja.
PORTABLE_TYPES = {
    "string": "string",
    "varchar": "varchar({size})",
    "smallint": "smallint",
    "integer": "integer",
    "bigint": "bigint",
    "decimal": "decimal({size},{scale})",
    "float": "float",
    "real": "real",
    "double": "double precision",
    "boolean": "boolean",
    "date": "date",
    "time": "time",
    "timestamp": "timestamp",
}
POSTGRES_STYLE_TYPES = PORTABLE_TYPES | {
    "string": "text",
    "uuid": "uuid",
    "decimal": "numeric({size},{scale})",
    "timestamptz": "timestamptz",
    "interval": "interval",
    "binary": "bytea",
    "json": "json",
    "array": "{items}[]",
}
POSTGRES_STYLE_SYNONYMS = {
    "int": "integer",
    "decimal": "numeric",
    "bool": "boolean",
    "character varying": "varchar",
    "time without time zone": "time",
    "timestamp without time zone": "timestamp",
    "timestamp with time zone": "timestamptz",
}


def squeezed(data_type: str) -> str:
    """A type in lower case, with spaces only between words."""
    return re.sub(r" ?([(),:<>\[\]]) ?", r"\1", " ".join(data_type.lower().split()))


QUERY = "sql"


@dataclass(frozen=True)
class Obstacle:
    """Something in a model under which dbt's model contract can't work.

    The fact `contract_obstacles` in macros/adapters/ finds an obstacle that is added to a model
    after `generate` has run.
    """

    reason: str
    """The sentence that `explain` shows. {warehouse} stands for the warehouse's title."""
    when: Mapping[str, str]
    """A pattern for each place, all of which must be found. A place is QUERY, or a config such
    as `partition_by.field`. A config that only dbt can work out is taken to match."""
    materializations: tuple[str, ...] = ("table", "view", "incremental")
    refuses_types: bool = False
    """Whether the columns must get no `data_type` either."""


RECURSION = Obstacle(
    "dbt's model contract puts the query in a subquery, where {warehouse} refuses "
    "`with recursive`.",
    {QUERY: r"\bwith\s+recursive\b"},
)
LAST_SEMICOLON = Obstacle(
    "dbt's model contract puts the query in a subquery, where a last semicolon is an error.",
    {QUERY: r";\s*$"},
)
COLLATION = Obstacle(
    "dbt's model contract would give the columns types without the query's `collate`.",
    {QUERY: r"\bcollate[\s(]"},
    ("table", "incremental"),
)


@dataclass(frozen=True)
class Warehouse:
    """The defaults are what is safe to assume of any warehouse."""

    adapter: str
    title: str
    types: Mapping[str, str] = field(default_factory=PORTABLE_TYPES.copy)
    """Each kind's type. `timestamp_ntz` and `timestamp_ltz` are listed where they differ."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """Maps other names of types to the names in `types`."""
    unfit_types: str = r".*\(max\)"
    """A pattern for documented types that can't be created here, or would cut values short."""
    max_precision: int = 38
    reserved: frozenset[str] = RESERVED
    folds_to_upper_case: bool = False
    holds_varchar: bool = False
    """Whether a table is known, from Accord's tests, to refuse text too long for its varchar."""
    hook_after_commit: bool | None = None
    """Whether the shared scan needs a hook with `transaction: false`, if that is known."""
    missing_pattern_features: frozenset[str] = frozenset()
    max_pattern_repeat: int = 1000
    constraints: frozenset[str] = frozenset()
    """The constraints that the warehouse enforces.

    No others are written, since an optimizer may trust a constraint that is not enforced, and so
    pass a test that should fail.
    """
    constrains_arrays: bool = True
    errors_quote_rows: bool = False
    """Whether a broken not_null constraint prints the whole row."""
    contract_overlooks: frozenset[Family] = frozenset()
    """The type families in which dbt's model contract overlooks a wrong size or zone."""
    contract_warns_of: str | None = None
    """If set, dbt's model contract warns of the types that match, and of unknown ones."""
    unsized_decimal: str | None = None
    """A spelling of `numeric` without a size that draws no warning from dbt's model contract."""
    unstorable_types: str | None = None
    """A pattern for the types that some of its catalogs refuse to create a table with."""
    casts_to_data_types: bool = False
    """Whether a table may be built with its YAML's `data_type`s even without a model contract."""
    contract_obstacles: tuple[Obstacle, ...] = ()
    """A model with one of these gets the schema test in place of dbt's model contract."""
    has_sessions: bool = True
    """Whether a temporary table, function or variable outlasts the script that makes it."""
    pseudo_columns: frozenset[str] = frozenset()
    """The columns that only a stored table has, and that `select *` leaves out."""
    nests_arrays: bool = True
    has_jagged_arrays: bool = True
    has_narrow_integers: bool = True
    """Whether `smallint` and `integer` are narrower types, and not just names for `bigint`."""
    read_privilege: str | None = "select"
    undoes_builds: bool = False
    """Whether an error in a post-hook rolls the model back."""
    default_strategy: str | None = None
    """The default incremental strategy, on a warehouse where a strategy deletes and then inserts.
    """
    may_keep_delete: bool = False
    """Whether, with some connection settings, that delete stays after the insert has failed."""
    keeps_delete: bool = False
    """Whether that delete can stay even if Accord asks for a transaction."""
    drops_first: bool = False
    """Whether dbt may drop a model's old table before it compares the new columns."""
    knows_ephemeral_types: bool = False
    finds_repeated_items: bool = True
    quotes_columns_on_v2: bool = True
    """Whether dbt v2 heeds `quote: true` when it fills a table under a model contract."""
    table_constraints: frozenset[str] = frozenset(("not_null",))
    """What it enforces in a plain `create table`: not_null, key and check."""
    comment_form: str = "statement"
    """How a new table gets comments: by a `statement` for each, `inline`, or as `options`."""
    array_length: str = "cardinality"
    pattern_match: str = "{column} ~ {pattern}"

    @property
    def has_structs(self) -> bool:
        return "{fields}" in self.types.get("struct", "")

    @property
    def has_typed_arrays(self) -> bool:
        return "{items}" in self.types.get("array", "")

    @property
    def has_decimal_sizes(self) -> bool:
        return "{size}" in self.types["decimal"]

    def needs_quotes(self, name: str) -> bool:
        return not _PLAIN_NAME.fullmatch(name) or name in self.reserved

    def unwritable_field(self, column: Column) -> str | None:
        """A struct's field that needs quotes, or None.

        Adapters split a struct's fields at spaces, so they can't handle a quoted name.
        """
        structs = (inner for inner in column.walk() if inner.type.kind != "array")
        names = (child.name for struct in structs for child in struct.children)
        return next((name for name in names if self.needs_quotes(name.lower())), None)

    def missing_for(self, pattern: Pattern) -> list[str]:
        """The features of a pattern that the warehouse lacks."""
        missing = sorted(pattern.features & self.missing_pattern_features)
        if pattern.largest_repeat > self.max_pattern_repeat:
            missing.append(f"a repeat count above {self.max_pattern_repeat}")
        return missing

    def recognise(self, stored: str) -> DataType | None:
        """A synonym with a size, such as number(38,0), stands for a plainer type."""
        return recognise_type(self.synonyms.get(stored, stored) if "(" in stored else stored)

    def is_same_type(self, one: str, other: str) -> bool:
        return self._canonical(one) == self._canonical(other)

    def _canonical(self, data_type: str) -> str:
        name = squeezed(data_type)
        return self.synonyms.get(name) or "".join(
            self.synonyms.get(part, part) for part in re.split(r"([(),<>\[\]])", name)
        )

    def data_type(self, column: Column) -> str | None:
        """The exact type, if the contract names one."""
        if physical := column.physical_type(self.adapter):
            return self._respelt(physical)
        if not column.children:
            return self._simple_type(column.type, column.meaning.get("timezone"))
        inner = [self.data_type(child) for child in column.children]
        if column.type.kind == "array":
            return self._array_of(inner[0])
        if not self.has_structs:
            return self.types.get("struct")
        names = [child.name for child in column.children]
        if None in inner or self.unwritable_field(column):
            return None
        fields = ", ".join(f"{name} {kind}" for name, kind in zip(names, inner, strict=True))
        return self.types["struct"].format(fields=fields)

    def _respelt(self, physical: str) -> str:
        """A physical type such as `struct<a: int>`, in this warehouse's own brackets."""
        if "<" not in physical or self.takes_angle_brackets or not self.has_structs:
            return physical
        from sqlglot import ParseError, exp

        try:
            return exp.DataType.build(physical, dialect="databricks").sql(self.adapter or "duckdb")
        except ParseError:
            return physical

    @property
    def takes_angle_brackets(self) -> bool:
        return "<" in self.types.get("struct", "")

    def _array_of(self, items: str | None) -> str | None:
        if not self.has_typed_arrays:
            return self.types.get("array")
        return items and self.types["array"].format(items=items)

    def _simple_type(self, data_type: DataType, timezone: str | None = None) -> str | None:
        if data_type.kind == "array":
            return self._array_of(self._simple_type(data_type.items) if data_type.items else None)
        if data_type.size is not None:
            return self.sized_type(data_type.kind, data_type.size, data_type.scale or 0)
        if not data_type.exact or (data_type.kind == "struct" and self.has_structs):
            return None
        # Where `timestamp` is an instant, only the type without a zone can hold local times.
        is_local = data_type.kind == "timestamp" and timezone not in (None, "UTC")
        flavour = "timestamp_ntz" if is_local else data_type.flavour
        return self.types.get(flavour or "") or self.types.get(data_type.kind)

    def sized_type(self, kind: str, size: int, scale: int) -> str:
        return self.types["varchar" if kind == "string" else kind].format(size=size, scale=scale)


# The warehouse that contracts are checked against when no profile names one.
UNSPECIFIED = Warehouse(
    adapter="",
    title="Any warehouse",
    types=POSTGRES_STYLE_TYPES | {"struct": "struct({fields})"},
    synonyms=POSTGRES_STYLE_SYNONYMS,
    max_precision=1000,
    undoes_builds=True,
    knows_ephemeral_types=True,
)
