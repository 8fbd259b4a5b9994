"""A model waits for the relation that its rule reads only where that is sure to be safe."""

import graphlib
import random
import re

import pytest

ORDERS = "schema: [{name: buyer, type: integer, references: customers.id}]\n"
WAIT = "{% do ref('customers') %}"
LOOKUP = "{% macro lookup() %}{{ adapter.dispatch('inner')() }}{% endmacro %}"


def shop(workspace, files, enforcement=""):
    return workspace.write(
        {
            "models/orders.sql": "select 1 as buyer",
            "models/customers.sql": "select 1 as id",
            "models/report.sql": "select * from {{ ref('orders') }}",
            "contracts/orders.yml": ORDERS + f"enforcement: {{{enforcement}}}",
        }
        | files
    )


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"models/customers.sql": "{{ ref('report') }}"}, "would make a cycle"),
        (
            {
                "models/customers.sql": "{{ lookup() }}",
                "macros/m.sql": LOOKUP + "{% macro default__inner() %}{{ ref('orders') }}{% endmacro %}",
            },
            "would make a cycle",
        ),
        (
            {
                "models/customers.sql": "{{ tools.lookup() }}",
                "dbt_packages/tools/dbt_project.yml": "name: tools",
                "dbt_packages/tools/macros/m.sql": "{% macro lookup() %}{{ ref('orders') }}{% endmacro %}",
            },
            "would make a cycle",
        ),
        (
            {"models/s.yml": "models: [{name: customers, config: {post_hook: \"analyze {{ ref('orders') }}\"}}]"},
            "would make a cycle",
        ),
        ({"models/customers.sql": "{{ ref(var('base')) }}"}, "customers computes a ref()"),
        ({"models/customers.sql": "{{ ref('stg_' ~ name) }}"}, "customers computes a ref()"),
        ({"models/customers.sql": "{{ config(enabled=var('on')) }}"}, "Some target may disable"),
    ],
)  # fmt: skip
def test_an_unsafe_wait_is_not_written_and_generate_says_so(workspace, files, reason):
    if "report" in str(files):
        files["models/other.sql"] = "{{ ref('orders') }}"
    warning = shop(workspace, files).accord("generate").stderr
    assert "contracts/orders.yml:1" in warning and reason in warning
    assert WAIT not in workspace.text("models/orders.yml")
    explained = workspace.clauses("orders")["schema.buyer.references"]["reason"]
    assert "does not stop the children of orders" in explained


@pytest.mark.parametrize(
    ("files", "enforcement"),
    [
        ({}, ""),
        ({"models/customers.sql": "{# {{ ref('orders') }} #} {{ ref('people', v=2) }}"}, ""),
        ({"macros/ref.sql": "{% macro ref() %}{{ builtins.ref(*varargs) }}{% endmacro %}", "models/customers.sql": "{{ ref('people') }}"}, ""),
        ({"models/customers.sql": "{{ ref(var('base')) }}"}, "wait_for_parents: true"),
        ({"models/customers.sql": "{{ ref(var('base')) }}"}, "on_breach: block"),
    ],
)  # fmt: skip
def test_a_safe_wait_is_written_and_taken_away_again(workspace, files, enforcement):
    shop(workspace, files, enforcement).accord("generate", "--strict")
    assert WAIT in workspace.text("models/orders.yml")
    shop(workspace, files, "wait_for_parents: false")
    assert "would not stop" not in workspace.accord("generate").stderr
    assert WAIT not in workspace.text("models/orders.yml")


def test_block_says_that_it_cannot_read_an_ephemeral_parent(workspace):
    shop(
        workspace,
        {"models/customers.sql": "{{ config(materialized='ephemeral') }}"},
        "on_breach: block",
    )
    (gap,) = workspace.json("generate", "--strict", code=1)["not_enforced"]
    assert "can't read the ephemeral customers" in gap["message"]


@pytest.mark.parametrize("seed", range(8))
def test_no_set_of_references_makes_a_cycle(workspace, seed):
    chance, names = random.Random(seed), [f"m{number}" for number in range(7)]
    modes = {name: chance.choice(["fail", "block", "quarantine"]) for name in names}
    for place, name in enumerate(names):
        read = chance.sample(names[:place], min(place, chance.randrange(3)))
        read = [f"{other}_valid" if modes[other] == "quarantine" else other for other in read]
        columns = [
            f"{{name: c{other}, references: {other}.id}}" for other in chance.sample(names, 2)
        ]
        workspace.write(
            {
                f"models/{name}.sql": " ".join(f"{{{{ ref('{other}') }}}}" for other in read),
                f"contracts/{name}.yml": f"schema: [{{name: id}}, {', '.join(columns)}]\n"
                f"enforcement: {{on_breach: {modes[name]}}}",
            }
        )
    workspace.accord("generate")
    parents = {}
    for path in workspace.root.glob("models/*.sql"):
        hooks = (
            workspace.entry(f"models/{path.stem}.yml")["config"].get("pre_hook")
            if path.stem in names
            else ""
        )
        parents[path.stem] = re.findall(r"ref\('(\w+)'\)", f"{path.read_text()} {hooks}")
    assert set(graphlib.TopologicalSorter(parents).static_order()) == set(parents)


@pytest.mark.parametrize(("first", "waits"), [("select 1", True), ("{{ ref('m', v=2) }}", False)])
def test_a_version_waits_for_another_version_that_it_references(workspace, first, waits):
    referring = "{name: id, references: {model: m, version: 1, field: id}}"
    workspace.write(
        {
            "models/m_v1.sql": first,
            "models/m_v2.sql": "select 1",
            "models/m.yml": "models:\n  - name: m\n    versions:\n      - v: 1\n      - v: 2\n",
            "models/child.sql": "{{ ref('m', v=2) }}",
            "contracts/m.yml": f"version: 2.0.0\nmodel_version: 2\nschema: [{referring}]",
        }
    )
    said = workspace.accord("generate").output
    assert ("{% do ref('m', v=1) %}" in workspace.text("models/m.yml").replace("''", "'")) == waits
    assert ("would not stop child" in said) != waits


def test_a_reference_that_cannot_wait_gives_a_step_that_ends_the_warning(workspace):
    contract = "schema: [{name: buyer, type: integer, references: customers.id}]"
    workspace.write(
        {
            "models/orders.sql": "",
            "models/report.sql": "{{ ref('orders') }}",
            "models/customers.sql": "{{ ref('orders') }}",
            "contracts/orders.yml": contract,
        }
    )
    assert "set `wait_for_parents: false`" in workspace.accord("generate").stderr
    workspace.write({"contracts/orders.yml": contract + "\nenforcement: {wait_for_parents: false}"})
    assert workspace.accord("generate").stderr == ""


def test_the_projects_own_test_is_told_what_its_rule_expects(workspace):
    test = "{relationships: {arguments: {to: ref('customers'), field: id}}}"
    workspace.write(
        {
            "models/orders.sql": "{{ ref('customers') }}",
            "models/customers.sql": "",
            "models/m.yml": f"models:\n- name: orders\n  columns:\n  - name: buyer\n    data_tests:\n    - {test}",
            "contracts/orders.yml": "schema: [{name: buyer, type: integer, references: customers.id}]",
        }
    ).accord("generate")
    assert "demand: a match in customers (id)" in workspace.text("models/m.yml")
