"""Consumers' own files, and the house style."""

import pytest
import yaml

PRODUCER = """name: orders
version: 1.2.0
schema:
  - {name: id, type: integer, primary_key: true}
  - {name: amount, type: "decimal(10,2)", nullable: false, min: 0, max: 99, unit: EUR}
  - {name: state, type: varchar(9), enum: [a, b]}
  - {name: at, type: timestamp}
  - {name: address, type: struct, fields: [{name: city, type: string}]}
quality: [{check: range, field: id, min: 1, severity: warn}]
sla: {freshness: 2 hours}
"""
HEAD = "expects: {contract: orders, version: 1}\nowner: finance\n"


@pytest.mark.parametrize(
    ("column", "more", "said"),
    [
        ('{name: Amount, type: "decimal(10,2)", nullable: false, min: 0}', "sla: {freshness: 1 day}", None),
        ('{name: amount, type: "decimal(12,4)", max: 100, unit: EUR}', "", None),
        ("{name: amount, type: number}", "quality: [{check: range, field: amount, min: 0, where: amount > 5}]", None),
        ("{name: id, type: bigint, unique: true}, {name: at}", "quality: [{check: unique, fields: [id, at]}]", None),
        ("{name: state, type: string, enum: [a, b, c], max_length: 20}", "", None),
        ("{name: address, type: struct, fields: [{name: city, type: string}]}", "", None),
        ("{name: total, min: 0}", "", "the column `total`, which the contract lacks"),
        ("{name: address, type: struct, fields: [{name: zip}]}", "", "the column `address.zip`"),
        ("{name: id, type: smallint}", "", "`type: smallint` on `id`, where the contract has `integer`"),
        ('{name: amount, type: "decimal(8,2)"}', "", "`type: decimal(8,2)` on `amount`"),
        ("{name: amount, unit: USD}", "", "`unit: USD` on `amount`, where the contract has `EUR`"),
        ("{name: amount, min: 1}", "", "`range` on `amount` with `min: 1`, where the contract has `min: 0`"),
        ("{name: id, min: 1}", "", "`severity: error`, where the contract has `severity: warn`"),
        ("{name: state, type: string, enum: [a]}", "", "`enum` on `state`"),
        ("{name: state, type: varchar(5)}", "", "on `state` with `max: 5`"),
        ("{name: state, nullable: false}", "", "`not_null` on `state`, which the contract does not promise"),
        ("{name: id}", "sla: {freshness: 1 hour}", "`max_age: 1 hour`, where the contract has `max_age: 2 hours`"),
        ("{name: id}", "sla: {uptime: 99%}", "`uptime` with `min: 99%`, which the contract does not promise"),
    ],
)  # fmt: skip
def test_lint_compares_two_files(workspace, column, more, said):
    workspace.write({"p.yml": PRODUCER, "e.yml": f"{HEAD}schema: [{column}]\n{more}"})
    errors = workspace.json("lint", "e.yml", "p.yml", code=int(bool(said)))["errors"]
    assert [(e["file"], said in e["message"]) for e in errors] == [("e.yml", True)] * bool(said), (
        errors
    )


def test_lint_says_what_it_could_not_check(workspace):
    workspace.write(
        {"e.yml": HEAD + "schema: [{name: id}]", "p.yml": PRODUCER.replace("1.2", "2.0")}
    )
    assert (
        "no contract `orders` here, so this is not checked"
        in workspace.accord("lint", "e.yml").output
    )
    said = workspace.accord("lint", "e.yml", "p.yml", code=1).output
    assert "finance expects version 1 of `orders`, which is not in force" in said
    workspace.write({"e.yml": "expects: orders\nmodel: orders\nschema: [{name: id}]"})
    assert [error[:6] for error in workspace.errors("lint", "e.yml")] == ["e.yml:"] * 2


def test_it_counts_as_a_consumer_and_generates_only_for_a_source(workspace):
    workspace.write({"models/orders.sql": "", "contracts/orders.yml": PRODUCER}).accord("generate")
    file = "contracts/finance/orders.yml"
    workspace.write({file: HEAD + "schema: [{name: amount, min: 0}]"})
    workspace.accord("generate", "--check", "--strict")
    workspace.accord("report", "--offline", "--output", "site")
    assert "The column amount." in workspace.text("site/contracts/orders.v1.html")
    assert workspace.clauses("orders_for_finance")["expects"]["enforced_by"] == ["accord lint"]
    odcs = workspace.accord("export", file).stdout
    back = workspace.write({"odcs.yml": odcs}).accord("export", "odcs.yml", "--to", "accord").stdout
    assert yaml.safe_load(back)["expects"] == {"contract": "orders", "version": 1}

    workspace.write({"models/s.yml": "sources: [{name: shop, tables: [{name: copy}]}]"})
    workspace.write({file: workspace.text(file) + "\nsource: shop.copy"}).accord("generate")
    assert "copy__amount_range" in workspace.text("models/s.yml")


def test_a_stated_default_survives_an_export(workspace):
    policy = {"compatibility": "backward", "approval_required_from": []}
    workspace.write({"c.yml": yaml.safe_dump({"schema": [{"name": "a"}], "changes": policy})})
    workspace.write({"odcs.yml": workspace.accord("export", "c.yml").stdout})
    assert workspace.json("export", "odcs.yml", "--to", "accord")["changes"] == policy


@pytest.mark.parametrize(
    ("style", "places"),
    [
        ("require: [version]", []),
        ("require: [owner, description]", [(1, "`owner`"), (1, "`description`")]),
        ("require: [column_description]", [(line, "`description`") for line in (4, 5, 6, 7, 8, 8)]),
        ("column_names: '[a-z]{2,5}'", [(5, "`amount`"), (8, "`address`")]),
        ("contract_names: ^ord", []),
        ("contract_names: ord", [(1, "`orders`")]),
    ],
)
def test_lint_keeps_the_house_style(workspace, style, places):
    workspace.write({"models/orders.sql": "", "contracts/orders.yml": PRODUCER})
    workspace.write(
        {"accord.yml": f"style:\n  {style}", "contracts/e.yml": HEAD + "schema: [{name: id}]"}
    )
    for paths in ((), ("contracts",)):
        errors = workspace.json("lint", *paths, code=int(bool(places)))["errors"]
        assert len(errors) == len(places)
        for error, (line, word) in zip(errors, places, strict=True):
            assert error["line"] == line and word in error["message"]


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("style: {column_names: '[a'}", "not a regular expression"),
        ("style: {require: [onwer]}", "Did you mean `owner`?"),
        ("teams: [ada]", "Write `teams` like"),
        ("teams: {finance: ada bo}", "is not a login"),
        ("teams: {Data Team: [a], data-team: [b]}", "twice"),
        ("changes: {waivers: []}", "is not a key of `changes`"),
    ],
)
def test_a_bad_setting_is_refused_with_its_place(workspace, setting, said):
    (error,) = workspace.write({"accord.yml": setting}).errors("lint")
    assert error.startswith("accord.yml:1:") and said in error
