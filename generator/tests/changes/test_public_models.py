"""The gate on a model that other projects read, and their own check of its contract."""

import re
import shlex

import pytest

from repositories import Repository
from workspace import REPOSITORY, Workspace

ORDERS = "contracts/orders.yml"
CONTRACT = "version: 1.0.0\nmodel: orders\nschema: [{name: id, type: integer}]\n"
PUBLIC = CONTRACT + "dbt: {access: public}\n"
IN_SQL = "{{ config(access='public') }} select 1 as id"
BY_VAR = "name: shop\nprofile: shop\nmodels: {+access: \"{{ var('a', 'public') }}\"}"
PROJECT, PLAIN = "dbt_project.yml", "name: shop\nprofile: shop"
QUARANTINE = "enforcement: {on_breach: quarantine}\n"
RENAMED = {
    "models/orders.sql": None,
    "models/sales.sql": "{{ config(alias='orders') }} select 1 as id",
    ORDERS: "name: orders\n" + PUBLIC.replace("orders", "sales"),
}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({ORDERS: PUBLIC}, {ORDERS: CONTRACT}, {"public-access-removed": "breaking"}),
        ({"models/orders.sql": IN_SQL}, {"models/orders.sql": "select 1 as id"}, {"public-access-removed": "breaking"}),
        ({ORDERS: PUBLIC}, {ORDERS: CONTRACT, "models/orders.sql": IN_SQL}, {}),
        ({ORDERS: PUBLIC}, {"accord.yml": "adapter: duckdb\non_breach: quarantine"}, {"public-access-removed": "breaking", "enforcement-strengthened": "fine"}),
        ({ORDERS: PUBLIC}, RENAMED, {"contract-rebound": "breaking"}),
        ({PROJECT: BY_VAR}, {PROJECT: PLAIN}, {"public-access-removed": "breaking"}),
        ({PROJECT: BY_VAR}, {PROJECT: BY_VAR.replace("public", "protected")}, {"public-access-removed": "breaking"}),
        ({PROJECT: BY_VAR}, {ORDERS: PUBLIC}, {"model-access-widened": "fine"}),
        ({PROJECT: BY_VAR}, {"models/other.sql": ""}, {}),
        ({ORDERS: PUBLIC}, {PROJECT: "name: store\nprofile: shop"}, {"project-renamed": "breaking"}),
        ({}, {PROJECT: "name: store\nprofile: shop"}, {}),
        ({}, {ORDERS: PUBLIC}, {"model-access-widened": "fine"}),
        ({}, {ORDERS: CONTRACT + "dbt: {access: private, group: sales}"}, {"model-made-private": "warning", "documentation-changed": "documentation"}),
        ({ORDERS: CONTRACT.replace("}]", ", references: {model: a, project: p, field: id}}]")}, {ORDERS: CONTRACT.replace("}]", ", references: {model: a, project: q, field: id}}]")}, {"rule-changed": "breaking"}),
    ],
)  # fmt: skip
def test_the_gate_judges_the_access_that_dbt_will_have(tmp_path, before, after, expected):
    repository = Repository(tmp_path)
    repository.write({ORDERS: CONTRACT, "models/orders.sql": "select 1 as id"} | before).commit()
    found = {f["id"]: f["verdict"] for f in repository.write(after).findings()}
    assert {key: verdict for key, verdict in found.items() if verdict != "blocker"} == expected
    assert ("major-not-raised" in found) == ("breaking" in expected.values())


@pytest.fixture
def check(tmp_path):
    """Runs the manual's recipe in a consumer's repository, after the producer's files change."""
    page = (REPOSITORY / "docs/guides/mesh.md").read_text()
    (expects,) = re.findall(r"```yaml\n# (\S+)\n(expects:.*?)```", page, re.DOTALL)
    (line,) = re.findall(r"- run: accord (.*)", page)
    (checkout,) = re.findall(r"repository: \w+, path: (\w+)", page)
    consumer, producer = Workspace(tmp_path), Workspace(tmp_path / checkout)
    consumer.write(dict([expects]))
    producer.write(
        {
            "accord.yml": "contract_paths: [promises]",
            "promises/shared.yml": "definitions: {key: {type: integer, nullable: false}}",
            "promises/risk.yml": "expects: orders\nowner: risk\nschema: [{name: unmet}]",
        }
    )

    def run(edit=("", ""), code=0):
        promised = "name: orders\nversion: 1.2.0\ndbt: {access: public}\nschema: [{name: order_id, use: key}]"
        producer.write({"promises/orders.yml": promised.replace(*edit)})
        return consumer.json(*shlex.split(line), code=code)

    run.consumer, run.producer, run.file = consumer, producer, expects[0]
    return run


def test_a_consumer_checks_the_producers_checkout_and_hears_only_of_its_own_needs(check):
    assert (check()["errors"], check()["warnings"]) == ([], [])
    (warning,) = check(("version", "status: deprecated\nsunset: 2999-01-01\nversion"))["warnings"]
    assert "ends on 2999-01-01" in warning["message"]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (("name: orders", "name: sales"), "which no producer has"),
        (("1.2.0", "2.0.0"), "version 1 of `orders`, which is not in force"),
        (("public", "protected"), "`access: public`"),
        (("version", QUARANTINE + "version"), "only the valid rows are public"),
        (("version", "source: raw.orders\nversion"), "covers a source"),
        (("use: key", "type: integer"), "`not_null` on `order_id`"),
    ],
)
def test_a_consumers_check_fails_when_the_producer_promises_less(check, edit, words):
    (error,) = check(edit, code=1)["errors"]
    assert words in error["message"] and error["file"] == check.file


def test_a_check_of_nothing_is_refused(check):
    check.consumer.write({check.file: None})
    assert "No file has `expects`" in check(code=2)["errors"][0]["message"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"accord.yml": "contract_paths: [promises]\non_breach: quarantine"}, "only the valid rows"),
        ({"models/raw.yml": "sources: [{name: raw, tables: [{name: orders}]}]"}, "covers a source"),
    ],
)  # fmt: skip
def test_the_producers_project_decides_what_is_public(check, files, words):
    check.producer.write(files | {"promises/risk.yml": None})
    assert words in check(code=1)["errors"][0]["message"]
    assert words in check.consumer.accord("lint", "expectations", "--producer", "producer/promises", code=1).output  # fmt: skip
    check.producer.write({"promises/finance.yml": check.consumer.text(check.file)})
    assert words in check.producer.accord("lint", "promises", code=1).output


def test_a_consumer_of_the_valid_rows_says_so(check):
    check.consumer.write({check.file: check.consumer.text(check.file) + QUARANTINE})
    assert check(("version", QUARANTINE + "version"))["errors"] == []
    assert "has no quarantine" in check(code=1)["errors"][0]["message"]


@pytest.mark.parametrize(
    ("after", "advice"),
    [
        ({"accord.yml": "adapter: duckdb\non_breach: quarantine"}, "keep `on_breach` as it was"),
        ({PROJECT: "name: store\nprofile: shop"}, "keep the dbt project's name"),
    ],
)
def test_the_gate_protects_the_ref_of_a_consumer_with_a_file(tmp_path, after, advice):
    expects = "expects: orders\nowner: risk\ndbt: {access: public}\nschema: [{name: id}]"
    files = {ORDERS: PUBLIC, "models/orders.sql": "select 1 as id", "contracts/risk.yml": expects}
    repository = Repository(tmp_path).write(files).commit().write(after)
    said = repository.diff(code=1).output
    assert "expectation-broken" in said and advice in said and "Keep it public" not in said


def test_no_other_contract_stands_in_for_the_producers(check):
    check()
    own = check.producer.text("promises/orders.yml").replace("use: key", "type: integer, nullable: false")  # fmt: skip
    check.consumer.write({"expectations/own.yml": own, "other/orders.yml": own})
    assert "which no producer has" in check(("name: orders", "name: sales"), code=1)["errors"][0]["message"]  # fmt: skip
    check()
    lint = ("lint", "expectations", "--producer", "producer", "--producer")
    said = check.consumer.accord(*lint, "other", code=1).output
    assert "producer/promises/orders.yml and other/orders.yml" in said
    check.consumer.accord(*lint, "other/../producer")


def test_a_checkout_whose_project_is_in_a_folder_is_refused_with_that_folder(check):
    check.consumer.write({"checkout/dbt/dbt_project.yml": PLAIN})
    (error,) = check.consumer.errors("lint", "expectations", "--producer", "checkout")
    assert "Give `--producer checkout/dbt`" in error
