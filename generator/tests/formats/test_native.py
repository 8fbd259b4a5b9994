import json

import jsonschema
import pytest
import yaml

from accord.formats.native.editor_schema import editor_schema
from workspace import REPOSITORY

ID = "schema:\n  - {name: id, type: integer}\n"


@pytest.mark.parametrize(
    ("contract", "place", "message"),
    [
        ("schema:\n  - {name: id, maximun: 9}", "2:16", "Did you mean `max"),
        (
            ID + "quality: [{check: unique, field: id, severity: warnign}]",
            "3:48",
            "Did you mean `warn`",
        ),
        (ID + "version: 1\nversion: 2", "4:1", "already given on line 3"),
        (ID + "  - {name: ID}", "3:5", "already on line 2"),
        (ID + "quality: [{check: range, field: di, min: 1}]", "3:33", "lists no column `di`"),
        (ID + "quality: [{check: range, field: id}]", "3:11", "needs `min` or"),
        (ID + "quality: [{check: pattern, field: id, pattern: a}]", "3:11", "can't apply to `id`"),
        ("schema: [{name: id, type: integer, min: 5, max: 1}]", "1:36", "Nothing lies between"),
        ("schema: [{name: id, type: integer, enum: [a]}]", "1:43", "`a` is not a number"),
        ("schema: [{name: id, description: a, b}]", "1:37", "A comma inside braces"),
        ("schema: [{name: id, physical_type: 'int); drop'}]", "1:36", "not a warehouse type"),
        (ID + "access: {read: ['a; drop']}", "3:17", "not a role's name"),
        (ID + "model: a\nseed: b", "4:1", "covers one relation"),
        (ID + "quality: [{check: metric, sql: 'select {x}', min: 1}]", "3:11", "not a placeholder"),
        ("name: a", "1:1", "`schema` is missing"),
        ("schema: []", "1:1", "lists no column"),
        ("schema:\n\t- a", "2:1", "Indent with spaces"),
        ("```yaml\n" + ID, "1:1", "Markdown fence"),
        ("name:\xa0a\n" + ID, "2:7", "no-break space"),
        ("# nothing", "1:1", "is empty"),
    ],
)
def test_an_error_has_its_place_and_its_fix(workspace, contract, place, message):
    (error,) = workspace.write({"c.yml": contract}).errors("lint", "c.yml")
    assert error.startswith(f"c.yml:{place}: ")
    assert message in error


def test_one_run_reports_every_error(workspace):
    workspace.write({"c/a.yml": "schema: [{name: a, typ: x}, {name: b, type: x}]", "c/b.yml": "["})
    assert [error[:7] for error in workspace.errors("lint", "c")] == [
        "c/a.yml",
        "c/a.yml",
        "c/b.yml",
    ]


def test_the_name_defaults_to_the_file_or_its_folder(workspace):
    workspace.write({"c/orders/v2/contract.yml": ID, "c/items.yaml": ID})
    assert {c["name"] for c in workspace.json("lint", "c")["contracts"]} == {"orders", "items"}


def test_the_published_schema_is_the_readers():
    assert json.loads((REPOSITORY / "docs/contract.schema.json").read_text()) == editor_schema()


def test_the_published_schema_takes_the_example_and_refuses_a_slip():
    validator = jsonschema.Draft202012Validator(editor_schema())
    for path in (REPOSITORY / "contracts").glob("*.yml"):
        validator.validate(yaml.safe_load(path.read_text()))
    assert not validator.is_valid({"schema": [{"name": "id", "maximun": 9}]})
    assert not validator.is_valid({"schema": [{"name": "id"}], "quality": [{"check": "range"}]})


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ("{name: 'a[]', min: 0}, {name: a, items: {min: 1}}", "`a[]` also stands for"),
        ("{name: a, fields: [{name: b, min: 0}]}, {name: A.b}", "`A.b` also stands for"),
        ("{name: '[]', min: 0}", "`[]` alone stands for"),
    ],
)
def test_a_name_that_reads_as_another_columns_path_is_refused(workspace, columns, said):
    (error,) = workspace.write({"contracts/a.yml": f"schema: [{columns}]"}).errors("lint")
    assert error.startswith("contracts/a.yml:1:") and said in error


def test_a_rules_key_on_a_column_says_where_it_goes(workspace):
    workspace.write({"c.yml": "schema: [{name: a, min: 0, targets: {ci: {min: -1}}}]"})
    (error,) = workspace.errors("lint", "c.yml")
    assert (
        "`targets` is a key of a rule, and not of a column. Write the rule under `quality`" in error
    )
