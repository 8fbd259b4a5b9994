"""Text, patterns and literals mean the same on every warehouse."""

import random

import duckdb
import pytest

from accord.contract.patterns import parse_pattern
from accord.warehouses import warehouse

pytestmark = pytest.mark.engines()

TEXTS = ["", "a", "A", "ab", "a\n", "\na", "a\rb", "a b", "é", "É", "٣", "3", "a_3", "éa", "a\vb", "a{", "]", "[&", "a-b", "😀", "\\"]  # fmt: skip
ATOMS = r"""a b é 3 . \d \D \w \W \s \S \. \\ \x61 \u00e9 \n \v [ab] [^a] [\w-] [^\W\d] [\s\S] [\D] []a] [a&&b] [[&]
[[:alpha:]] [^[:punct:]] (a|b) (?:ab) (?P<name>a) \{ -""".split()
ANCHORS = ("", "", "", "^", r"\A", r"\b", r"\B"), ("", "", "", "$", r"\z", r"\b")
AWKWARD = ["o'clock", "a\\", "\\'; --", "a\nb", "a\r", "${HOME}", "%s %", "$$", '"', "`", "é😀", "/* a", "{}", "?", ":a"]  # fmt: skip


def patterns():
    rng = random.Random(20300101)
    found = [f"^{atom}$" for atom in ATOMS] + ["a{", "(?i)É", "(?s)a.", "(?m)^$", "(?m)a$", ""]
    for _ in range(25):
        atoms = rng.sample(ATOMS, rng.randint(1, 2))
        body = "".join(atom + rng.choice(["", "", "*", "+?", "?", "{1,2}"]) for atom in atoms)
        flags = rng.choice(["", "", "", "(?i)", "(?m)", "(?s)"])
        found.append(flags + rng.choice(ANCHORS[0]) + body + rng.choice(ANCHORS[1]))
    return found


def test_patterns_match_what_re2_matches(project):
    known = warehouse(project.engine.adapter)
    usable = [pattern for pattern in patterns() if not known.missing_for(parse_pattern(pattern))]
    body = """
        {% set rows = [] %}
        {% for text in texts %}{% do rows.append([loop.index, accord.text_literal(text)]) %}{% endfor %}
        {% set query %}
          select {% for p in patterns %}case when {{ accord.matches('word', p) }} then 1 else 0 end as m{{ loop.index }}, {% endfor %} place
          from ({{ accord.inline_rows(['place', 'word'], rows) }}) t order by place
        {% endset %}
        {% set found = [] %}
        {% for column in run_query(query).columns %}{% do found.append(column.values() | map('int') | list) %}{% endfor %}
        {% do accord.answer(found[:-1]) %}
    """
    found = project.answer(body, texts=TEXTS, patterns=usable)
    wrong = [
        (pattern, text)
        for pattern, matches in zip(usable, found, strict=True)
        for text, matched in zip(TEXTS, matches, strict=True)
        if duckdb.execute(
            "select regexp_matches(?, ?)", [text, pattern.replace(r"\u00e9", "é")]
        ).fetchone()[0]
        != matched
    ]
    assert wrong == []


def test_any_text_survives_a_literal_and_a_table_that_gains_a_column(project):
    earlier = """
        {% set table = accord.own_table('accord_alerts') %}
        {% set columns = dict(table.columns) %}
        {# Trino's memory connector can't add a column. #}
        {% do columns.pop('state') if adapter.type() != 'trino' %}
        {% do accord.append_rows(dict(table, columns=columns), [{'subject': 'old'}]) %}
        {% do accord.answer(none) %}
    """
    project.answer(earlier)
    body = """
        {% set alerts, found = [], [] %}
        {% for text in texts %}
          {% do alerts.append({'subject': text, 'destination': loop.index, 'state': text}) %}
          {% do found.append(accord.text_literal(text) ~ ' as text_' ~ loop.index) %}
        {% endfor %}
        {% do accord.append_rows('accord_alerts', alerts) %}
        {% do accord.answer(run_query('select ' ~ found | join(', ')).rows[0] | list) %}
    """
    assert project.answer(body, texts=AWKWARD) == AWKWARD
    stored = project.query("select subject, state from accord_alerts")
    assert sorted(stored) == sorted([("old", None), *((text, text) for text in AWKWARD)])


def test_awkward_names_and_enums_of_times(project):
    quoted = "{{{{ adapter.quote('{}') }}}}".format
    model = f"""
        {{{{ config(materialized='table') }}}}
        select cast(null as integer) as {quoted("Ship To")}, 1 as {quoted("select")},
          cast('2030-01-01 08:00:00' as {{{{ accord.dialect().timestamp_type }}}}) as seen
    """
    contract = """
        schema:
          - {name: Ship To, type: integer, nullable: false}
          - {name: select, type: integer, references: odd.select}
          - {name: seen, type: timestamp_ntz, enum: ["2030-01-01 08:00", "2030-01-02"]}
        quality:
          - {check: unique, fields: [Ship To, select]}
          - {check: enum, name: other, field: seen, values: ["2030-01-01"]}
          - {check: row_count_delta, max_decrease: 0, group_by: select}
        enforcement: {constraints: false}
    """
    schema = "models: [{name: odd, columns: [{name: Ship To, data_tests: []}]}]"
    project.write(
        {"models/odd.sql": model, "contracts/odd.yml": contract, "models/s.yml": schema}
    ).accord("generate", "--strict")
    problems = project.dbt("build", code=1).problems
    assert sorted((name.split("__")[1][:7], outcome) for name, outcome in problems.items()) == [
        ("other", "fail 1"),
        ("ship_to", "fail 1"),
    ]
    assert project.query("select group_key from accord_history where group_key <> 'run'") == [
        ("1",)
    ]
