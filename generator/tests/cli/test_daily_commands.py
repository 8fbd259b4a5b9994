"""Several selectors, misspelt columns in SQL, the order of `coverage`, and useless drift rules."""

import json

import pytest

from accord.cli import accord
from repositories import Repository

SCHEMA = """model: orders
schema: {status: text, amount: integer, at: timestamp, line_1: text, tags: array, address: json}
"""
OPEN = "enforcement: {columns: open}\n"


@pytest.mark.parametrize(
    ("words", "select", "exclude", "force"),
    [
        ("--select a b --exclude c d", "a b", "c d", False),
        ("-s a +b tag:x --force", "a +b tag:x", "", True),
        ("--select=a b --select c --exclude d --target prod -s e", "a b c e", "d", False),
        ("--force -sa b", "a b", "", True),
    ],
)
def test_select_and_exclude_take_several_values(words, select, exclude, force):
    given = accord.get_command(None, "import").make_context("import", words.split()).params
    assert (" ".join(given["select"]), " ".join(given["exclude"])) == (select, exclude)
    assert given["force"] is force


def test_a_word_after_another_option_is_no_selector(workspace):
    assert "extra argument" in workspace.accord("import", "-s", "a", "--force", "b", code=2).output


def warnings_of(
    workspace, conditions, more="", command=("generate",), key="where", model="select 1"
):
    rule = {"check": "not_null", "field": "at"} if key == "where" else {"check": "expression"}
    rules = "".join(f"  - {json.dumps(rule | {key: sql})}\n" for sql in conditions)
    files = {"contracts/orders.yml": f"{SCHEMA}quality:\n{rules}{more}", "models/orders.sql": model}
    found = workspace.write(files).json(*command)["warnings"]
    return [f"{w['file']}:{w['line']}: {w['message']}" for w in found]


@pytest.mark.parametrize("more", ["", OPEN])
@pytest.mark.parametrize("command", [("generate",), ("lint",), ("lint", "contracts/orders.yml")])
@pytest.mark.parametrize("key", ["where", "sql"])
def test_a_misspelt_column_gets_a_warning(workspace, more, command, key):
    conditions = [
        "stauts = 'open'",
        "amount > 0",
        "abs(Amont) > 0 and status in (select state from {ref:orders})",
    ]
    first, second = warnings_of(workspace, conditions, more, command, key)
    assert first.startswith("contracts/orders.yml:4: ") and "`stauts`" in first
    assert "Did you mean `status`?" in first
    assert second.startswith("contracts/orders.yml:6: ") and "Did you mean `amount`?" in second


def test_what_is_no_column_raises_no_alarm(workspace):
    conditions = [
        "coalesce(STATUS, 'stauts') = 'x' -- amont",
        'status = "open" and "amount" > 0',
        "`status` = 'a'",
        "at > dateadd(day, -1, current_date) and datediff(hh, at, sysdate) < 9",
        "date_trunc(at, month) < current_timestamp - interval 1 day",
        "extract(dow from at) = 1 and at at time zone 'UTC' < localtimestamp",
        "cast(amount as numeric) > 0 and amount::bigint > 0",
        "amount in (select amont as total from refunds r where r.kind = stauts order by total)",
        "exists (select 1 from unnest(tags) as tag where tag = 'x')",
        "len(list_filter(tags, item -> item > 'a')) + len([t for t in tags if t > 'a']) > 0",
        "address.zip = '1' and orders.amount > 0 and address:city::text = 'x'",
        "_PARTITIONTIME is not null and rowid > 0",
        "round(amount, mode => 'up') > 0",
    ]
    assert warnings_of(workspace, conditions) == []


def test_an_open_contract_may_read_columns_that_it_does_not_list(workspace):
    workspace.write(
        {
            "models/schema.yml": "sources: [{name: raw, tables: [{name: o, columns: [{name: tag}, {name: mount}]}]}]",
            "seeds/rates.csv": "id,amounts\n1,2\n",
        }
    )
    conditions = ["region = 'x' and line_2 = 'y'", "statue + mount + amounts > 0"]
    assert warnings_of(workspace, conditions, OPEN, model="select *, 1 as statue from x") == []
    assert len(warnings_of(workspace, conditions)) == 5


def test_a_shared_rules_slip_is_told_once(workspace):
    shared = "definitions: {paid: {check: row_count, min: 1, where: stauts = 1}}"
    for name in "abc":
        contract = "schema: {status: integer}\nquality: [{use: paid}]"
        workspace.write({f"contracts/{name}.yml": contract, f"models/{name}.sql": "select 1"})
    (warning,) = workspace.write({"contracts/s.yml": shared}).json("generate")["warnings"]
    assert warning["file"] == "contracts/s.yml" and "a, or of 2 other" in warning["message"]


def test_coverage_puts_what_dashboards_read_first(tmp_path):
    models = {
        "staging": "select 1",
        "mart": "select * from @staging",
        "kpis": "select * from @staging",
        "view": ("select * from @kpis", {"config": {"materialized": "ephemeral"}}),
        "hub": "select 1",
        **{f"leaf_{n}": "select * from @hub" for n in range(9)},
    }
    repo = Repository(tmp_path).compiled(models, {"sales": "mart", "board": "view", "ops": "view"})
    listed = repo.json("coverage", "--manifest", "target")["relations"]
    first = [(entry["name"], entry["read_by"]) for entry in listed[:4]]
    assert first == [("kpis", 2), ("mart", 1), ("staging", 0), ("hub", 0)]
    assert "--select kpis" in repo.accord("coverage", "--manifest", "target").stdout


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("of: rows, per: day, group_by: [status, at], max_change: 5%", "Remove it from `group_by`"),
        ("of: rows, group_by: at, max_change: 5%", None),
        ("of: rows, max_decrease: 101%", "Lower `max_decrease`"),
        *((f"of: {of}, field: amount, max_decrease: 150%", "can never make") for of in ("distinct", "null_ratio", "stddev")),
        ("of: rows, max_decrease: 150", None),
        ("of: sum, field: amount, max_decrease: 150%", None),
    ],
)  # fmt: skip
def test_a_drift_rule_that_could_never_fail_is_refused(workspace, keys, said):
    workspace.write({"contracts/orders.yml": f"{SCHEMA}quality: [{{check: drift, {keys}}}]"})
    errors = workspace.json("lint", "contracts", code=2 if said else 0)["errors"]
    assert [(e["line"], said in e["message"]) for e in errors] == ([(3, True)] if said else [])
