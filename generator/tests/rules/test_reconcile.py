"""`reconcile` and SQL that names a relation, as far as they need no dbt."""

import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import accord
from reading import read

SCHEMA = """schema:
- {name: id, type: integer}
- {name: amount, type: "decimal(8,2)"}
- {name: share, type: double}
- {name: note, type: string}
quality:
"""
SUM = "check: reconcile, with: payments, of: sum, field: amount"
VALUES = "check: reconcile, with: payments, of: values"
IN = "check: expression, sql: 'id in (select id from %s)'"


@pytest.fixture
def shop(workspace):
    files = {
        "models/orders.sql": "select 1",
        "models/payments.sql": "select 1",
        "contracts/payments.yml": "schema: [{name: id}, {name: amount}, {name: note, pii: true}]",
    }
    return workspace.write(files)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("check: reconcile, of: rows", "needs `with`"),
        ("check: reconcile, with: paymnts, of: rows", "Did you mean `payments`?"),
        ("check: reconcile, with: payments, of: sum", "`of: sum` needs `field`"),
        ("check: reconcile, with: payments, of: total", "`total` is not something to compare"),
        ("check: reconcile, with: payments, of: rows, field: id", "`field` does not go with"),
        ("check: reconcile, with: payments, of: mean, field: note", "needs a number"),
        (f"{SUM}, with_field: paid", "The contract `payments` has no column `paid`"),
        (f"{SUM}, tolerance: 1", "`tolerance` does not go with `of: sum`"),
        (f"{SUM}, max_difference: -1", "Write it without the minus"),
        (f"{SUM}, group_by: id, with_group_by: [id, amount]", "List as many on each side"),
        (f"{SUM}, group_by: note", "`note` is sensitive in payments"),
        (f"{SUM}, targets: {{dev: {{tolerance: 1}}}}", "`tolerance` does not go with"),
        (VALUES, "`of: values` needs `key`"),
        (f"{VALUES}, key: id, field: id", "`id` is in the key"),
        (f"{VALUES}, key: id, max_difference: 1", "`max_difference` does not go with"),
        (IN % "{ref:paymnts}", "no model, seed or snapshot called `paymnts`"),
        (IN % "{source:payments}", "like {ref:NAME} or {source:SOURCE.TABLE}"),
        (IN % "{source:raw.payments}", "no source called `raw.payments`"),
        (IN % "{ref:payments.v3}", "has no version 3"),
        (IN % "{ref:payments} where note = ''{ref:payments}''", "is also inside quotes"),
        (IN % "{{ ref(''payments'') }}", "Write {ref:NAME}"),
    ],
)
def test_a_mistake_has_its_place_and_nothing_is_written(shop, rule, message):
    shop.write({"contracts/orders.yml": f"{SCHEMA}- {{{rule}}}"})
    before = shop.snapshot()
    (error,) = shop.errors("generate")
    assert error.startswith("contracts/orders.yml:7:") and message in error
    assert shop.snapshot() == before


@pytest.mark.parametrize("standard", ["accord", "odcs"])
def test_an_export_keeps_them(shop, tmp_path_factory, standard):
    rules = [
        f"{SUM}, with_where: id > 0, group_by: id, max_difference: 0.5%",
        f"{VALUES}, key: id, fields: [amount, share], with_fields: [amount, id], tolerance: 2",
        IN % "{ref:payments}",
        "check: metric, sql: 'select count(*) from {ref:payments}', min: 1",
    ]
    text = "name: orders\n" + SCHEMA + "".join(f"- {{{rule}}}\n" for rule in rules)
    exported = shop.write({"contracts/orders.yml": text}).accord(
        "export", "orders", "--to", standard
    )
    folder = tmp_path_factory.mktemp("again")
    assert read(folder, exported.stdout) == read(folder, text)


def outcomes(
    workspace, *rules, parent, rows="id,amount,share,note\n1,9.50,,a\n2,10.50,,b\n", code=None
):
    listed = "".join(f"- {{name: r{n}, {rule}}}\n" for n, rule in enumerate(rules))
    workspace.write({"orders.yml": SCHEMA + listed, "orders.csv": rows, "payments.csv": parent})
    arguments = ("validate", "orders.yml", "orders.csv", "--parent", "payments=payments.csv")
    if code == 2:
        return workspace.accord(*arguments, code=2).output
    found = {rule["id"]: rule["status"] for rule in workspace.json(*arguments, code=None)["rules"]}
    return [found[f"r{n}"] for n in range(len(rules))]


def test_sql_sees_the_numbers_and_dates_of_a_parents_text_file(workspace):
    metric = "check: metric, sql: 'select %s from {ref:payments}', max: %s"
    rules = [
        metric % ("sum(paid)", 19.99),
        metric % ("max(paid)", 10.5),
        metric % ("max(year(day))", 2030),
        metric % ("min(length(code))", 2),
    ]
    parent = "Paid;day;code\n9.5;2030-01-01;007\n\n10.50;2030-01-02;100\n"
    assert outcomes(workspace, *rules, parent=parent) == ["fail", "pass", "pass", "fail"]


def test_a_parents_value_that_would_be_read_as_null_is_refused(workspace):
    said = outcomes(workspace, SUM, parent="amount\n20\nlots\n", code=2)
    assert "its amount in record 2 does not have this contract's type" in said


@pytest.fixture(scope="module")
def comparing(tmp_path_factory):
    file = tmp_path_factory.mktemp("reconcile") / "orders.yml"
    rules = {
        "each": f"{VALUES}, key: id, field: amount",
        "sums": f"{SUM}, group_by: id, max_difference: 50%",
        "floats": "check: reconcile, with: payments, of: sum, field: share",
    }
    file.write_text(SCHEMA + "".join(f"- {{name: {n}, {rule}}}\n" for n, rule in rules.items()))
    return accord.load(file)


ROWS = st.lists(
    st.tuples(st.sampled_from([1, 2, 3, None]), st.sampled_from([-2, 0, 1, 2, None])), max_size=5
)


@settings(max_examples=12)
@given(ROWS, ROWS, ROWS)
def test_the_counts_are_those_of_a_plain_comparison(comparing, shared, own, others):
    here, there = shared + own, (shared + others)[::-1]

    def records(rows):
        return [{"id": key, "amount": value, "share": None, "note": None} for key, value in rows]

    result = comparing.validate(records(here), parents={"payments": records(there)})
    found = {rule.id: rule.failures for rule in result.rules}

    def values(rows, key):
        return [value for its, value in rows if its == key]

    keys = {key for key, _ in here + there}
    pairs = {key: (values(here, key), values(there, key)) for key in keys}
    unnamed = [Counter(side) for side in pairs.get(None, ([], []))]
    paired = [pair for key, pair in pairs.items() if key is not None]
    differing = [(a, b) for a, b in paired if not (a and b and len({*a, *b}) == 1)]
    has_surplus = len(here) != len(there) and sum(len(a) - len(b) for a, b in paired if a and b)
    repeated = [(a, b) for a, b in paired if (a, b) not in differing and len(a) != len(b)]
    loose = len((unnamed[0] - unnamed[1]) + (unnamed[1] - unnamed[0]))
    least = len(differing) + loose
    assert found["each"] == least + len(repeated) or (not has_surplus and found["each"] == least)

    def is_apart(a, b):
        mine, theirs = (sum(filter(None, side)) for side in (a, b))
        return not (a and b) or 2 * abs(mine - theirs) > abs(theirs)

    assert found["sums"] == sum(is_apart(*pair) for pair in pairs.values())


def test_floats_agree_in_any_order_and_a_real_difference_shows(comparing):
    shares = [1e9, 0.1, -1e9, 0.2, 0.3, 1e-3]
    assert sum(shares) != sum(reversed(shares))

    def status(others):
        here, there = (
            [{"id": 1, "amount": 1, "share": s, "note": ""} for s in side]
            for side in (shares, others)
        )
        result = comparing.validate(here, parents={"payments": there})
        return next(rule.status for rule in result.rules if rule.id == "floats")

    assert status(shares[::-1]) == "pass"
    assert status(shares[:-1]) == status([*shares, "NaN"]) == "fail"


def test_a_dropped_row_and_a_doubled_one_are_two_offenders(workspace):
    rows = "id,amount,share,note\n1,,,\n1,,,\n2,,,\n"
    rules = (f"{VALUES}, key: id, tolerance: {allowed}" for allowed in (1, 2))
    assert outcomes(workspace, *rules, rows=rows, parent="id\n1\n2\n3\n") == ["fail", "pass"]


def test_a_mark_in_dbts_yaml_protects_a_relation_without_a_contract(shop):
    marked = "models: [{name: payments, columns: [{name: wage, config: {meta: {pii: true}}}]}]"
    top = "check: reconcile, with: payments, of: max, field: amount, with_field: wage"
    files = {"contracts/payments.yml": None, "models/payments.yml": marked}
    shop.write(files | {"contracts/orders.yml": f"{SCHEMA}- {{{top}}}"}).accord("generate")
    assert "private: true" in shop.text("models/orders.yml")
    grouped = f"{SUM}, group_by: id, with_group_by: wage"
    shop.write({"contracts/orders.yml": f"{SCHEMA}- {{{grouped}}}"})
    assert "`wage` is sensitive in payments" in shop.errors("generate")[0]


@pytest.mark.parametrize(("name", "findings"), [("amount", []), ("id", ["rule-changed"])])
def test_the_gate_compares_the_other_column_and_not_its_spelling(workspace, name, findings):
    versions = {"old.yml": SUM, "new.yml": f"{SUM}, with_field: {name}"}
    workspace.write({file: f"{SCHEMA}- {{{rule}}}" for file, rule in versions.items()})
    said = workspace.accord("diff", "old.yml", "new.yml", code=None).output
    assert re.findall(r"rule-\w+", said) == findings
