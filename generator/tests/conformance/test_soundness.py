"""When `check --strict` passes, nothing that the class accepts breaks the contract."""

import datetime as dt
import itertools
import json
import math
import random
import re
from decimal import Decimal
from typing import Annotated, Any, Literal
from uuid import UUID

import pydantic
import pytest
from pydantic import AfterValidator, AwareDatetime, Field, NaiveDatetime, StringConstraints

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


def number(chance):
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


def text(chance):
    column = {"type": chance.choice(["string", "string", "varchar(2)", "any"])}
    column |= some(chance, pattern=PATTERNS, min_length=[1, 2])
    column |= chance.choice([{}, {}, {}, {"enum": ["a", "bc"]}])
    patterns = [*PATTERNS, *map(re.compile, PATTERNS[:3]), *[column.get("pattern")] * 6]
    limits = some(chance, min_length=[1, 2], max_length=[2, 3]) | {
        "pattern": chance.choice(patterns)
    }
    limits |= chance.choice([{}, {}, {}, {"to_upper": True}, {"strip_whitespace": True}])
    constrained = Annotated[str, StringConstraints(**limits)]
    return column, chance.choice([*[constrained] * 5, Literal["a", "bc"], Literal["A"], UUID])


def moment(chance):
    column = {"type": chance.choice(["date", "timestamp", "timestamptz"])}
    column |= some(chance, timezone=["Asia/Tokyo"])
    key = chance.choice(["min", "exclusive_min", "max", "exclusive_max"])
    column[key] = chance.choice(["2030-01-02", "2030-01-03"])
    kind = chance.choice([dt.date, dt.datetime, AwareDatetime, NaiveDatetime])
    name = chance.choice(["ge", "gt"] if "min" in key else ["le", "lt"])
    return column, Annotated[kind, Field(**{name: chance.choice(DAYS if kind is dt.date else MOMENTS)})]  # fmt: skip


def pair(chance, depth=0):
    """A column, a field's annotation, and values to offer to it."""
    if depth < 2 and chance.random() < 0.15:
        inner, kind, values = pair(chance, depth + 1)
        if chance.random() < 0.5:
            model = pydantic.create_model("Inner", y=(kind, ...))
            column = {"type": "struct", "fields": [{"name": "y", **inner}]}
            return column, model, [{"y": value} for value in values]
        column = {"type": "array", "items": inner} | some(
            chance, max_items=[1], unique_items=[True]
        )
        lists = [[], *([value] * size for value in values for size in (1, 2))]
        return column, Annotated[list[kind], Field(**some(chance, max_length=[1, 2]))], lists
    column, kind = chance.choice([number, text, moment])(chance)
    column |= some(chance, nullable=[False])
    others = [kind | None, Any, Annotated[kind, AfterValidator(str)], dt.time, bool]
    return column, chance.choice([*[kind] * 20, *others]), SCALARS


def accepted(model, values):
    for record in [{}, *({"x": value} for value in values)]:
        try:
            yield model(**record)
        except (pydantic.ValidationError, ArithmeticError):
            continue


@pytest.mark.parametrize("seed", range(2))
def test_instances_of_a_class_that_passes_have_no_violation(tmp_path, seed):
    chance, proven, refuted = random.Random(seed), 0, 0
    for _ in range(400):
        column, kind, values = pair(chance)
        (tmp_path / "c.yml").write_text(json.dumps({"schema": [{"name": "x", **column}]}))
        contract = accord.load(tmp_path / "c.yml")
        default = chance.choice([*[...] * 12, None, "a", 1])
        model = pydantic.create_model("Order", x=(kind, default))
        producer = Producer("Order", Position(""), shapes_of_class(model))
        verdict = judge(contract._promised, producer, {})
        instances = list(accepted(model, values))
        broken = [(i, found) for i in instances if (found := contract.violations(i))]
        if not verdict.findings and not verdict.unproven:
            assert broken == [], (column, kind)
            proven += bool(instances)
        refuted += bool(broken)
    assert proven > 50 and refuted > 150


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
