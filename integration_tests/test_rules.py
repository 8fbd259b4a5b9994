"""Every rule's verdict and count, from contract to warehouse."""

import re

import pytest

from harness.cases import CASES
from harness.engines import EVERY, QUICK
from harness.project import NOW, Project

pytestmark = pytest.mark.engines(*EVERY, "fakesnow")
EXPECTATIONS = [expectation for case in CASES for expectation in case.expectations()]


@pytest.fixture(scope="module", params=["separate", "combined"])
def built(tmp_path_factory, engine, request):
    project = Project(tmp_path_factory.mktemp("rules"), engine)
    for case in CASES:
        project.write(case.files(engine))
    project.write({"accord.yml": f"constraints: false\nscan: {request.param}"}).accord(
        "generate", "--strict"
    )
    # Storing failures triples the statements, which only the quick engines can afford.
    flags = ["--store-failures"] * (engine.name in QUICK)
    build = project.dbt("build", *flags, code=1, accord_now=NOW)
    tests = {}
    for contract in project.json("explain")["contracts"]:
        for clause in contract["clauses"]:
            names = re.findall(r"\((accord_\w+)\)", " ".join(clause["enforced_by"]))
            rules = (name for name in names if not name.endswith("__schema"))
            tests.setdefault((contract["name"], clause["line"]), set()).update(rules)
    rows = project.query(
        "select rule_id, status, failures, message from accord_history where group_key is null"
    )
    recorded = {
        name: (status if status == "pass" else f"{status} {count}", said)
        for name, status, count, said in rows
    }
    return project, build, tests, recorded


@pytest.mark.parametrize("expected", EXPECTATIONS, ids=str)
def test_verdict_and_count(built, expected):
    _, build, tests, recorded = built
    (name,) = tests[expected.table, expected.line]
    assert recorded[name][0] == expected.outcome, recorded[name][1]
    if name in build.results:
        assert build.outcome(name) == expected.outcome


def test_dbt_has_no_warning(built):
    assert built[1].warnings == []


@pytest.mark.parametrize("built", ["separate"], indirect=True)
def test_stored_failures_are_the_rows_or_the_measured_value(built):
    project = built[0]
    project.dbt(
        "test",
        "-s",
        "accord_numbers__whole_range",
        "accord_numbers__row_count_2",
        "--store-failures",
        code=1,
        accord_history=False,
    )
    audit = f"{project.output['schema']}_dbt_test__audit.accord_numbers"
    assert project.query(f"select whole from {audit}__whole_range order by 1") == [(-3,), (10,)]
    assert project.query(f"select * from {audit}__row_count_2") == [(5, None, "exclusive_max 5")]


def test_a_rule_that_passes_with_slack_records_what_it_measured(built):
    recorded = built[0].query(
        "select severity, status, breached, measured from accord_history "
        "where rule_id in ('accord_numbers__whole_range_6', 'accord_numbers__whole_range_7') "
        "order by rule_id"
    )
    assert recorded == [("monitor", "pass", True, 3), ("error", "pass", False, 3)]


def test_a_metric_without_a_number_says_why(built):
    assert "the query gave no row or NULL instead of a number" in built[1].output
