"""Samples of columns whose rules together allow few values, or are hard to hit."""

import json
import re
from itertools import product
from random import Random

import pytest

from accord.validation.sampling.texts import Texts

HARD = r"""
    schema:
      - {name: a, type: string, format: email, pattern: '@acme\.(com|org)$', unique: true}
      - {name: b, type: string, format: email, pattern: '^ops[._]', max_length: 12}
      - {name: c, type: string, format: uri, pattern: '^s3://', min_length: 40}
      - {name: d, type: string, format: uuid, pattern: '^0000.{10}7'}
      - {name: e, type: string, format: ipv4, pattern: '\A192\.168\.'}
      - {name: f, type: string, format: date, pattern: '-02-29$'}
      - {name: g, type: string, format: date-time, pattern: '\+02:00$'}
      - {name: h, type: string, pattern: '^[A-Z]+-\d+$', min_length: 90, max_length: 90}
      - {name: i, type: string, pattern: '^x', nullable: false}
      - {name: j, type: integer, multiple_of: 997}
      - {name: k, type: string, enum: [a], pattern: b}
      - {name: l, type: string, max_length: 0}
      - {name: m, type: string, format: email, pattern: '^ops-\d{3}@'}
    quality:
      - {name: ends, check: pattern, field: i, pattern: 'é[!?]$'}
      - {name: also, check: range, field: j, multiple_of: 991, min: 1}
"""


def sampled(workspace, contract, *options):
    """The command has validated the rows if it exits 0."""
    printed = workspace.write({"a.yml": contract}).accord("sample", "a.yml", *options).stdout
    return list(map(json.loads, printed.splitlines()))


def test_rules_that_are_hard_to_keep_together(workspace):
    rows = sampled(workspace, HARD, "--rows", 20)
    empty = [name for name in rows[0] if all(row[name] is None for row in rows)]
    assert empty == ["k", "l"]
    assert all(row["m"].endswith("@example.com") for row in rows if row["m"])


@pytest.mark.parametrize(
    ("columns", "most"),
    [
        (["type: string, enum: [x, y, z]"], 3),
        ([f"type: integer, enum: {list(range(0, 180, 2))}"], 90),
        (["type: boolean", "type: string, pattern: '^[A-C][12]$'"], 12),
        (["type: 'decimal(3,1)', min: 0, exclusive_max: 2"], 20),
        (["type: date, min: 2024-02-01, max: 2024-03-01"], 30),
        (["type: smallint, min: 32700"], 68),
    ],
)
def test_a_key_with_few_values_gives_as_many_rows(workspace, columns, most):
    listed = (f"{{name: c{n}, primary_key: true, {keys}}}" for n, keys in enumerate(columns))
    contract = f"schema: [{', '.join(listed)}]"
    assert len(sampled(workspace, contract)) == most
    said = workspace.accord("sample", "a.yml", "--rows", most + 1, "-o", "a.csv", code=2).output
    assert f"Give --rows {most}," in said
    assert not (workspace.root / "a.csv").exists()


def test_a_key_has_more_values_than_are_usual_for_its_type(workspace):
    contract = """
        schema:
          - {name: a, type: date, nullable: false, unique: true}
          - {name: b, type: double, nullable: false, unique: true, min: 0, max: 1}
          - {name: c, type: string, nullable: false, unique: true, max_length: 2}
    """
    assert len(sampled(workspace, contract, "--rows", 800)) == 800


def test_a_key_that_refers_to_a_small_parent(workspace):
    workspace.write({"p.csv": "id\n70\n80\n"})
    contract = "schema: [{name: id, type: integer, primary_key: true, references: p.id}]"
    assert sorted(row["id"] for row in sampled(workspace, contract, "--parent", "p=p.csv")) == [
        70,
        80,
    ]


def test_rows_that_are_drawn_again_give_their_keys_back(workspace):
    contract = """
        schema:
          - {name: a, type: string, primary_key: true, enum: [x, y, z]}
          - {name: b, type: integer}
        quality: [{check: expression, sql: b % 2 = 0}]
    """
    assert len(sampled(workspace, contract, "--rows", 3)) == 3


@pytest.mark.parametrize("seed", range(40))
def test_texts_are_those_that_match_every_pattern(seed):
    random = Random(seed)
    pieces = ["a", "b", "[ab]", "c?", "(ab|c)", "a*", "(b|ca)+", "[^a]{1,2}", "(a|$)", "(^|b)"]
    patterns = [
        random.choice(("", "^")) + "".join(random.choices(pieces, k=2)) + random.choice(("", "$"))
        for _ in range(2)
    ] + ["^[abc]*$"]
    every = ("".join(letters) for size in (2, 3, 4) for letters in product("abc", repeat=size))
    wanted = [text for text in every if all(re.search(pattern, text) for pattern in patterns)]
    texts = Texts(patterns, 2, 4)
    assert sorted(texts.every()) == sorted(wanted)
    assert texts.one(random) in (wanted or [None])


def test_texts_have_the_characters_that_escapes_and_classes_name():
    texts = Texts([r"^(?:\t|\x41|\u00e9|\\t|\<)[[:digit:]]\z", r"(?P<last>7)$"], 1, 9)
    assert sorted(texts.every()) == ["\t7", "<7", "A7", "\\t7", "\u00e97"]


def test_a_pattern_too_large_for_an_automaton_is_still_kept(workspace):
    pattern = f"^[a-z]{{4}}({'x' * 30}){{0,999}}$"
    contract = f"schema: [{{name: a, type: string, primary_key: true, pattern: '{pattern}'}}]"
    assert len({row["a"] for row in sampled(workspace, contract, "--rows", 5)}) == 5
