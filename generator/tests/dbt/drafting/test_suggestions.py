"""Suggestions for a contract that exists are comments, which work where they stand."""

import re

import pytest

from accord.dbt.drafting.advice import with_suggestions
from accord.dbt.drafting.rewriting import UneditableError
from accord.dbt.drafting.suggestions import Profile, Suggestion
from reading import contracts_in

SCHEMA = "schema:\n  - {name: id, type: integer}\n  - {name: at, type: timestamp}\n"
IDEAS = [
    Suggestion({"check": "row_count_delta", "max_decrease": "10%"}, "It has 5 rows."),
    Suggestion({"check": "unique", "field": "id"}, "All differ."),
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        SCHEMA,
        SCHEMA + "description: |\n  No line break follows.",
        SCHEMA + "quality:\n- {check: row_count, min: 1}  # Mine.\nowner: sales\n",
        "quality:\n    - check: row_count\n      min: 1\n" + SCHEMA,
        "quality:\n" + SCHEMA,
        f"name: a\n{SCHEMA}---\nname: b\n{SCHEMA}",
    ],
)
def test_they_change_no_line_and_need_only_be_uncommented(text, newline):
    text = text.replace("\n", newline)
    old = contracts_in(text)
    some, _ = with_suggestions(text, old[0], IDEAS[:1])
    more, added = with_suggestions(some, old[0], IDEAS)
    assert added == IDEAS[1:] and with_suggestions(more, old[0], IDEAS) == (more, [])
    assert re.sub(r"(?m)^#.*\n", "", more).rstrip() == text.rstrip()
    new = contracts_in(re.sub(r"(?m)^# (?!Today)", "", more))
    assert [len(c.rules) for c in new] == [len(old[0].rules) + 2, *(len(c.rules) for c in old[1:])]


def test_a_list_on_one_line_is_left_to_the_user():
    text = SCHEMA + "quality: [{check: row_count, min: 1}]\n"
    with pytest.raises(UneditableError, match="one rule on each line"):
        with_suggestions(text, contracts_in(text)[0], IDEAS)


@pytest.mark.parametrize(
    ("hours", "limit"),
    [
        (0, {"max_age": "6 hours"}),
        (20, {"max_age": "2 days"}),
        (24 * 400, {"max_age": "7 days", "severity": "warn"}),
        (-24 * 30, None),
    ],
)
def test_freshness_leaves_room_and_is_not_taken_from_the_future(hours, limit):
    found = {"rows": 5, "columns": {"at": {"present": 5, "age": hours * 3600, "is_masked": False}}}
    rules = [idea.rule for idea in Profile(contracts_in(SCHEMA)[0], found).suggestions()]
    assert rules[1:] == ([{"check": "freshness", "field": "at", **limit}] if limit else [])
