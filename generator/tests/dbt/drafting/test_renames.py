"""`import --update` tells a rename from a drop, and carries all that names the column over."""

import pytest

from accord.contract.types import parse_type
from accord.dbt.drafting.contract import read_draft
from accord.dbt.drafting.renames import renames
from accord.dbt.drafting.rewriting import Edit, UneditableError, rewritten
from reading import contracts_in


def columns(text):
    return {name: kind or "text" for name, _, kind in (c.partition(":") for c in text.split())}


@pytest.mark.parametrize(
    ("old", "new", "sql", "found", "unsure"),
    [
        ("id fax", "id phone", None, {"fax": "phone"}, {}),
        ("id fax", "id paid:boolean", None, {}, {}),
        ("fax id", "id x fax_no", None, {"fax": "fax_no"}, {}),
        ("id a b", "id x y", None, {"a": "x", "b": "y"}, {}),
        ("id a b", "id x y", "select id, b as x, a as y from t", {"a": "y", "b": "x"}, {}),
        ("id a", "id x:int", "select id, cast(a as int) as x from t", {"a": "x"}, {}),
        ("id a", "id x y", None, {}, {"a": ["x", "y"]}),
        ("id city", "id country", None, {}, {"city": ["country"]}),
        ("a id", "id x", None, {}, {"a": ["x"]}),
    ],
)
def test_the_signs_of_a_rename(old, new, sql, found, unsure):
    contract = read_draft({"schema": [{"name": n, "type": t} for n, t in columns(old).items()]})
    types = {name: parse_type(kind) for name, kind in columns(new).items()}
    assert renames(contract.columns, types, sql, "duckdb", [{"city", "country"}]) == (found, unsure)


def edited(text, **changes):
    return rewritten(text, False, [(contracts_in(text)[0], Edit(**changes))])


NATIVE = """\
schema:
  - {name: id, type: integer, references: {model: other, field: at}}
  - name: '@'  # When it happened.
    type: timestamp
    description: at
  - {name: old, type: timestamp, deprecated: {replaced_by: @}}
quality:
  - {check: unique, fields: [id, @], where: "@ is not null and note <> 'at' and at(1) > 0"}
  - {check: references, field: @, to: at, to_field: at}
  - {check: metric, field: @, sql: 'select count({field}) from {model} where "@" > old', min: 1}
sla: {field: @, freshness: 2 hours}
"""
ODCS = """\
apiVersion: v3.1.0
kind: DataContract
schema:
  - name: c
    properties:
      - {name: Moment, physicalName: @, logicalType: timestamp, required: true}
"""


@pytest.mark.parametrize("text", [NATIVE, ODCS, "schema:\n  @: {type: date, nullable: false}\n"])
def test_a_rename_changes_each_mention_of_the_column_and_nothing_else(text):
    text = text.replace("at(1)", "date(1)")
    old, new = (text.replace("@", name) for name in ("at", "seen_at"))
    unquoted = str.maketrans("", "", "\\'\"")
    assert edited(old, renamed={"at": "seen_at"}).translate(unquoted) == new.translate(unquoted)


def test_sql_that_reads_another_relation_is_left_to_the_user():
    sql = "select max(a) - (select max(a) from {ref:b}) + (select min(a) from {model}) from {model}"
    text = f"schema: [{{name: a}}]\nquality: [{{check: metric, sql: '{sql}', min: 0}}]\n"
    with pytest.raises(UneditableError, match="another relation's"):
        edited(text, renamed={"a": "b"})


@pytest.mark.parametrize(
    "schema",
    [
        "[{name: a, type: text}]",
        "[{name: a, type: text, classification: internal}]",
        "\n  a: text",
        "\n  - name: a\n    type: text",
    ],
)
def test_a_column_gains_a_mark_and_keeps_its_type(schema):
    (contract,) = contracts_in(edited(f"schema: {schema}\n", marked={"a": "pii"}))
    assert (contract.columns[0].is_sensitive, str(contract.columns[0].type)) == (True, "string")
