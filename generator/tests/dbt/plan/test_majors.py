"""A second major moves nothing that reads or tests the first."""

import pytest

CONTRACT = (
    "name: orders\nversion: {}\nschema: [{{name: id, type: int}}, {{name: {}, type: int}}]\n".format
)
OWN = """
    models:
      - name: orders
        data_tests:
          - at_least: {expression: amount > 0}
          - at_least: {expression: id > 0 and 'amount' <> '', values: [amount]}
        columns:
          - name: amount
            data_tests: [unique]
"""
Y = "models/orders.yml"


def major(number, column, more=""):
    sql = f"models/orders_v{number}.sql" if number > 1 else "models/orders.sql"
    return {sql: "select 1", f"contracts/{number}.yml": CONTRACT(number, column) + more}


def generated(workspace, files):
    workspace.write(files).accord("generate")
    workspace.accord("generate", "--check")
    return workspace.entry(Y)


def test_ref_stays_with_its_version_until_that_goes(workspace):
    assert generated(workspace, major(1, "a") | major(2, "b"))["latest_version"] == 1
    assert generated(workspace, major(3, "c"))["latest_version"] == 1
    assert generated(workspace, dict.fromkeys(major(1, "a")))["latest_version"] == 2
    assert "latest_version" not in generated(workspace, dict.fromkeys(major(2, "b")))


def test_readers_that_are_on_the_highest_version_stay_there(workspace):
    generated(workspace, major(1, "a") | major(2, "b"))
    as_released = workspace.text(Y).replace("    latest_version: 1  # by accord\n", "")
    assert "latest_version" not in generated(workspace, {Y: as_released})
    assert generated(workspace, major(3, "c"))["latest_version"] == 2


def test_the_users_latest_version_wins(workspace):
    own = {Y: "models:\n  - name: orders\n    latest_version: 2\n"}
    assert generated(workspace, major(1, "a") | major(2, "b") | own)["latest_version"] == 2


def test_a_reference_means_the_version_that_ref_reads_or_its_own(workspace):
    itself = "quality: [{{check: references, field: id, to: orders.{}}}]".format
    child = {"models/c.sql": "", "contracts/c.yml": "schema: [{name: x, references: orders.a}]"}
    generated(workspace, major(1, "a", itself("a")) | major(2, "b", itself("b")) | child)
    assert "ref('orders')" in workspace.text("models/c.yml")
    assert "ref('orders', v=2)" in workspace.text(Y)


@pytest.mark.parametrize("columns", ["open", "closed"])
def test_a_test_of_a_dropped_column_stays_off_the_new_major_for_good(workspace, columns):
    more = f"enforcement: {{columns: {columns}}}"
    both = major(1, "amount", more) | major(2, "total", more) | {Y: OWN}
    for step in (both, dict.fromkeys(major(1, "amount"))):
        version = generated(workspace, step)["versions"][-1]
        own = [test["at_least"]["expression"] for test in version["data_tests"] if "at_least" in test]  # fmt: skip
        assert own == ["id > 0 and 'amount' <> ''"]
        assert {"include": "all", "exclude": ["amount"]} in version["columns"]
    assert "name `amount` are left" in workspace.clauses("orders")["version"]["reason"]


@pytest.mark.parametrize(
    ("shared", "restated"), [("id", []), ("id a", []), ("a", ["a"]), ("a id", ["a", "id"])]
)
def test_the_first_majors_table_keeps_the_order_of_its_columns(workspace, shared, restated):
    """dbt puts the columns that a version inherits before its own."""
    columns = "".join(
        f"      - {{name: {name}, data_tests: [unique]}}\n" for name in shared.split()
    )
    own = f"models:\n  - name: orders\n    config: {{materialized: table}}\n    columns:\n{columns}"
    generated(workspace, major(1, "a") | {Y: own})
    assert workspace.write(major(2, "b")).json("generate")["warnings"] == []
    first = generated(workspace, {})["versions"][0]
    assert first["config"]["contract"]["enforced"]
    assert [name for item in first["columns"] for name in item.get("exclude", ())] == restated
    stated = {item["name"]: item.get("data_tests") for item in first["columns"] if "name" in item}
    assert list(stated.items()) == [(n, ["unique"] if n in restated else None) for n in ("id", "a")]


def test_quarantines_models_keep_their_names(workspace):
    def valid():
        return {path.stem for path in workspace.root.glob("models/*_valid.sql")}

    more = "enforcement: {on_breach: quarantine}"
    generated(workspace, major(1, "a", more))
    generated(workspace, major(2, "b", more))
    assert valid() == {"orders_valid", "orders_v2_valid"}
    generated(workspace, dict.fromkeys(major(1, "a")))
    assert valid() == {"orders_v2_valid"}


def test_the_users_entry_is_still_the_models_once_the_first_major_has_gone(workspace):
    own = "models:\n  - name: orders\n    description: Mine.\n"
    workspace.write(major(1, "a") | major(2, "b") | {"models/s.yml": own}).accord("generate")
    workspace.write(dict.fromkeys(major(1, "a"))).accord("generate")
    assert Y not in workspace.snapshot()
    assert [version["v"] for version in workspace.entry("models/s.yml")["versions"]] == [2]
