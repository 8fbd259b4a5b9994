"""SQL that gives a value its column's type, or NULL. objects.py does the same in Python.

DuckDB's own casts round 1.239 and read `epoch` as a date, so the text is judged first.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from accord.contract.model import Column
from accord.rules.moments import zone_of
from accord.rules.numbers import is_float
from accord.validation import grammar
from accord.validation.columns import folded, held_as, takes_number_text, whole_bits
from accord.validation.database import identifier, inner_types, literal

JSON, CSV = "JSON", "CSV"
_WHOLE_TYPES = {16: "SMALLINT", 32: "INTEGER", 64: "BIGINT", 128: "HUGEINT"}
_SQL_TYPES = {"string": "VARCHAR", "real": "FLOAT", "timestamptz": "TIMESTAMP WITH TIME ZONE"}
_IS_WHOLE = re.compile("U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)")
# For each sort of value, the types in DuckDB or in JSON that hold it.
_SORTS = {
    "number": re.compile(rf"{_IS_WHOLE.pattern}|FLOAT|DOUBLE|DECIMAL\([\d, ]+\)"),
    "text": re.compile(r"VARCHAR|UUID|ENUM\(.*\)", re.DOTALL),
    "boolean": re.compile("BOOLEAN"),
    "time": re.compile(r"DATE|TIME[\w ]*"),
}
_JSON_SORTS = {
    "number": "'BIGINT', 'UBIGINT', 'DOUBLE'",
    "text": "'VARCHAR'",
    "boolean": "'BOOLEAN'",
}
_NUMBERS = ("whole", "decimal", "double", "real")
_TIMES = ("date", "time", "timestamp", "timestamptz")
_STANDARD_DAY = (
    "((19|2[0-9])[0-9]{2}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)"
    "|(0[13578]|1[02])-31)|(2000|(19|2[0-9])(0[48]|[2468][048]|[13579][26]))-02-29)"
)
_STANDARD_TIME = r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]{1,6})?"
_STANDARD_ZONE = "(Z|[-+](0[0-9]|1[0-4])(:?[0-5][0-9])?)"
_SAFE_DIGITS = {16: 4, 32: 9, 64: 18, 128: 38}


class Cell(NamedTuple):
    sql: str
    type: str
    """The type's name in DuckDB, or CSV for a text that may stand for any type."""

    @property
    def text(self) -> str:
        return f"({self.sql} ->> '$')" if self.type == JSON else f"cast({self.sql} as varchar)"

    @property
    def is_given(self) -> str:
        if self.type == JSON:
            return f"coalesce(json_type({self.sql}), 'NULL') <> 'NULL'"
        return f"{self.sql} is not null"


NOTHING = Cell("cast(null as varchar)", CSV)
_NO_TYPE = '"NULL"'


def cell_of(sql: str, kind: str) -> Cell:
    """The cell for a column of that DuckDB type. A column of nothing but NULLs has no type."""
    return NOTHING if kind == _NO_TYPE else Cell(sql, kind)


def sql_type(column: Column) -> str:
    kind = held_as(column)
    if kind == "whole":
        return _WHOLE_TYPES[whole_bits(column)]
    if kind == "decimal":
        return "DOUBLE" if is_float(column) else f"DECIMAL({column.type.size},{column.type.scale})"
    return _SQL_TYPES.get(kind, kind.upper())


def is_nested(column: Column) -> bool:
    return held_as(column) in ("array", "struct", "json")


def needs_no_cast(column: Column, cell: Cell) -> bool:
    kind = held_as(column)
    if kind == "any":
        return cell.type != JSON
    if kind == "double" and not column.type.exact and _SORTS["number"].fullmatch(cell.type):
        return True
    if is_nested(column) or (kind == "decimal" and is_float(column)):
        return False
    return cell.type == ("BLOB" if kind == "binary" else sql_type(column))


def standard_pattern(column: Column) -> str | None:
    """A pattern for the texts that DuckDB's own cast reads safely, and just as `typed` does."""
    kind, moment = held_as(column), f"{_STANDARD_DAY}[T ]{_STANDARD_TIME}"
    is_utc = zone_of(column) == "UTC"
    if kind == "whole":
        return f"-?[0-9]{{1,{_SAFE_DIGITS[whole_bits(column)]}}}"
    if kind == "decimal" and not is_float(column):
        scale = column.type.scale or 0
        digits = (column.type.size or 0) - scale
        whole = f"-?[0-9]{{1,{digits}}}" if digits else "-?0"
        return rf"{whole}(\.[0-9]{{1,{scale}}})?" if scale else whole
    return {
        "double": r"-?[0-9]{1,20}(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?",
        "real": r"-?[0-9]{1,20}(\.[0-9]+)?",
        "boolean": "[Tt]rue|[Ff]alse|TRUE|FALSE|[tf01]",
        "uuid": grammar.UUID,
        "date": _STANDARD_DAY,
        "time": _STANDARD_TIME,
        "timestamp": f"{moment}Z?" if is_utc else moment,
        "timestamptz": f"{moment}{_STANDARD_ZONE}?" if is_utc else moment + _STANDARD_ZONE,
    }.get(kind)


def typed(column: Column, cell: Cell) -> str:
    kind = held_as(column)
    if needs_no_cast(column, cell):
        return cell.sql
    if is_nested(column):
        return _nested(column, _opened(column, cell))
    if kind == "any":
        return cell.text
    if kind == "whole" and _IS_WHOLE.fullmatch(cell.type):
        return f"try_cast({cell.sql} as {sql_type(column)})"
    if kind == "timestamp" and cell.type.startswith("TIMESTAMP_"):
        return f"cast({cell.sql} as timestamp)"
    return f"case when {_is_of_a_fitting_sort(column, cell)} then {_parsed(column, cell)} end"


def mistyped(column: Column, cell: Cell, value: str) -> dict[tuple[str, ...], str]:
    """For the column and all that is nested in it: SQL that is true for a value of another type."""
    found = {}
    if held_as(column) != "any" and not needs_no_cast(column, cell):
        is_json_text = cell.type == CSV and is_nested(column)
        is_null = f"not json_valid({cell.sql}) or " if is_json_text else ""
        given = _opened(column, cell) if is_nested(column) and cell.type != CSV else cell
        found[column.path] = f"({given.is_given} and ({is_null}{value} is null))"
    for child in column.children:
        inner = _child_cell(column, child, _opened(column, cell))
        for path, test in mistyped(child, inner, typed(child, inner)).items():
            if held_as(column) == "array":
                test = f"list_bool_or({_each_item(column, _opened(column, cell), test)})"
            found[path] = f"coalesce({test}, false)"
    return found


def _opened(column: Column, cell: Cell) -> Cell:
    """A nested value in a form whose insides SQL can read: a list, a struct, or else JSON."""
    if cell.type == CSV:
        return Cell(f"try_cast({cell.sql} as json)", JSON)
    kind = "array" if cell.type.endswith("]") else cell.type.partition("(")[0].lower()
    if cell.type == JSON or (column.children and kind == held_as(column)):
        return cell
    return Cell(f"to_json({cell.sql})", JSON)


def _child_cell(column: Column, child: Column, cell: Cell) -> Cell:
    if held_as(column) == "array":
        kind = JSON if cell.type == JSON else inner_types(cell.type)["child"]
        return cell_of(f"item_{len(column.path)}", kind)
    if cell.type != JSON:
        named = (
            pair for pair in inner_types(cell.type).items() if folded(pair[0]) == folded(child.name)
        )
        name, kind = next(named, ("", _NO_TYPE))
        return cell_of(f"struct_extract({cell.sql}, {literal(name)})", kind)
    entries = f"map_entries(try_cast({cell.sql} as map(varchar, json)))"
    is_named = f"lower(trim(entry.key)) = {literal(folded(child.name))}"
    return Cell(f"(list_filter({entries}, lambda entry: {is_named})[1]).value", JSON)


def _each_item(column: Column, cell: Cell, sql: str) -> str:
    items = f"json_extract({cell.sql}, '$[*]')" if cell.type == JSON else cell.sql
    return f"list_transform({items}, lambda item_{len(column.path)}: {sql})"


def _nested(column: Column, cell: Cell) -> str:
    kind = held_as(column)
    if kind == "json":
        return f"case when {cell.is_given} then {cell.sql} end"
    inside = {c.name: typed(c, _child_cell(column, c, cell)) for c in column.children}
    if kind == "array":
        value = _each_item(column, cell, *inside.values())
    else:
        fields = ", ".join(f"{identifier(name)} := {sql}" for name, sql in inside.items())
        value = f"struct_pack({fields})" if fields else cell.sql
    if cell.type != JSON:
        return f"case when {cell.is_given} then {value} end"
    wanted = "ARRAY" if kind == "array" else "OBJECT"
    return f"case when json_type({cell.sql}) = '{wanted}' then {value} end"


def _is_of_a_fitting_sort(column: Column, cell: Cell) -> str:
    def is_a(sort: str) -> str:
        if cell.type != JSON:
            return "true" if _SORTS[sort].fullmatch(cell.type) else "false"
        return f"json_type({cell.sql}) in ({_JSON_SORTS[sort]})" if sort != "time" else "false"

    kind = held_as(column)
    if cell.type == CSV:
        return "true"
    if kind in _NUMBERS:
        is_fit = "true" if takes_number_text(column) else matches(cell.text, grammar.NOT_FINITE)
        return f"{is_a('number')} or ({is_a('text')} and {is_fit})"
    if kind in _TIMES:
        return f"{is_a('text')} or {is_a('time')}"
    return is_a("boolean" if kind == "boolean" else "text")


def matches(text: str, pattern: str) -> str:
    return f"regexp_full_match({text}, {literal(pattern)})"


def _parsed(column: Column, cell: Cell) -> str:
    kind, text = held_as(column), cell.text
    cast = f"try_cast({text} as {sql_type(column)})"
    if kind in ("whole", "decimal"):
        return _exact_number(column, text, cast)
    if kind in ("double", "real"):
        is_number = matches(text, f"{grammar.NUMBER}|(?i:[-+]?(nan|inf|infinity))")
        overflows = f"isinf({cast}) and not isinf(try_cast({text} as double))"
        return f"case when {is_number} and not ({overflows}) then {cast} end"
    if kind in ("date", "timestamp", "timestamptz"):
        return _moment(column, text)
    if kind == "interval":
        worded = f"try_cast(replace({text}, 'days +', 'days ') as interval)"  # -1 days +23:00:00
        # A bare number has no unit: DuckDB takes it for seconds, and a workbook means days.
        is_worded = f"{worded} is not null and not {matches(text, grammar.NUMBER)}"
        in_words = f" or ({is_worded})" if cell.type == CSV else ""
        return f"case when {matches(text, grammar.DURATION)}{in_words} then {text} end"
    if pattern := {"time": grammar.TIME, "uuid": grammar.UUID}.get(kind):
        return f"case when {matches(text, pattern)} then {cast} end"
    return cast if kind == "boolean" else text


def _exact_number(column: Column, text: str, cast: str) -> str:
    scale = column.type.scale or 0
    if held_as(column) == "decimal" and is_float(column):
        cast = f"case when abs({cast}) < 1e{(column.type.size or 0) - scale} then {cast} end"
    digits = f"rtrim(regexp_replace({text}, '^[-+]|[.]|[eE].*', '', 'g'), '0')"
    before_point = f"length(regexp_extract({text}, '^[-+]?([0-9]*)', 1))"
    exponent = f"coalesce(try_cast(regexp_extract({text}, '[eE](.*)', 1) as integer), 0)"
    is_plain = matches(text, rf"-?[0-9]+(\.[0-9]{{0,{scale}}})?")
    return f"""case
        when {is_plain} then {cast}
        when not {matches(text, grammar.NUMBER)} then null
        when {digits} = '' or length({digits}) - {before_point} - {exponent} <= {scale} then {cast}
    end"""


def _as_date(wall: str) -> str:
    return f"case when {wall} = cast({wall} as date) then cast({wall} as date) end"


def _moment(column: Column, text: str) -> str:
    wall = f"try_cast(regexp_extract(upper({text}), '^.{{10}}(.[0-9:.]+)?') as timestamp)"
    zone = f"regexp_extract({text}, '^.{{16}}[0-9:.]* ?(.*)', 1)"
    hours = f"coalesce(try_cast({zone}[1:3] as integer), 0)"
    minutes = (
        f"case when length({zone}) > 3 then cast({zone}[1] || {zone}[-2:] as integer) else 0 end"
    )
    in_utc = f"({wall} - to_minutes({hours} * 60 + {minutes}))"
    own_zone, is_utc = literal(zone_of(column)), zone_of(column) == "UTC"
    converted = in_utc if is_utc else f"timezone({own_zone}, timezone('UTC', {in_utc}))"
    if held_as(column) == "date":
        value = f"case when {zone} = '' then {_as_date(wall)} else {_as_date(converted)} end"
    elif held_as(column) == "timestamp":
        value = f"case when {zone} = '' then {wall} else {converted} end"
    else:
        value = f"case when {zone} = '' then timezone({own_zone}, {wall})"
        value += f" else timezone('UTC', {in_utc}) end"
    is_sound = f"{matches(text, grammar.TIMESTAMP)} and {text} not like '0000%'"
    return f"case when {is_sound} then {value} end"
