"""A table keeps the contract's order of columns, and the user's YAML gets its own order back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workspace import Workspace

NAMES = ["a", "b", "c", "d"]
FILES = {
    "models/m.sql": "{{ config(materialized='table') }}",
    "contracts/m.yml": "schema: {a: integer, b: integer, c: integer, d: {type: integer, min: 0}}",
}
ITEMS = [
    "- name: @\n",
    "\n# About @.\n- name: '@'  # Beside.\n  data_type: text\n    # Below.\n",
    "- {name: @, tests: [unique]}\n",
    "- description: |+\n    - name: x\n\n  name: @\n",
    "-\n  name: @\n  tests:\n  - not_null\n",
]


def order(workspace):
    return [column["name"] for column in workspace.entry("models/m.yml")["columns"]]


@settings(max_examples=25)
@given(
    names=st.permutations(NAMES),
    items=st.lists(st.sampled_from(ITEMS), min_size=2, max_size=4),
    pad=st.sampled_from(["    ", "      "]),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_any_order_becomes_the_contracts_and_comes_back(
    tmp_path_factory, names, items, pad, newline
):
    listed = "".join(item.replace("@", name) for name, item in zip(names, items, strict=False))
    lines = (pad + line if line.strip() else line for line in listed.splitlines(True))
    text = f"models:\n  - name: m\n    columns:\n{''.join(lines)}  - name: other\n"
    original = text.replace("\n", newline).encode()
    workspace = Workspace(tmp_path_factory.mktemp("p")).write(FILES | {"models/m.yml": original})
    descriptions = {
        c["name"]: c.get("description") for c in workspace.entry("models/m.yml")["columns"]
    }
    assert workspace.json("generate")["warnings"] == []
    entry = workspace.entry("models/m.yml")
    assert order(workspace) == NAMES and entry["config"]["contract"]["enforced"]
    assert (
        descriptions.items() <= {c["name"]: c.get("description") for c in entry["columns"]}.items()
    )
    workspace.accord("generate", "--check")
    workspace.write({"contracts/m.yml": None}).accord("generate")
    assert workspace.snapshot()["models/m.yml"] == original


@pytest.mark.parametrize(
    "text",
    [
        "models: [{name: m, columns: [{name: c}, {name: a}]}]\n",
        "models:\n  - name: m\n    columns: [{name: c}, {name: a}]\n",
        "models:\n  - name: m\n    columns:\n      - {name: a, tests: &t [unique]}\n"
        "      - {name: d, tests: *t}\n      - {name: c, tests: *t}\n",
    ],
)
def test_lists_in_brackets_and_aliases_move_too(workspace, text):
    workspace.write(FILES | {"models/m.yml": text}).accord("generate")
    assert order(workspace) == NAMES
    workspace.accord("generate", "--check")
    workspace.write({"contracts/m.yml": None}).accord("generate")
    assert workspace.text("models/m.yml") == text


def test_what_the_user_writes_into_a_moved_list_stays(workspace):
    text = "models:\n  - name: m\n    columns:\n      - name: c\n      - name: a\n"
    workspace.write(FILES | {"models/m.yml": text}).accord("generate")
    described = "- name: a\n        description: Mine.\n"
    workspace.write(
        {"models/m.yml": workspace.text("models/m.yml").replace("- name: a\n", described)}
    )
    workspace.write({"contracts/m.yml": None}).accord("generate")
    assert workspace.text("models/m.yml") == text.replace("- name: a\n", described)


def test_an_alias_that_would_precede_its_anchor_keeps_the_tables_order_without_a_model_contract(
    workspace,
):
    text = "models:\n  - name: m\n    columns:\n      - {name: c, tests: &t [unique]}\n      - {name: a, tests: *t}\n"
    workspace.write(FILES | {"models/m.yml": text}).accord("generate")
    assert "contract" not in workspace.entry("models/m.yml")["config"]
    assert "Write that alias out" in workspace.clauses("m")["schema.a"]["reason"]


def test_a_table_that_already_follows_its_yaml_is_not_reordered(workspace):
    text = "models:\n  - name: m\n    config: {contract: {enforced: true}}\n    columns: [{name: d}, {name: c}, {name: b}, {name: a}]\n"
    workspace.write(FILES | {"models/m.yml": text}).accord("generate")
    assert order(workspace) == NAMES[::-1]
