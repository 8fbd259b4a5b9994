import jinja2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.dbt.plan import checks
from accord.dbt.project.templates import escape

ID = "schema:\n  - {name: id, type: integer}\n"
TABLE = "{{ config(materialized='table') }}"


def orders(workspace, contract, sql=TABLE, **more):
    return workspace.write({"models/orders.sql": sql, "contracts/orders.yml": contract, **more})


@pytest.mark.parametrize(
    ("files", "place", "message"),
    [
        (
            {"contracts/orders.yml": "model: ordrs\n" + ID},
            "contracts/orders.yml:1",
            "Did you mean `orders`",
        ),
        (
            {"seeds/orders.csv": ""},
            "contracts/orders.yml:1",
            "matches the model orders and the seed",
        ),
        (
            {"contracts/two.yml": "model: orders\n" + ID},
            "contracts/two.yml:1",
            "already has the contract",
        ),
        (
            {"contracts/orders.yml": "schema: [{name: id, references: nope.id}]"},
            "contracts/orders.yml:1",
            "called `nope`",
        ),
        (
            {"contracts/orders.yml": "schema: [{name: id, references: orders.di}]"},
            "contracts/orders.yml:1",
            "no column `di`",
        ),
        (
            {
                "contracts/orders.yml": "schema: [{name: id, references: off.id}]",
                "models/off.sql": "{{ config(enabled=false) }}",
            },
            "contracts/orders.yml:1",
            "is disabled",
        ),
        (
            {"contracts/orders.yml": "schema: [{name: id, pattern: 'a(?=b)'}]"},
            "contracts/orders.yml:1",
            "DuckDB can't run",
        ),
        (
            {"contracts/orders.yml": "schema: [{name: id, type: 'decimal(50,2)'}]"},
            "contracts/orders.yml:1",
            "at most 38",
        ),
        (
            {"contracts/orders.yml": "model_version: 3\n" + ID},
            "contracts/orders.yml:1",
            "has no version 3",
        ),
        (
            {"models/orders.sql": "--\n{{ config(contract={'enforced': false}) }}"},
            "models/orders.sql:2",
            "switches dbt's model contract off",
        ),
        (
            {
                "models/a.yml": "models: [{name: orders}]",
                "models/b.yml": "models: [{name: orders}]",
            },
            "models/b.yml:1",
            "dbt allows one",
        ),
        ({"models/a.yml": "models: ["}, "models/a.yml:2", "Invalid YAML"),
        ({"accord.yml": "adapter: duckdv"}, "accord.yml:1", "Did you mean `duckdb`"),
        ({"accord.yml": "contract_paths: [contrcts]"}, "accord.yml:1", "does not exist"),
        ({"profiles.yml": None}, "None", "No profile says"),
    ],
)
def test_a_bad_project_is_refused_and_left_alone(workspace, files, place, message, monkeypatch):
    monkeypatch.setenv("HOME", str(workspace.root))
    before = orders(workspace, ID).write(files).snapshot()
    (error,) = workspace.errors("generate")
    assert error.startswith(f"{place}:")
    assert message in error
    assert workspace.snapshot() == before


def test_constraints_are_only_for_strict_rules(workspace):
    contract = """
        schema: [{name: a, type: integer, nullable: false}, {name: b, type: integer}, {name: c, type: integer}]
        quality: [{check: not_null, field: b, severity: warn}, {check: not_null, field: c, tolerance: 1}]
    """
    orders(workspace, contract).accord("generate")
    columns = workspace.entry("models/orders.yml")["columns"]
    assert [column.get("constraints") for column in columns] == [[{"type": "not_null"}], None, None]


@pytest.mark.parametrize(
    ("stated", "existing", "written"),
    [
        ("type: integer", "BIGINT", "BIGINT"),
        ("type: number", "numeric(9,1)", "numeric(9,1)"),
        ("type: 'decimal(8,2)'", "decimal(8, 2)", "decimal(8, 2)"),
        ("type: 'decimal(8,2)'", "decimal(9,2)", "numeric(8,2)"),
        ("type: integer", "text", "integer"),
        ("type: string", "varchar(MAX)", "text"),
        ("type: integer, physical_type: hugeint", "int", "hugeint"),
    ],
)
def test_an_existing_type_of_the_family_is_kept(workspace, stated, existing, written):
    schema = f"models:\n- name: orders\n  columns:\n  - name: id\n    data_type: {existing}\n"
    orders(workspace, f"schema: [{{name: id, {stated}}}]").write({"models/s.yml": schema})
    workspace.accord("generate")
    assert workspace.entry("models/s.yml")["columns"][0]["data_type"] == written


def test_one_file_serves_several_adapters(workspace):
    orders(workspace, "schema: [{name: id, physical_type: {duckdb: json, postgres: jsonb}}]")
    workspace.accord("generate", "--adapter", "duckdb", "--adapter", "postgres")
    template = jinja2.Template(workspace.entry("models/orders.yml")["columns"][0]["data_type"])
    assert [template.render(target={"type": t}) for t in ("duckdb", "postgres")] == [
        "json",
        "jsonb",
    ]
    workspace.write({"profiles.yml": None}).accord("generate", "--check")


def test_flat_syntax_has_no_arguments_key(workspace):
    orders(workspace, "schema: [{name: id, type: integer, min: 1, unit: kg}]")
    workspace.write({"accord.yml": "test_syntax: flat\n"}).accord("generate")
    (column,) = workspace.entry("models/orders.yml")["columns"]
    assert column["data_tests"][0]["accord.range"]["min"] == 1
    assert column["meta"] == {"accord": {"unit": "kg"}}


def test_a_hand_written_description_wins(workspace):
    orders(workspace, "description: Ours.\n" + ID)
    workspace.write({"models/s.yml": "models:\n- name: orders\n  description: Mine.\n"})
    workspace.accord("generate")
    assert workspace.entry("models/s.yml")["description"] == "Mine."


def test_a_draft_generates_nothing(workspace):
    before = orders(workspace, "status: draft\nmodel: not_yet\n" + ID).snapshot()
    workspace.accord("generate", "--strict")
    assert workspace.snapshot() == before
    assert "draft" in workspace.clauses("orders")["schema.id"]["reason"]


def test_strict_fails_on_a_clause_that_nothing_enforces(workspace):
    before = orders(workspace, ID + "access: {read: [reporter]}").snapshot()
    assert "contracts/orders.yml:3:10" in workspace.accord("generate", "--strict", code=1).output
    assert workspace.snapshot() == before
    assert workspace.clauses("orders")["access.read"] == {
        "file": "contracts/orders.yml",
        "inherited": [],
        "clause": "access.read",
        "line": 3,
        "enforced_by": [],
        "reason": "Grants are off. Set `grants: true` in accord.yml.",
    }


def test_explain_says_how_to_get_the_model_contract_back(workspace):
    clause = orders(workspace, "schema: [{name: id, type: number}]").clauses("orders")[
        "schema.id.type"
    ]
    assert clause["enforced_by"] == ["accord.schema (accord_orders__schema)"]
    assert "`physical_type`" in clause["reason"]


def test_check_writes_nothing(workspace):
    before = orders(workspace, ID).snapshot()
    assert workspace.json("generate", "--check", code=1)["files"] == [
        {"path": "models/orders.yml", "change": "created"},
        {"path": "tests/accord_package.sql", "change": "created"},
    ]
    assert workspace.snapshot() == before


def test_ignored_files_and_package_models(workspace):
    orders(workspace, "schema: [{name: id, references: dates.id}]").write(
        {
            ".dbtignore": "old/",
            "models/old/s.yml": "[",
            "dbt_packages/kit/dbt_project.yml": "name: kit",
            "dbt_packages/kit/models/dates.sql": "",
        }
    ).accord("generate")
    assert "ref('kit', 'dates')" in workspace.text("models/orders.yml")


@given(st.lists(st.text("abAB é.", min_size=1, max_size=3).map(("x" * 50).__add__), unique=True))
def test_test_names_are_short_and_distinct(rule_ids):
    names = {checks.test_name("orders", rule_id) for rule_id in rule_ids}
    assert len(names) == len(rule_ids)
    assert all(len(name.encode()) <= 63 for name in names)


@given(st.text("{}%#- a'\n").map(str.strip), st.integers(1, 2))
def test_escaped_text_survives_rendering(text, passes):
    rendered = escape(text, passes)
    for _ in range(passes):
        rendered = jinja2.Template(rendered).render()
    assert rendered == text


@pytest.mark.parametrize(
    ("on_breach", "files", "message"),
    [
        (
            "block",
            {"models/orders.sql": "{{ config(materialized='ephemeral') }}"},
            "`block` needs a table",
        ),
        ("quarantine", {"models/orders_valid.sql": "select 1"}, "writes `orders_valid`"),
    ],
)
def test_a_response_that_cannot_be_promised_is_refused(workspace, on_breach, files, message):
    (error,) = (
        orders(workspace, f"{ID}enforcement: {{on_breach: {on_breach}}}")
        .write(files)
        .errors("generate")
    )
    assert error.startswith("contracts/orders.yml:3:15: ")
    assert message in error


def test_no_constraint_could_print_a_personal_value(workspace):
    orders(
        workspace,
        "schema: [{name: id, type: integer, primary_key: true}, {name: email, type: string, classification: pii}]",
    )
    workspace.accord("generate", "--adapter", "postgres")
    assert "constraints" not in workspace.text("models/orders.yml")
    assert "sensitive" in workspace.clauses("orders")["schema.id.primary_key"]["reason"]


def test_a_packages_test_is_not_handed_a_quoted_name(workspace):
    schema = "models:\n- name: orders\n  columns:\n  - name: offset\n    tests:\n    - kit.exists\n"
    orders(workspace, "schema: [{name: offset, type: integer, min: 0}]").write(
        {"models/s.yml": schema}
    ).accord("generate")
    entry = workspace.entry("models/s.yml")
    assert entry["columns"] == [{"name": "offset", "data_type": "integer", "tests": ["kit.exists"]}]
    assert entry["data_tests"][1]["accord.range"]["arguments"]["column_name"] == '"offset"'
