"""The generic tests as a person writes them, mistakes included."""

import pytest

pytestmark = pytest.mark.engines("duckdb", "dbt_v2")


def with_tests(project, *tests):
    listed = "".join(f"\n          - {test}" for test in tests)
    schema = (
        f"models:\n  - name: orders\n    columns:\n      - name: id\n        data_tests:{listed}\n"
    )
    return project.write(
        {"models/orders.sql": "select 1 as id union all select 7", "models/schema.yml": schema}
    )


def test_hand_written_tests_run_and_outlive_generate(project):
    with_tests(
        project,
        "accord.range: {name: small, arguments: {max: 5}}",
        "accord.enum: {name: listed, arguments: {values: [1, 2]}, config: {severity: warn}}",
        "accord.references: {name: known, arguments: {to: ref('orders'), to_field: id}}",
        "accord.range: {name: filtered, arguments: {max: 5}, config: {where: id < 5}}",
    ).accord("generate")
    assert project.dbt("build", code=1).problems == {"small": "fail 1", "listed": "warn 1"}
    assert project.query("select table_name from information_schema.tables") == [("orders",)]


def test_a_hand_written_delta_keeps_its_own_baseline(project):
    schema = "models: [{name: orders, data_tests: [{accord.row_count_delta: {name: steady, arguments: {max_decrease: 0}}}]}]"
    project.write(
        {"models/orders.sql": "select * from range({{ var('rows') }})", "models/schema.yml": schema}
    )
    project.dbt("build", rows=5)
    assert (
        "run-operation accord.accept --args '{contract: orders}'"
        in project.dbt("build", code=1, rows=4).output
    )
    project.dbt("run-operation", "accord.accept", "--args", "{contract: orders}", rows=4)
    project.dbt("test", rows=4)


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("accord.range: {arguments: {maximum: 5}}", "unknown argument `maximum`. It takes "),
        ("accord.range: {arguments: {min: 9, max: 5}}", "`min` (9) is above `max` (5)"),
        ("accord.enum: {arguments: {values: open}}", "`values` must be a list"),
        ("accord.references: {arguments: {to: orders, to_field: id}}", "`to` must be ref("),
        ("accord.required: {arguments: {tolerance: some}}", "`tolerance` must be a whole number"),
    ],
)
def test_a_mistake_is_named_while_parsing(project, test, message):
    code = 1 if project.engine.name == "dbt_v2" else 2
    assert message in with_tests(project, test).dbt("parse", code=code).output
