"""Separate tests share a pass, every mode reads its rules from the tests, and the YAML has a format."""

import json
import re

import pytest

from accord.contract.quantities import parse_duration
from harness.engines import USUAL

TABLE = "{{ config(materialized='table') }} "
ROWS = """
    select n as id, cast(n * {{ var('sign', 1) }} as integer) as amount,
      {{ text("case when n = 1 then null else 'a' end") }} as state
    from {{ numbers(12) }}
"""
CONTRACT = """
schema:
  - {name: id, type: integer, nullable: false, min: 1, max: 12}
  - {name: amount, type: integer, nullable: false, min: 0}
  - {name: state, type: string, enum: [a], max_length: 1, pattern: '^[a-z]$'}
quality:
  - {check: row_count, max: 12}
  - {check: null_ratio, field: state, max: 10%}
"""
RULES = 9


def reads(project, *names):
    """For each relation, how many of the last run's statements read its rows."""
    log = project.root / "logs/dbt.log"
    text = log.read_text()
    log.unlink()
    found = {}
    for name in names:
        sources = re.findall(rf'(?si)\(select \* from \S+\."?{name}\b"?(?=(.{{0,250}}))', text)
        idle = r"(?s).{0,20}where 1 = 0|.*accord_offenders where 1 = 0|\)\s*$"
        found[name] = len([rest for rest in sources if not re.match(idle, rest)])
    return found


def contracted(project, models, contract=CONTRACT):
    for name, sql in models.items():
        project.write({f"models/{name}.sql": sql, f"contracts/{name}.yml": contract})
    return project


@pytest.mark.engines(*USUAL)
def test_a_build_reads_a_table_once_and_again_for_each_broken_rule(project):
    models = {"kept": TABLE + ROWS, "broken": TABLE + ROWS.replace("var('sign', 1)", "-1")}
    models["empty"] = TABLE + ROWS + " where false"
    contracted(project, models).write({"accord.yml": "constraints: false"}).accord("generate")

    project.dbt("run")
    assert reads(project, *models) == dict.fromkeys(models, 0)
    build = project.dbt("build", code=1)
    assert build.problems == {"accord_broken__amount_range": "fail 12"}
    assert len([name for name in build.results if name.startswith("accord_kept__")]) == RULES
    assert reads(project, *models) == {"kept": 1, "broken": 2, "empty": 1}
    assert project.query(
        "select status, reason, count(*) from accord_history"
        " where rule_id not in ('build', 'run') group by 1, 2 order by 1"
    ) == [("fail", "offending-rows", 1), ("pass", "within-limit", 3 * RULES - 1)]

    project.dbt(
        "build", "-s", "broken", "--exclude", "accord_broken__amount_range", "--store-failures"
    )
    assert "amount < 0" not in project.text("logs/dbt.log")
    assert reads(project, "broken") == {"broken": 1}
    audit = f"{project.output['schema']}_dbt_test__audit"
    assert project.query(f"select id, amount, state from {audit}.accord_broken__id_range") == []


@pytest.mark.engines(*USUAL)
def test_sharing_changes_no_verdict(project):
    """Each model would fail itself, or pass a bad row, if the hook measured it carelessly."""
    spoil = "update {{ this }} set amount = -1 where id = 1"
    hooked = "{{{{ config(materialized='table', post_hook={}) }}}}".format
    bad_cast = "cast(case when n = 2 then 'x' else '1' end as integer) as amount"
    models = {
        "hooked": hooked(json.dumps(spoil)) + ROWS,
        "hooked_last": hooked(f"after_commit({json.dumps(spoil)})") + ROWS,
        "dropped": hooked('"alter table {{ this }} drop column amount"') + ROWS,
        "a_view": re.sub(r"cast\(n \*.*?as amount", bad_cast, ROWS),
        "retyped": TABLE + re.sub(r"cast\(n \*.*?as amount", "array[n] as amount", ROWS),
        "filtered": TABLE + ROWS,
    }
    contracted(project, models).write(
        {
            "accord.yml": "constraints: false",
            "contracts/retyped.yml": CONTRACT + "enforcement: {columns: open}",
            "contracts/filtered.yml": CONTRACT
            + "  - {check: range, name: odd, field: id, min: 5, where: cast(state as integer) > 0}",
        }
    ).accord("generate")
    if project.engine.name == "dbt_v2":  # It takes no list of hooks in two forms.
        project.write({"models/hooked_last.sql": models["hooked"]})
    error = (
        "fail 1" if project.engine.name == "dbt_v2" else "error"
    )  # As each reports SQL's errors.
    assert project.dbt("build", code=1).problems == {
        "accord_hooked__amount_range": "fail 1",
        "accord_hooked_last__amount_range": "fail 1",
        "accord_dropped__amount_not_null": error,
        "accord_dropped__amount_range": error,
        "accord_a_view__amount_not_null": error,
        "accord_a_view__amount_range": error,
        "accord_retyped__schema": "fail 1",
        "accord_retyped__amount_range": error,
        "accord_filtered__odd": error,
    }


@pytest.mark.engines(*USUAL)
def test_a_source_and_a_lone_test_never_read_more_than_a_query_for_each_rule(project):
    broken = "select cast(null as integer) as id, -n as amount from {{ numbers(100) }}"
    both = "schema: [{name: id, type: integer, nullable: false}, {name: amount, min: 0}]"
    schema = project.output["schema"]
    contracted(project, {"kept": TABLE + ROWS}).write(
        {
            "accord.yml": "constraints: false",
            "models/loaded.sql": TABLE + ROWS,
            "models/raw.yml": f"sources: [{{name: raw, schema: {schema}, quoting: {{identifier: false}}, tables: [{{name: loaded, identifier: LOADED}}]}}]",
            "contracts/raw.yml": "source: raw.loaded" + CONTRACT,
            "models/broken.sql": TABLE + broken,
            "contracts/broken.yml": both,
        }
    ).accord("generate")
    project.dbt("run")
    reads(project)
    # dbt v2 prepares several tests at once, even with one thread.
    alone = RULES if project.engine.name == "dbt_v2" else 1
    for threads, most in ((1, alone), (3, RULES), (16, RULES)):
        tests = project.dbt("test", "--threads", str(threads), "--exclude", "test_name:schema", code=1)  # fmt: skip
        assert tests.problems == {
            "accord_broken__id_not_null": "fail 100",
            "accord_broken__amount_range": "fail 100",
        }
        counted = reads(project, "kept", "loaded", "broken")
        assert 1 <= counted["kept"] <= most and 1 <= counted["loaded"] <= most, counted
        assert counted["broken"] == 2


MODES = {
    "separate": "scan: separate",
    "combined": "scan: combined",
    "blocked": "on_breach: block",
    "both": "on_breach: block, scan: combined",
    "split": "on_breach: quarantine",
}
LONG = "balance_transaction_amount_in_the_reporting_currency"
TAGGED = f"""
schema:
  - {{name: {LONG}, type: integer, min: 0}}
  - {{name: state, type: string, enum: [open, paid]}}
  - {{name: secret, type: string, enum: [hunter2], classification: pii}}
quality:
  - {{check: range, name: small, field: {LONG}, max: 5, dbt: {{tags: [x]}}}}
enforcement: {{%s}}
"""
ONE_ROW = f"""
    select cast({{{{ var('n', 1) }}}} as integer) as {LONG},
      {{{{ text("'" ~ var('state', 'open') ~ "'") }}}} as state,
      {{{{ text("'" ~ var('secret', 'hunter2') ~ "'") }}}} as secret
"""


def in_every_mode(project):
    for name, mode in MODES.items():
        contracted(project, {name: TABLE + ONE_ROW}, TAGGED % mode)
    return project.accord("generate", "--strict")


@pytest.mark.engines(*USUAL)
def test_a_failure_names_the_contract_the_column_the_rule_its_limit_and_a_command(project):
    in_every_mode(project)
    output = project.dbt("build", code=1, n=-1, state="lost", secret="other").output
    for name in MODES:
        level = "WARN" if name == "split" else "FAIL"
        for rule, limit in (
            (f"range on {LONG}", "Limit: min 0"),
            ("enum on state", "Expected: one of 'open', 'paid'"),
            ("enum on secret", "Expected: one of the listed values"),
        ):
            told = rf"{level} {name} \((\w+), {rule}\): 1 offending row\. {limit}\."
            assert re.search(rf"{told} To see it, run: accord rows {name} \1", output), (name, rule)
    assert "hunter2" not in output
    builds = "select contract, reason from accord_history where rule_id = 'build' and breached"
    assert sorted(project.query(builds)) == [("blocked", "blocked"), ("both", "blocked")]


@pytest.mark.engines(*USUAL)
def test_block_checks_whatever_is_selected_unless_a_rule_is_excluded(project):
    tagged = f"[{{name: {LONG}, config: {{tags: [inherited]}}}}]"
    in_every_mode(
        project.write({"models/own.yml": f"models: [{{name: blocked, columns: {tagged}}}]"})
    )
    blocked = {"blocked": "error", "both": "error"}
    assert project.dbt("run", code=1, n=9).problems == blocked
    alone = ("--select", "blocked", "both", "--indirect-selection", "empty")
    assert project.dbt("build", *alone, code=1, n=9).problems == blocked
    of_others = ("--exclude", "tag:y", "tag:x,split", "t*", "*x*", "tag:inherited")
    assert project.dbt("run", *of_others, code=1, n=9).problems == blocked
    excluding = project.dbt("build", "--exclude", "tag:x", n=9)
    assert excluding.problems == {}
    assert "--exclude leaves accord_both__small out of both." in excluding.output
    assert project.query("select count(*) from split_valid") == [(1,)]
    named = ("--exclude", "accord_blocked__small", "accord_both__sm*")
    assert project.dbt("run", *named, n=9).problems == {}
    assert project.query("select count(*) from split_valid") == [(0,)]

    project.configure(data_tests={"+enabled": False})
    switched_off = project.dbt("run", code=1, n=-1)
    assert switched_off.problems.keys() == {*blocked, "split_valid", "split_rejected"}
    assert "has 4 rules that block, but dbt has tests for 0" in switched_off.output
    assert project.query(f"select {LONG} from blocked") == [(9,)]


@pytest.mark.engines("duckdb", "dbt_v2")
def test_yaml_of_another_format_stops_the_run_before_any_model(project):
    contracted(project, {"orders": TABLE + ROWS}).write({"models/other.sql": "select 1 as id"})
    project.accord("generate")
    generated = project.text("models/orders.yml")
    for format, fix in ((2, "run `accord generate`"), (4, "run `dbt deps`")):
        other = generated.replace("yaml_format: 3", f"yaml_format: {format}")
        output = project.write({"models/orders.yml": other}).dbt("build", code=None).output
        assert "Nothing was built" in output and fix in output

    project.write({"models/orders.yml": generated})
    project.alter_package("macros/modes/sharing.sql", "macro share_pass(", "macro older(")
    output = project.dbt("build", "--no-partial-parse", code=None).output
    assert "the accord package is missing or too old" in output and "run `dbt deps`" in output
    assert project.tables() == set()


@pytest.mark.engines("duckdb")
def test_a_unit_test_of_a_quarantine_model_is_refused_in_words(project):
    unit = "{name: u, model: split_rejected, given: [{input: ref('split'), rows: []}], expect: {rows: []}}"
    in_every_mode(project)
    project.write({"models/unit.yml": f"unit_tests: [{unit}]"})
    assert "Remove the unit test" in project.dbt("build", "-s", "split+", code=1).output


@pytest.mark.engines("dbt_v2")
def test_yaml_for_dbt_1_builds_on_v2_or_says_what_to_run(project):
    settings = "adapter: postgres\ndbt_v2: false\n"
    contracted(project, {"orders": TABLE + ROWS}).write({"accord.yml": settings}).accord("generate")
    assert "transaction: false" in project.text("models/orders.yml")
    assert project.dbt("build").problems == {}
    hooked = "models:\n  - name: orders\n    config:\n      post_hook: select 1\n"
    project.write({"models/orders.yml": hooked}).accord("generate")
    assert "was generated for dbt 1" in project.dbt("build", code=1).output


DURATIONS = """500ms|1.5 seconds|2 secs|90m|5 mins|2h|3 HRS|1 hour and 30 minutes|1d, 12h|1 wk|2wks
|1w|3 mo|1 month|1y|2 yrs|.5 days|250 milliseconds|PT15M|P1DT2H|P1M|P2W""".replace("\n", "")
NO_DURATIONS = "5|h|2 fortnights|-1h|1,5h|5 mss|P|1. h|and 1h"


@pytest.mark.engines("duckdb", "dbt_v2")
def test_a_contract_and_a_hand_written_test_take_the_same_durations(project):
    good, bad = DURATIONS.split("|"), NO_DURATIONS.split("|")
    for text in bad:
        with pytest.raises(ValueError, match="is not a"):
            parse_duration(text)
    # A refusal ends a run, so it is changed into an answer.
    refusal = "{% do accord.refuse(check, '`' ~ name ~ '` must be a duration"
    project.alter_package("macros/arguments/time.sql", refusal, "{{ return(none) }}" + refusal)
    body = """
        {% set found = [] %}
        {% for text in texts %}{% do found.append(accord.duration_argument('a', 'b', text)) %}{% endfor %}
        {% do accord.answer(found) %}
    """
    expected = [int(parse_duration(text).seconds * 10**6) for text in good]
    assert project.answer(body, texts=good + bad) == expected + [None] * len(bad)
