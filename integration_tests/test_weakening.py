"""No dbt config weakens a rule unseen."""

import pytest

from harness.engines import QUICK

ROWS = "select n as id, -n as amount from {{ numbers(3) }}"
CONTRACT = """
    schema: [{name: id, type: integer}, {name: amount, type: integer}]
    quality:
      - {check: range, field: id, min: 9, severity: warn}
      - {check: range, field: amount, min: 0}
    enforcement: {scan: %s}
"""
WEAKENING = {
    "limit": {"+limit": 1},
    "nothing": {"+limit": 0},
    "where": {"+where": "1 = 0"},
    "severity": {"+severity": "{{ env_var('NO_SUCH_VARIABLE', 'warn') }}"},
    "thresholds": {"+error_if": "> 100", "+warn_if": "> 100"},
    "calculation": {"+fail_calc": "0"},
    "disabled": {"+enabled": False},
}


def test_generate_overrides_config_at_any_depth_under_any_model_paths(project):
    # dbt drops only a path's first folder from a test's name, so `models` counts as one here.
    tests = {"shop": {"models": {}}}
    names = []
    for kind, config in WEAKENING.items():
        for scan in ("separate", "combined"):
            names += [name := f"{kind}_{scan}"]
            project.write(
                {
                    f"transform/models/{kind}/deep/{name}.sql": ROWS,
                    f"transform/models/after_{name}.sql": f"select * from {{{{ ref('{name}') }}}}",
                    f"contracts/{name}.yml": CONTRACT % scan,
                }
            )
        by_test = {f"accord_{kind}_separate__amount_range": config, f"accord_{kind}_combined__scan": config}  # fmt: skip
        tests["shop"]["models"][kind] = {"deep": by_test if kind == "disabled" else config}
    project.configure(**{"model-paths": ["transform/models"], "data_tests": tests})
    project.accord("generate", "--strict")
    build = project.dbt("build", code=1)
    assert {build.outcome(f"after_{name}") for name in names} == {"skipped"}
    recorded = "select status, failures, count(*) from accord_history where check_name = 'range' group by 1, 2 order by 1"
    assert project.query(recorded) == [("fail", 3, len(names)), ("warn", 3, len(names))]
    assert "weakens" not in build.output


def test_config_that_came_after_generate_fails_the_run(project):
    files = {"macros/loosely.sql": "{% macro loosely() %}{{ config(contract={'enforced': false}) }}{% endmacro %}"}  # fmt: skip
    for name in ("filtered", "capped", "loose"):
        files[f"models/{name}/{name}.sql"] = ROWS
        files[f"contracts/{name}.yml"] = CONTRACT % ("combined" if name == "capped" else "separate")
    files["models/loose/loose.sql"] = "{{ loosely() }} select 9 as id, 0.5 as amount"
    project.write(files).accord("generate", "--strict")
    project.configure(data_tests={"shop": {"filtered": {"+where": "id > 9"}, "capped": {"+limit": 1, "+severity": "warn"}}})  # fmt: skip

    build = project.dbt("build", "--select", "filtered", "loose", code=1)
    assert "the config `where` weakens the test accord_filtered__amount_range" in build.output
    assert "the config of loose switches off dbt's model contract" in build.output
    assert project.dbt("build", "--select", "capped", code=1).problems == {
        "accord_capped__scan": "fail 1"
    }
    states = {c["name"]: c["status"] for c in project.json("status", code=1)["contracts"]}
    assert states == {"filtered": "unknown", "loose": "unknown", "capped": "broken"}


@pytest.mark.engines(*QUICK)
def test_a_baseline_needs_the_hook_that_keeps_it_and_a_fixed_clock_is_told(project):
    contract = (
        "schema: [{name: id, type: integer}]\nquality: [{check: row_count_delta, max_decrease: 0}]"
    )
    project.write({"models/counted.sql": "select 1 as id", "contracts/counted.yml": contract})
    project.configure(vars={"accord_now": "2030-01-01"}).accord("generate")
    assert "`accord_now` fixes the clock at 2030-01-01 00:00:00" in project.dbt("build").output
    project.configure(models={"+enabled": False, "shop": {"+enabled": True}})
    assert "disables Accord's on-run-end hook" in project.dbt("build", code=1).output
