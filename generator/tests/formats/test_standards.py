import pytest
import yaml

from accord.diagnostics import InputError
from accord.formats.native.writer import contract_data
from reading import read, read_all
from workspace import REPOSITORY

EXAMPLES = sorted((REPOSITORY.parent / "shared/odcs-examples").glob("*.yaml"))


def odcs(column="", table="", top=""):
    properties = f"[{{name: a, logicalType: number, {column}}}, {{name: at, logicalType: date}}]"
    return f"apiVersion: v3.1.0\nkind: DataContract\n{top}\nschema: [{{name: t, properties: {properties}, {table}}}]"


@pytest.mark.parametrize(
    ("entry", "rule"),
    [
        ("metric: nullValues, mustBe: 0", "check: not_null"),
        (
            "metric: nullValues, mustBeLessThan: 5, severity: warning",
            "check: not_null, tolerance: 4, severity: warn",
        ),
        (
            "metric: nullValues, mustBeLessThan: 1, unit: percent",
            "check: null_ratio, exclusive_max: 1%",
        ),
        ("metric: nullValues, mustBeGreaterOrEqualTo: 1", "check: count, of: nulls, min: 1"),
        (
            "metric: duplicateValues, mustBeLessOrEqualTo: 2, unit: percent",
            "check: unique, tolerance: 2%",
        ),
        (
            "metric: duplicateValues, mustNotBe: 3",
            "check: count, of: duplicates, min: 3, max: 3, outside: true",
        ),
        (
            "metric: invalidValues, arguments: {validValues: [1]}, mustBe: 0",
            "check: enum, values: [1]",
        ),
        ("rule: validValues, validValues: [1]", "check: enum, values: [1]"),
        (
            "metric: missingValues, arguments: {missingValues: [null, 0]}, mustBe: 0",
            "check: count, of: missing, values: [0, null], min: 0, max: 0",
        ),
        (
            "type: sql, query: 'select max(${column}) from {object};', mustBeBetween: [1, 9]",
            "check: metric, sql: 'select max({field}) from {model}', exclusive_min: 1, exclusive_max: 9",
        ),
        ("type: custom, engine: accord, implementation: 'check: unique'", "check: unique"),
    ],
)
def test_odcs_quality(tmp_path, entry, rule):
    assert read(tmp_path, odcs(f"quality: [{{{entry}}}]"))["quality"] == [
        yaml.safe_load(f"{{field: a, {rule}}}")
    ]


@pytest.mark.parametrize(
    ("written", "column"),
    [
        ("enum: [{value: 1}]", "name: a, type: number, enum: [1]"),
        ("logicalTypeOptions: {enum: [1]}", "name: a, type: number, enum: [1]"),
        (
            "logicalTypeOptions: {minimum: 1, exclusiveMinimum: true}",
            "name: a, type: number, exclusive_min: 1",
        ),
        (
            "logicalTypeOptions: {exclusiveMinimum: 1, format: f64}",
            "name: a, type: double, exclusive_min: 1",
        ),
        ("physicalName: b, physicalType: INT64", "name: b, type: bigint, x-odcs: {name: a}"),
        ("physicalType: hugeint", "name: a, type: whole number, physical_type: hugeint"),
        ("semanticType: measure", "name: at, type: date"),
    ],
)
def test_odcs_properties(tmp_path, written, column):
    assert read(tmp_path, odcs(written))["schema"][0] == yaml.safe_load(f"{{{column}}}")


def test_odcs_service_levels_people_and_settings(tmp_path):
    top = """
slaProperties:
  - {property: latency, value: 4, unit: h, element: t.at}
  - {property: timeOfAvailability, value: "09:00-08:00", element: t.at}
  - {property: frequency, value: 1, unit: d}
team: {name: sales}
support: [{channel: '#sales', tool: slack}]
roles: [{role: reporter, access: read}]
customProperties: [{property: accord.scan, value: combined}, {property: accord, value: {model: m}}]
"""
    contract = read(tmp_path, odcs(top=top))
    assert contract["sla"] == {
        "freshness": {"field": "at", "max_age": "4 hours"},
        "available_by": {"field": "at", "time": "09:00 Etc/GMT+8"},
    }
    assert [rule["check"] for rule in contract["quality"]] == ["external"]
    assert contract["owner"] == {"team": "sales", "slack_channel": "#sales"}
    assert (contract["access"], contract["model"]) == ({"read": ["reporter"]}, "m")
    assert contract["enforcement"] == {"scan": "combined"}


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("requierd: true", "Did you mean `required`"),
        ("logicalTypeOptions: {maximun: 1}", "Did you mean `maximum`"),
        ("quality: [{metric: nulValues, mustBe: 0}]", "Did you mean `nullValues`"),
        ("quality: [{metric: nullValues, mustBeLesThan: 1}]", "Did you mean `mustBeLessThan`"),
        ("quality: [{type: sql, query: 'select {tabel}', mustBe: 0}]", "not a placeholder"),
    ],
)
def test_a_misspelt_odcs_rule_is_an_error(tmp_path, column, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, odcs(column))


def test_a_harmless_departure_is_a_warning(workspace):
    workspace.write({"c.yml": odcs("steward: x", top="status: in review\nversion: latest")})
    assert len(workspace.json("lint", "c.yml")["warnings"]) == 3


def test_explain_says_that_between_is_exclusive(workspace):
    contract = odcs(table="quality: [{metric: rowCount, mustBeBetween: [1, 9]}, {type: text}]")
    clauses = workspace.write({"contracts/c.yml": contract, "models/t.sql": ""}).clauses("t")
    assert "excludes both ends" in clauses["quality.rowCount"]["reason"]
    assert clauses["quality.text"]["enforced_by"] == []
    assert "Not enforced: 1 clause." in workspace.accord("generate").output


def test_a_document_is_found_by_its_own_name(workspace):
    workspace.write({"contracts/c.yml": odcs(top="name: Sales data")})
    assert workspace.json("export", "Sales data", "--to", "accord")["name"] == "t"


def test_data_contract_specification(tmp_path):
    text = """
        dataContractSpecification: 1.1.0
        info: {version: 1.2.0, owner: sales}
        models:
          orders:
            primaryKey: [id]
            fields:
              id: {$ref: '#/definitions/id', description: Own.}
              price: {type: decimal, precision: 8, scale: 2, minimum: 0, pii: true}
              at: {type: timestamp, required: true}
            quality: [{type: sql, query: 'select count(*) from {model}', mustBeBetween: [1, 9]}]
          lines:
            fields: {order_id: {$ref: 'ids.yml#/id', references: orders.id}}
        definitions: {id: {type: text, format: uuid, description: Shared.}}
        servicelevels: {freshness: {threshold: 25h, timestampField: orders.at}}
    """
    orders, lines = map(contract_data, read_all(tmp_path, text, ids_yml="id: {type: long}"))
    assert orders == yaml.safe_load("""
        name: orders
        version: 1.2.0
        owner: {team: sales}
        schema:
          - {name: id, type: string, primary_key: true, format: uuid, description: Own.}
          - {name: price, type: 'decimal(8,2)', min: 0, classification: pii}
          - {name: at, type: timestamptz, nullable: false}
        quality: [{check: metric, sql: 'select count(*) from {model}', min: 1, max: 9}]
        sla: {freshness: {field: at, max_age: 25 hours}}
    """)
    assert lines["schema"] == [{"name": "order_id", "type": "bigint", "references": "orders.id"}]
    assert "sla" not in lines


def promise_lines(node, key=None):
    """The lines of an ODCS file on which a rule begins, found without Accord's reader."""
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            if key in ("quality", "relationships", "slaProperties"):
                yield item.start_mark.line + 1
            else:
                yield from promise_lines(item)
    elif isinstance(node, yaml.MappingNode):
        for name, value in node.value:
            is_flag = name.value in ("required", "unique", "primaryKey") and value.value == "true"
            is_option = key == "logicalTypeOptions" and name.value.lower().startswith(
                ("min", "max", "excl", "patt", "uniq")
            )
            if is_flag or is_option:
                yield value.start_mark.line + 1
            yield from promise_lines(value, name.value)


@pytest.mark.skipif(not EXAMPLES, reason="The standard's examples are not beside the repository.")
@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_explain_accounts_for_each_rule_of_the_standards_examples(workspace, path):
    workspace.write({"contracts/c.yml": path.read_bytes()})
    for contract in workspace.json("lint", "contracts")["contracts"]:
        workspace.write({f"models/{contract['name']}.sql": ""})
    workspace.write({"models/receiver_types.sql": ""})
    clauses = [
        c for contract in workspace.json("explain")["contracts"] for c in contract["clauses"]
    ]
    assert all(clause["enforced_by"] or clause["reason"] for clause in clauses)
    assert set(promise_lines(yaml.compose(path.read_text()))) <= {
        clause["line"] for clause in clauses
    }
