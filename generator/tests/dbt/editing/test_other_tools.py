"""Other tools, and people, rewrite the YAML that Accord has added to."""

import subprocess
import sys

import pytest
import yaml

CONTRACT = "schema:\n  - {name: id, type: integer, primary_key: true, unit: n}\n  - {name: amount, type: 'decimal(8,2)', min: 0}\nenforcement: {on_breach: block}\n"
OWN = "models:\n  - name: orders\n    description: Ours.\n    columns:\n      - name: amount\n        data_tests:\n          - not_null\n"
YAML = "models/orders.yml"


@pytest.fixture
def project(workspace):
    files = {
        "models/orders.sql": "{{ config(materialized='table') }}",
        "contracts/orders.yml": CONTRACT,
    }
    workspace.write(files | {YAML: OWN}).accord("generate")
    return workspace


def without_contract(project):
    project.write({"contracts/orders.yml": None}).accord("generate")
    return project


@pytest.mark.parametrize("generate_between", [True, False])
def test_accord_knows_its_lines_after_a_tool_drops_the_comments(project, generate_between):
    generated = project.yaml(YAML)
    project.write({YAML: yaml.safe_dump(generated, sort_keys=False)})
    if generate_between:
        project.accord("generate", "--check", code=1)
        project.accord("generate")
        assert project.yaml(YAML) == generated and "enforced: true  # by accord" in project.text(
            YAML
        )
        project.accord("generate", "--check")
    (entry,) = without_contract(project).yaml(YAML)["models"]
    assert entry == {
        "name": "orders",
        "description": "Ours.",
        "columns": [
            {"name": "id", "data_type": "integer"},
            {"name": "amount", "data_type": "numeric(8,2)", "data_tests": ["not_null"]},
        ],
    }


@pytest.mark.parametrize("style", [{"default_flow_style": None, "sort_keys": False}, {"sort_keys": True}])  # fmt: skip
def test_nothing_stays_behind_in_brackets_sorted_keys_or_beside_the_users_constraint(
    project, style
):
    own = OWN + "        constraints:\n          - type: not_null\n"
    project.write({YAML: own}).accord("generate")
    project.write({YAML: yaml.safe_dump(project.yaml(YAML), **style)})
    assert without_contract(project).entry(YAML) == {
        "name": "orders",
        "description": "Ours.",
        "columns": [
            {"name": "id", "data_type": "integer"},
            {"name": "amount", "data_type": "numeric(8,2)", "data_tests": ["not_null"], "constraints": [{"type": "not_null"}]},
        ],
    }  # fmt: skip


def test_the_users_own_model_contract_stays_theirs_without_the_comments(project):
    own = OWN.replace(
        "    columns:", "    config:\n      contract:\n        enforced: true\n    columns:"
    )
    project.write({YAML: own}).accord("generate")
    project.write({YAML: yaml.safe_dump(project.yaml(YAML), sort_keys=False)})
    assert without_contract(project).entry(YAML)["config"] == {"contract": {"enforced": True}}


def test_an_entry_that_was_moved_leaves_no_empty_key(project):
    project.write({YAML: None}).accord("generate")
    entry = project.text(YAML).partition("# by accord\n")[2]
    project.write({YAML: None, "models/shared.yml": f"models:\n  - name: other\n{entry}"})
    left = without_contract(project).text("models/shared.yml")
    assert not any(key in left for key in ("config", "contract", "meta", "constraints"))


def test_a_merge_conflict_in_accords_lines_is_resolved_and_any_other_is_named(project):
    generated = project.text(YAML)

    def conflict(line, other):
        (whole,) = (found for found in generated.splitlines(True) if line in found)
        both = f"<<<<<<< HEAD\n{whole}=======\n{whole.replace(line, other)}>>>>>>> main\n"
        return project.write({YAML: generated.replace(whole, both)})

    conflict("arguments: {min: 0}", "arguments: {min: 1}").accord("generate")
    assert project.text(YAML) == generated
    (error,) = conflict("Ours.", "Theirs.").errors("generate")
    assert error.startswith(f"{YAML}:3:1: Your own lines have a merge conflict")


def test_losing_the_model_contract_or_the_order_of_columns_is_a_warning(project):
    project.write({"contracts/orders.yml": CONTRACT.replace("amount", "total")})
    (warning,) = project.json("generate", "--strict")["warnings"]
    assert "loses dbt's model contract" in warning["message"] and "still lists `amount`, which" in warning["message"]  # fmt: skip
    project.write({YAML: None}).accord("generate")
    head, first, second, rest = CONTRACT.splitlines(True)
    project.write({"contracts/orders.yml": head + second.replace("amount", "total") + first + rest})
    (warning,) = project.json("generate")["warnings"]
    assert "changes the order" in warning["message"]
    assert project.json("generate")["warnings"] == []


def test_several_runs_at_once_all_finish(workspace):
    for number in range(60):
        workspace.write({f"models/m{number}.sql": "", f"contracts/m{number}.yml": CONTRACT})
    command = [sys.executable, "-m", "accord", "generate"]
    runs = [
        subprocess.Popen(command, cwd=workspace.root, stdout=subprocess.DEVNULL) for _ in range(3)
    ]
    assert [run.wait() for run in runs] == [0, 0, 0]
    workspace.accord("generate", "--check")
