"""Where quarantine's models go, and who may read the relation that they split."""

import pytest

PERSONAL = "schema: [{name: email, type: string, nullable: false, classification: pii}]\n"
QUARANTINE = "enforcement: {on_breach: quarantine}\n"


def test_a_sensitive_source_needs_a_schema(workspace):
    source = "source: raw.people\n" + PERSONAL
    workspace.write(
        {
            "models/raw.yml": "sources:\n  - name: raw\n    tables:\n      - name: people\n",
            "contracts/people.yml": source + QUARANTINE,
        }
    )
    (error,) = workspace.errors("generate")
    assert (
        "sensitive column `email`" in error and "`quarantine_schema` under `enforcement`" in error
    )
    placed = QUARANTINE.replace("}", ", quarantine_schema: vault}")
    workspace.write({"contracts/people.yml": source + placed}).accord("generate", "--strict")
    for half in ("valid", "rejected"):
        assert "schema='vault'" in workspace.text(f"models/people_{half}.sql")


@pytest.mark.parametrize(
    ("config", "carried"),
    [
        ("schema='hr', database='secure'", ["schema='hr'", "database='secure'"]),
        ("schema=var('place', 'a,b') ~ '_x'", ["schema=var('place', 'a,b') ~ '_x'"]),
        ("grants={'+select': ['hr']}", ["grants={'select': ['everyone', 'hr']}"]),
        ("grants={'select': []}", ["grants={'select': []}"]),
    ],
)
def test_the_models_own_config_is_carried_over(workspace, config, carried):
    project = workspace.text("dbt_project.yml") + "\nmodels: {+grants: {select: [everyone]}}\n"
    workspace.write(
        {
            "dbt_project.yml": project,
            "models/people.sql": f"{{{{ config({config}) }}}}",
            "contracts/people.yml": PERSONAL + QUARANTINE,
        }
    ).accord("generate", "--strict")
    assert [text for text in carried if text not in workspace.text("models/people_valid.sql")] == []


def test_jinja_that_cannot_be_copied_is_refused_and_a_move_is_told(workspace):
    workspace.write({"models/people.sql": "", "contracts/people.yml": PERSONAL + QUARANTINE})
    workspace.accord("generate")
    workspace.write({"models/people.sql": "{% set place = 'hr' %}{{ config(schema=place) }}"})
    (error,) = workspace.errors("generate")
    assert error.startswith("models/people.sql:1") and "Move it to the model's `config`" in error
    told = workspace.write({"models/people.sql": "{{ config(schema='hr') }}"}).accord("generate")
    assert "people_valid moves to another schema" in told.stderr
    assert "people_rejected moves to another schema" in told.stderr
    assert "moves" not in workspace.accord("generate").stderr


def test_only_readers_of_the_quarantined_version_are_refused(workspace):
    workspace.write(
        {
            "models/people_v1.sql": "",
            "models/people_v2.sql": "",
            "models/people.yml": "models:\n  - name: people\n    versions:\n      - v: 1\n      - v: 2\n",
            "models/old.sql": "{{ ref('people', v=1) }}",
            "models/off.sql": "{{ config(enabled=false) }} {{ ref('people') }}",
            "models/through_a_macro.sql": "{{ everyone() }}",
            "macros/everyone.sql": "{% macro everyone() %}{{ ref('people') }}{% endmacro %}",
            "contracts/people.yml": "model_version: 2\n" + PERSONAL + QUARANTINE,
        }
    )
    (error,) = workspace.errors("generate")
    assert "would still reach through_a_macro. " in error
    listed = QUARANTINE.replace("}", ", unfiltered_readers: [through_a_macr]}")
    workspace.write({"contracts/people.yml": "model_version: 2\n" + PERSONAL + listed})
    assert "Did you mean `through_a_macro`?" in " ".join(workspace.errors("generate"))


def test_copies_that_would_lose_a_protection_need_a_schema_and_get_no_grants(workspace):
    config = "grants={'select': ['analyst']}, post_hook='{{ protect() }}'"
    workspace.write(
        {
            "dbt_project.yml": workspace.text("dbt_project.yml")
            + "\nmodels: {+grants: {select: [all]}}\n",
            "macros/protect.sql": "{% macro protect() %}create policy own on {{ this }}{% endmacro %}",
            "models/people.sql": f"{{{{ config({config}) }}}}",
            "contracts/people.yml": PERSONAL + QUARANTINE,
        }
    )
    (error,) = workspace.errors("generate")
    assert "without the restrictions that the model's hooks give them" in error
    placed = QUARANTINE.replace("}", ", quarantine_schema: vault}")
    workspace.write({"contracts/people.yml": PERSONAL + placed}).accord("generate", "--strict")
    assert "grants={'select': []}" in workspace.text("models/people_rejected.sql")
