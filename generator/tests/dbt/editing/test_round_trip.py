"""Whatever the user's YAML looks like, Accord adds to it and can take everything away again."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from workspace import Workspace

CONTRACT = """
    description: |
      Two lines,
      # and the second looks like a comment.
    owner: {team: sales}
    schema:
      - {name: id, type: integer, primary_key: true}
      - {name: amount, type: "decimal(8,2)", min: 0, unit: EUR}
      - {name: state, type: string, enum: [NO, on]}
    quality: [{check: row_count, min: 1}]
"""
ORIGINALS = {
    "comments": "# top\nversion: 2\n\nmodels:\n  # about orders\n  - name: orders  # inline\n\n"
    "    columns:\n      - name: amount\n          # deep\n\n      # next\n      - name: id\n# end\n",
    "no indent": "models:\n- name: orders\n  columns:\n  - name: id\n    tests:\n    - unique\n",
    "four spaces": "models:\n    -   name: orders\n        config:\n            tags: [a]\n",
    "crlf and bom": "\ufeffmodels:\r\n  - name: orders\r\n    description: x\r\n",
    "no final newline": "models:\n  - name: orders",
    "document markers": "---\nmodels:\n  - name: orders\n...\n",
    "flow entry": "models:\n  - {name: orders, columns: [{name: id, tests: [unique]}]}  # note\n",
    "flow section": "models: [\n  {name: other},\n  {name: orders},\n]\n",
    "name last": "models:\n  - config: {tags: [a]}\n    name: orders\n",
    "tests first": "models:\n- name: orders\n  columns:\n  - tests:\n    - unique\n    config: {}\n    name: state\n",
    "lone dash": "models:\n  -\n    name: orders\n    columns:\n      -\n        name: id\n",
    "blank keys": "models:\n  - name: orders\n    description:\n    config:\n    columns: []\n",
    "wrong type": "models:\n  - name: orders\n    columns:\n      - data_type: text # old\n"
    "        name: id\n      - name: amount\n        data_type: numeric(9,3)\n",
    "block text": "models:\n  - name: orders\n    description: |+\n      - name: x  # by accord\n\n"
    "  - name: other\n    description: 'one  # by accord\n      two'\n",
    "jinja": "models:\n  - name: orders\n    description: '{{ doc(\"orders\") }}'\n"
    "unit_tests:\n  - name: t\n    model: orders\n",
    "anchor": "models:\n  - name: orders\n    config: &c\n      meta: {a: 1}  # kept\n"
    "  - name: other\n    config: *c\n",
    "alias": "models:\n  - name: other\n    config: &c {meta: {a: 1}}\n    columns: &l\n"
    "      - &i {name: id, tests: [unique]}\n  - name: orders\n    config: *c\n    columns: *l\n",
    "merge": "anchors:\n  - &d {config: {tags: [a], meta: {b: 2001-01-01}}}\nmodels:\n  - <<: *d\n"
    "    name: orders\n  - <<: *d\n    name: other\n",
    "shared column": "models:\n  - name: orders\n    columns:\n      - &i\n        name: id\n"
    "        tests: &t\n          - unique\n  - name: other\n    columns:\n      - *i\n"
    "      - {name: b, tests: *t}\n",
    "shared columns": "models:\n  - name: orders\n    columns: &l\n      - name: id\n"
    "  - name: other\n    columns: *l\n",
}


def contains(whole, part, key=None):
    if isinstance(part, dict):
        return all(k in whole and contains(whole[k], v, k) for k, v in part.items())
    if isinstance(part, list):
        return all(any(type(w) is type(p) and contains(w, p) for w in whole) for p in part)
    return whole == part or part is None or key == "data_type"


def check_round_trip(workspace, original):
    workspace.write({"models/orders.sql": "select 1", "models/schema.yml": original.encode()})
    before = workspace.snapshot()
    workspace.write({"contracts/orders.yml": CONTRACT}).accord("generate")
    old, new = yaml.safe_load(original), workspace.yaml("models/schema.yml")
    assert contains(new, old)
    others = [
        [model for model in data["models"] if model["name"] != "orders"] for data in (old, new)
    ]
    assert others[0] == others[1]
    (orders,) = (model for model in new["models"] if model["name"] == "orders")
    assert "'values': ['NO', 'on']" in str(orders)
    workspace.accord("generate", "--check")
    workspace.write({"contracts/orders.yml": None}).accord("generate")
    assert workspace.snapshot() == before


@pytest.mark.parametrize("name", ORIGINALS)
def test_known_shapes(workspace, name):
    check_round_trip(workspace, ORIGINALS[name])


TEXT = st.text(st.sampled_from("ab :#-|>'\"{}[],\n\\é"), min_size=1, max_size=12) | st.just(
    "x  # by accord\ny"
)
TESTS = st.lists(st.sampled_from(["unique", "not_null", {"positive": {"a": 1}}]), max_size=2)
CONFIG = st.fixed_dictionaries(
    {},
    optional={"meta": st.fixed_dictionaries({}, optional={"note": TEXT}), "tags": st.just(["t"])},
)
COLUMN = {
    "description": TEXT,
    "data_type": st.sampled_from(["int", "text"]),
    "tests": TESTS,
    "config": CONFIG,
}
COLUMNS = st.lists(
    st.fixed_dictionaries(
        {"name": st.sampled_from(["id", "amount", "state", "more"])}, optional=COLUMN
    ),
    unique_by=lambda column: column["name"],
)


def models(name):
    return st.fixed_dictionaries(
        {"name": st.just(name)},
        optional={"description": TEXT, "config": CONFIG, "columns": COLUMNS},
    )


@st.composite
def schema_files(draw):
    data = {"models": draw(st.permutations([draw(models("orders")), draw(models("other"))]))}
    tree = yaml.representer.SafeRepresenter(sort_keys=draw(st.booleans()))
    tree.ignore_aliases = lambda data: True
    pending = [root := tree.represent_data(data)]
    while pending:
        node = pending.pop()
        if isinstance(node, yaml.ScalarNode):
            node.style = (
                draw(st.sampled_from([None, "'", '"', "|", ">"]))
                if " " in node.value or "\n" in node.value
                else None
            )
        else:
            node.flow_style = node is not root and draw(st.integers(0, 4)) == 4
            pending += [item[1] if isinstance(item, tuple) else item for item in node.value]
    newline = draw(st.sampled_from(["\n", "\r\n"]))
    return yaml.serialize(
        root,
        indent=draw(st.integers(2, 4)),
        width=draw(st.sampled_from([30, 80])),
        line_break=newline,
    )


@settings(max_examples=200)
@given(schema_files())
def test_any_shape(tmp_path_factory, original):
    check_round_trip(
        Workspace(tmp_path_factory.mktemp("shape")),
        original,
    )


@pytest.mark.parametrize("name", ["comments", "no indent", "four spaces", "crlf and bom", "jinja"])
def test_block_style_lines_keep_their_bytes_and_order(workspace, name):
    workspace.write({"models/orders.sql": "", "models/schema.yml": ORIGINALS[name].encode()})
    workspace.write({"contracts/orders.yml": CONTRACT}).accord("generate")
    generated = iter(workspace.text("models/schema.yml").splitlines(keepends=True))
    assert all(line in generated for line in ORIGINALS[name].splitlines(keepends=True))


@pytest.fixture
def generated(workspace):
    workspace.write({"models/orders.sql": "", "contracts/orders.yml": CONTRACT}).accord("generate")
    return workspace


def edit(workspace, name, old, new):
    assert old in workspace.text(name)
    workspace.write({name: workspace.text(name).replace(old, new).encode()})


def test_what_a_user_adds_among_accords_lines_stays(generated):
    mine = "      - name: state\n        description: Mine.\n"
    edit(generated, "models/orders.yml", "      - name: state\n", mine)
    generated.accord("generate", "--check")
    edit(generated, "contracts/orders.yml", "min: 0", "min: 1")
    generated.accord("generate")
    assert [c["name"] for c in generated.entry("models/orders.yml")["columns"]] == [
        "id",
        "amount",
        "state",
    ]
    generated.write({"contracts/orders.yml": None}).accord("generate")
    assert generated.text("models/orders.yml") == "models:\n  - name: orders\n    columns:\n" + mine


def test_a_formatters_changes_are_not_undone(generated):
    edit(
        generated,
        "models/orders.yml",
        "{severity: error, tags: [accord],",
        '{ severity: error, tags: ["accord"],',
    )
    edit(generated, "models/orders.yml", "  # by accord", " # by accord")
    generated.accord("generate", "--check")
    generated.write({"contracts/orders.yml": None}).accord("generate")
    assert "models/orders.yml" not in generated.snapshot()


def test_an_edited_test_is_out_of_date(generated):
    edit(generated, "models/orders.yml", "{min: 0}", "{min: -9}")
    assert (
        "+              arguments: {min: 0}"
        in generated.accord("generate", "--check", code=1).output
    )


def test_tests_that_lost_their_marks_are_not_doubled(generated):
    generated.write({"models/orders.yml": yaml.safe_dump(generated.yaml("models/orders.yml"))})
    edit(generated, "contracts/orders.yml", "min: 0", "min: 1")
    generated.accord("generate")
    (test,) = generated.entry("models/orders.yml")["columns"][1]["data_tests"]
    assert test["accord.range"]["arguments"] == {"min": 1}


def test_an_edited_copy_becomes_the_users(workspace):
    schema = "models:\n  - name: orders\n    config: {alias: a}\n"
    workspace.write(
        {"models/orders.sql": "", "models/s.yml": schema, "contracts/orders.yml": CONTRACT}
    )
    workspace.accord("generate")
    edit(workspace, "models/s.yml", "      alias: a\n", "      alias: b\n")
    workspace.write({"contracts/orders.yml": None}).accord("generate")
    assert workspace.entry("models/s.yml") == {"name": "orders", "config": {"alias": "b"}}
