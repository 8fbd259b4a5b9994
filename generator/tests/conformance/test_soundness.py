"""When `check --strict` passes, nothing that the class accepts breaks the contract."""

import dataclasses
import datetime as dt
import itertools
import json
import math
import operator
import random
import re
from decimal import Decimal
from typing import Annotated, Any, Literal
from uuid import UUID

import pydantic
import pytest
import sqlalchemy as sa
from pydantic import AfterValidator, AwareDatetime, Field, NaiveDatetime, StringConstraints
from typing_extensions import NotRequired, TypedDict

import accord
from accord.conformance.classes import shapes_of_class
from accord.conformance.judging import judge
from accord.conformance.regexes import EVERY_KIND, Regex, text_matching
from accord.conformance.shapes import Producer
from accord.diagnostics import Position
from accord.rules.regex import matcher

PATTERNS = ["^[a-c]+$", r"^\d{2}$", "^[0-9]{1,2}$", "^(a|bc)$", "a", r"^\w*$", "(?i)^k$", "^.{2}$"]
UTC, TOKYO = dt.timezone.utc, dt.timezone(dt.timedelta(hours=9))
DAYS = [dt.date(2030, 1, day) for day in (1, 2, 3, 9)]
MOMENTS = [dt.datetime(2030, 1, day, hour, tzinfo=zone) for day in (1, 2, 3, 9) for hour in (0, 5, 23) for zone in (None, UTC, TOKYO)]  # fmt: skip
NUMBERS = [sign * Decimal(n) for n in "0 1e-400 1e-50 0.001 0.01 0.1 0.5 1 1.5 2 3 4 5 6 9.99 10 99.99 100 32767 32768 1e39 1e400".split() for sign in (1, -1)]  # fmt: skip
SCALARS = [
    *NUMBERS,
    *map(float, NUMBERS),
    *(None, True, math.nan, b"a", UUID(int=0xABC), dt.time(1), dt.time(1, tzinfo=UTC)),
    *"|a|b|c|bc|abc|abcd|A|K|k|\u212a|\u00df|1|12|123|\u0661\u0662|a\n|12\n| a|\u00e9".split("|"),
    *DAYS,
    *MOMENTS,
]


def some(chance, **choices):
    return {key: chance.choice(values) for key, values in choices.items() if chance.random() < 0.4}


def number(chance, is_enforced=False):
    column = {"type": chance.choice(["smallint", "decimal(4,2)", "double", "real", "number"])}
    column |= some(chance, **{chance.choice(["min", "exclusive_min"]): [-1, 0, 1]})
    column |= some(chance, **{chance.choice(["max", "exclusive_max"]): [5, 10]})
    column |= chance.choice([{}, {}, {}, {"multiple_of": 2}, {"enum": [1, 2, 3, 4]}])
    limits = {chance.choice(["ge", "gt"]): chance.choice([-1, 0, 1, 2])}
    limits |= {chance.choice(["le", "lt"]): chance.choice([3, 5, 10, 100, 32768, None])}
    kind = chance.choice([int, int, float, Decimal, Literal[1, 2], Literal[2, 6], int | float])
    limits |= some(chance, multiple_of=[2, 3, 4]) if kind in (int, float, Decimal) else {}
    limits |= (
        some(chance, max_digits=[3, 4, 5], decimal_places=[0, 2, 3]) if kind is Decimal else {}
    )
    return column, Annotated[kind, Field(**limits)]


def text(chance, is_enforced=False):
    column = {"type": chance.choice(["string", "string", "varchar(2)", "any"])}
    column |= some(chance, pattern=PATTERNS, min_length=[1, 2])
    column |= chance.choice([{}, {}, {}, {"enum": ["a", "bc"]}])
    patterns = [*PATTERNS, *map(re.compile, PATTERNS[:3]), *[column.get("pattern")] * 6]
    limits = some(chance, min_length=[1, 2], max_length=[2, 3]) | {
        "pattern": chance.choice(patterns)
    }
    if is_enforced:
        limits |= chance.choice([{}, {}, {}, {"to_upper": True}, {"strip_whitespace": True}])
    constrained = Annotated[str, StringConstraints(**limits)]
    return column, chance.choice([*[constrained] * 5, Literal["a", "bc"], Literal["A"], UUID])


def moment(chance, is_enforced=False):
    column = {"type": chance.choice(["date", "timestamp", "timestamptz"])}
    column |= some(chance, timezone=["Asia/Tokyo"])
    key = chance.choice(["min", "exclusive_min", "max", "exclusive_max"])
    column[key] = chance.choice(["2030-01-02", "2030-01-03"])
    zoned = [AwareDatetime, NaiveDatetime] if is_enforced else []
    kind = chance.choice([dt.date, dt.datetime, *zoned])
    name = chance.choice(["ge", "gt"] if "min" in key else ["le", "lt"])
    return column, Annotated[kind, Field(**{name: chance.choice(DAYS if kind is dt.date else MOMENTS)})]  # fmt: skip


def as_model(name, kind, default=...):
    return pydantic.create_model("Order", **{name: (kind, default)})


def as_dataclass(name, kind, default=...):
    return dataclasses.make_dataclass("Order", [(name, kind) if default is ... else (name, kind, default)])  # fmt: skip


def as_typed_dict(name, kind, default=...):
    """A TypedDict has no defaults, so a field with one becomes a key that may be left out."""
    if default is None:
        return TypedDict("Order", {name: kind}, total=False)
    return TypedDict("Order", {name: kind if default is ... else NotRequired[kind]})


def pair(chance, as_class, depth=0):
    """A column, a field's annotation, and values to offer to it.

    Only a pydantic model gets annotations that change a value, since nothing else runs them.
    """
    if depth < 2 and chance.random() < 0.15:
        inner, kind, values = pair(chance, as_class, depth + 1)
        if chance.random() < 0.5:
            model = as_class("y", kind)
            column = {"type": "struct", "fields": [{"name": "y", **inner}]}
            return column, model, [{"y": value} for value in values]
        column = {"type": "array", "items": inner} | some(
            chance, max_items=[1], unique_items=[True]
        )
        lists = [[], *([value] * size for value in values for size in (1, 2))]
        return column, Annotated[list[kind], Field(**some(chance, max_length=[1, 2]))], lists
    column, kind = chance.choice([number, text, moment])(chance, as_class is as_model)
    column |= some(chance, nullable=[False])
    others = [kind | None, Any, dt.time, bool]
    others += [Annotated[kind, AfterValidator(str)]] if as_class is as_model else []
    return column, chance.choice([*[kind] * 20, *others]), SCALARS


def accepted(model, values):
    """The instances that pydantic makes. For another class, they are those that fit its hints."""
    adapter = pydantic.TypeAdapter(model)
    for record in [{}, *({"x": value} for value in values)]:
        try:
            yield adapter.validate_python(record)
        except (pydantic.ValidationError, ArithmeticError):
            continue


def classes(chance, as_class):
    while True:
        column, kind, values = pair(chance, as_class)
        model = as_class("x", kind, chance.choice([*[...] * 12, None, "a", 1]))
        yield column, model, list(accepted(model, values))


def assert_sound(folder, cases, number):
    """Both outcomes must be common, or the cases would show nothing."""
    proven = refuted = 0
    for column, given, instances in itertools.islice(cases, number):
        (folder / "c.yml").write_text(json.dumps({"schema": [{"name": "x", **column}]}))
        contract = accord.load(folder / "c.yml")
        producer = Producer("Order", Position(""), shapes_of_class(given))
        verdict = judge(contract._promised, producer, {})
        broken = [(i, found) for i in instances if (found := contract.violations(i))]
        if not verdict.findings and not verdict.unproven:
            assert broken == [], (column, getattr(given, "__annotations__", given))
            proven += bool(instances)
        refuted += bool(broken)
    assert proven > number / 8 and refuted > number / 3


@pytest.mark.parametrize(("as_class", "number"), [(as_model, 800), (as_dataclass, 300), (as_typed_dict, 300)])  # fmt: skip
def test_instances_of_a_class_that_passes_have_no_violation(tmp_path, as_class, number):
    assert_sound(tmp_path, classes(random.Random(number), as_class), number)


def decimals(digits, scale):
    fitting = (n for n in NUMBERS if abs(n) < 10 ** (digits - scale) and n == round(n, scale))
    return [*fitting, Decimal("NaN")]


def comparison(sign, bound):
    """As in PostgreSQL, NaN is above every number."""
    holds = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}[sign]
    return f"x {sign} {bound}", lambda x: sign[0] == ">" if x != x else holds(x, bound)


def matching(pattern):
    """As in PostgreSQL, a dot matches a newline, and `$` only the very end."""
    return f"x ~ '{pattern}'", re.compile(pattern.replace("$", r"\Z"), re.DOTALL).search


def number_in_a_table(chance):
    """A column, a SQL type with the values that it holds, and checks with what they accept."""
    wholes = [int(n) for n in NUMBERS if n == int(n)]
    kinds = [
        (sa.SmallInteger(), [n for n in wholes if -(2**15) <= n < 2**15]),
        (sa.Integer(), [n for n in wholes if abs(n) < 2**31]),
        (sa.Double(), [*map(float, NUMBERS), math.nan]),
        (sa.Numeric(4, 2), decimals(4, 2)),
        (sa.Numeric(2), decimals(2, 0)),
        (sa.Numeric(), [*NUMBERS, Decimal("NaN"), Decimal("Infinity")]),
    ]
    low = comparison(chance.choice([">=", ">"]), chance.choice([-1, 0, 1, 2]))
    high = comparison(chance.choice(["<=", "<"]), chance.choice([3, 5, 10, 100]))
    no_nan, listed = ("x <> 'NaN'", lambda x: x == x), ("x in (2, 4)", lambda x: x in (2, 4))
    kind, values = chance.choice(kinds)
    options = [[], [low], [low], [high], [low, high], [low, high], [listed]]
    options += [] if isinstance(kind, sa.Integer) else [[low, no_nan], [no_nan]]
    return number(chance)[0], kind, values, chance.choice(options)


def text_in_a_table(chance):
    column, texts = text(chance)[0], [value for value in SCALARS if isinstance(value, str)]
    kinds = [
        (sa.Text(), texts),
        (sa.String(2), [value for value in texts if len(value) <= 2]),
        (sa.Enum("a", "bc", native_enum=False, create_constraint=True), ["a", "bc"]),
    ]
    checks = [
        matching(chance.choice([*PATTERNS, *[column.get("pattern", "a")] * 8])),
        ("char_length(x) between 2 and 3", lambda x: 2 <= len(x) <= 3),
        ("x <> ''", bool),
        ("x in ('a', 'A')", lambda x: x in ("a", "A")),
    ]
    return column, *chance.choice(kinds), checks[:1] + chance.sample(checks, chance.randint(0, 1))


def moment_in_a_table(chance):
    column = {"type": chance.choice(["date", "timestamp", "timestamptz", "time"])}
    column |= some(chance, min=["2030-01-02"]) if column["type"] != "time" else {}
    kinds = [
        (sa.Date(), DAYS),
        (sa.DateTime(), [value for value in MOMENTS if not value.tzinfo]),
        (sa.DateTime(timezone=True), [value for value in MOMENTS if value.tzinfo]),
        (sa.Time(), [dt.time(1)]),
        (sa.Time(timezone=True), [dt.time(1, tzinfo=UTC)]),
    ]
    return column, *chance.choice(kinds), []


def tables(chance):
    """Tables with the rows that PostgreSQL would let into them."""
    while True:
        makers = [*[number_in_a_table] * 4, *[text_in_a_table] * 3, moment_in_a_table]
        column, kind, values, checks = chance.choice(makers)(chance)
        rows = [{"x": value} for value in values if all(holds(value) for _, holds in checks)]
        conditions, is_nullable = [sql for sql, _ in checks], chance.random() < 0.5
        if is_nullable and chance.random() < 0.3:
            conditions.append("x is not null")
        elif is_nullable:
            rows.append({"x": None})
        if conditions and chance.random() < 0.5:
            conditions = [" and ".join(conditions)]
        own = sa.Column("x", kind, nullable=is_nullable)
        table = sa.Table("orders", sa.MetaData(), own, *map(sa.CheckConstraint, conditions))
        yield column | some(chance, nullable=[False]), table, rows


def test_rows_of_a_table_that_passes_have_no_violation(tmp_path):
    assert_sound(tmp_path, tables(random.Random(0)), 600)


def random_pattern(chance, depth=0):
    atoms = ["a", "b", "[ab]", "[^a]", ".", r"\d", "^", "$"]
    pieces = []
    for _ in range(chance.randint(1, 3)):
        is_group = depth < 2 and chance.random() < 0.25
        atom = f"({random_pattern(chance, depth + 1)})" if is_group else chance.choice(atoms)
        repeats = (
            [""] if atom in "^$" else ["", "", "", "?", "*", "+", "{2}", "{1,2}", "*?", "{2,}"]
        )
        pieces.append(atom + chance.choice(repeats))
    return chance.choice(["", "", "|"]).join(pieces)


def test_the_search_among_patterns_agrees_with_re2():
    chance = random.Random(1)
    texts = [
        "".join(text) for size in range(4) for text in itertools.product("ab1-\n", repeat=size)
    ]
    for _ in range(150):
        own, other = f"^({random_pattern(chance)})$", random_pattern(chance)
        witnesses = [text for text in texts if matcher(own)(text) and not matcher(other)(text)]
        found = text_matching([Regex(own)], Regex(other), (0, 3), EVERY_KIND)
        assert (found is None) == (not witnesses), (own, other)
        if witnesses:
            assert len(found) == len(witnesses[0]) and matcher(own)(found), (own, other)
            assert not matcher(other)(found), (own, other)
