"""`definitions` and `use`: what they resolve to, what is refused, and where they are found."""

import json
import re
import textwrap

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import accord
from accord.diagnostics import InputError
from accord.formats.native.editor_schema import editor_schema
from accord.formats.native.writer import contract_data
from random_contracts import contracts
from reading import read, read_all
from workspace import REPOSITORY

SHARED = """\
definitions:
  money: {type: "decimal(12,2)", unit: EUR, min: 0}
  sales_team: {owner: {team: sales}, sla: {freshness: 6 hours}}
  small_fee:
    check: range
    max: 9
"""
ORDERS = """\
use: sales_team
schema:
  - {name: amount, use: money, max: 500}
  - {name: at, type: timestamp}
quality:
  - {use: small_fee, field: amount, severity: warn}
"""
COLUMNS = "schema: {id: integer, at: timestamp}\n"


@pytest.fixture
def shop(workspace):
    files = {"contracts/shared/all.yml": SHARED, "contracts/orders.yml": ORDERS}
    return workspace.write(files | {"models/orders.sql": "select 1"})


@pytest.mark.parametrize(
    ("definitions", "using", "plain"),
    [
        ("a: {min: 1, max: 2, unit: x}, b: {min: 0, max: 3}", "schema: [{max: 4, name: v, use: [a, b]}]", "schema: [{name: v, min: 0, max: 4, unit: x}]"),
        ("a: {min: 1}, b: {use: a, min: 2}, c: {use: a}", "schema: [{name: v, use: [b, c]}]", "schema: [{name: v, min: 1}]"),
        ("a: {enum: [x, y], meta: {a_b: {p: 1}, k: 1}}", "schema: [{name: v, use: a, enum: [z], meta: {a_b: {q: 2}, K: 2}}]", "schema: [{name: v, enum: [z], meta: {a_b: {p: 1, q: 2}, k: 1, K: 2}}]"),
        ("a: {type: decimal(8,2)}", "schema: {v: {use: a}}", "schema: {v: 'decimal(8,2)'}"),
        ("z: {type: text}, a: {fields: [{name: zip, use: z}]}", "schema: [{name: v, items: {use: a}}]", "schema: [{name: v, items: {fields: [{name: zip, type: text}]}}]"),
        ("a: {name: id, type: integer}", "schema: [{use: a}]", "schema: {id: integer}"),
        ("a: {items: integer, physical_type: 'int[]'}", "schema: [{name: v, use: a, items: {min: 0}, physical_type: {trino: array(int)}}]", "schema: [{name: v, items: {type: integer, min: 0}, physical_type: {default: 'int[]', trino: array(int)}}]"),
        ("a: {changes: {compatibility: full}, sla: {retention: 1d}}", "use: a\nchanges:\nsla:\n" + COLUMNS, "compatibility: full\nretention: 1d\n" + COLUMNS),
        ("a: {check: row_count, min: 9, targets: {ci: {min: 1}}, warn_until: 2030-01-01, reason: x}", "quality: [{use: a, targets: {ci: {severity: warn}, dev: {min: 2}}}]\n" + COLUMNS, "quality: [{check: row_count, min: 9, targets: {ci: {min: 1, severity: warn}, dev: {min: 2}}, warn_until: 2030-01-01, reason: x}]\n" + COLUMNS),
        ("a: {check: reconcile, with: old, of: sum}, b: {targets: {dev: {severity: warn}}}", "use: b\nquality: [{use: a, field: id}]\n" + COLUMNS, "targets: {dev: {severity: warn}}\nquality: [{check: reconcile, with: old, of: sum, field: id}]\n" + COLUMNS),
        ("a: {check: row_count, min: 9, targets: {ci: {min: 1}, dev: {enabled: false}}}", "quality: [{use: a, targets: {ci: {enabled: false}, dev: {min: 2}}}]\n" + COLUMNS, "quality: [{check: row_count, min: 9, targets: {ci: {enabled: false}, dev: {min: 2}}}]\n" + COLUMNS),
        # Other spellings are one key.
        ("a: {minimum: 1, required: true, allowed_values: [1], MaxLength: 1}", "schema: [{name: v, USE: a, min: 0, nullable: true, enum: [2], max_length: 3}]", "schema: [{name: v, enum: [2], min: 0, max_length: 3}]"),
        ("a: {min: 1, nullable: false}", "schema: [{name: v, use: a, minimum: 0, constraints: [{not_null: false}]}]", "schema: [{name: v, min: 0}]"),
        ("a: {format: ISO 8601 UTC}", "schema: [{name: t, use: a, type: timestamp}, {name: s, use: a, type: text}]", "schema: [{name: t, format: ISO 8601 UTC, type: timestamp}, {name: s, format: ISO 8601 UTC, type: text}]"),
        ("a: {producer: {team: x, email: x@y.z}, compatibility: fully}", "use: a\nowner: {team: y}\nchanges: {compatibility: none}\n" + COLUMNS, "owner: {team: y, email: x@y.z}\ncompatibility: none\n" + COLUMNS),
        ("a: {owner: x}", "contract: {use: a, ownership: {email: x@y.z}}\n" + COLUMNS, "owner: {team: x, email: x@y.z}\n" + COLUMNS),
        ("a: {owner: {team: x, email: x@y.z}, consumers: [p]}", "use: a\nowner: y\nconsumer: q\n" + COLUMNS, "owner: y\nconsumers: [q]\n" + COLUMNS),
        ("a: {slo: {freshness: {max_delay: 1h, severity: error}, retention: 9d}}", "use: a\nfreshness_minutes: 5\n" + COLUMNS, "sla: {freshness: {max_age: 5m, severity: error}, retention: 9d}\n" + COLUMNS),
        ("a: {check: range, column: id, minimum: 1, severity: critical}", "quality: [{use: a, min: 0, severity: warning}]\n" + COLUMNS, "quality: [{check: range, field: id, min: 0, severity: warn}]\n" + COLUMNS),
        ("a: {rule: row_count >= 5}", "quality: {use: a, max: 9}\n" + COLUMNS, "quality: [{check: row_count, min: 5, max: 9}]\n" + COLUMNS),
        ("a: {max_age: 1h, severity: error}, b: {freshness: {use: a}, retention: 1d}", "sla: {use: b, freshness: 2h}\n" + COLUMNS, "sla: {freshness: {max_age: 2h, severity: error}, retention: 1d}\n" + COLUMNS),
        # A list is replaced, and a mapping of columns or of rules merges.
        ("a: {quality: [{check: row_count, min: 1}], schema: [{name: x}]}", "use: a\nquality: []\n" + COLUMNS, COLUMNS),
        ("a: {columns: {id: {type: text, unique: true}, at: timestamp}}", "use: a\nschema: {v: text, id: integer}", "schema: {id: {type: integer, unique: true}, at: timestamp, v: text}"),
        ("a: {quality: {null_rate_id: 1%, null_rate_at: 2%}}", "use: a\nvalidation: {null_rate_id: 5%}\n" + COLUMNS, "quality: {null_rate_id: 5%, null_rate_at: 2%}\n" + COLUMNS),
        ("a: {quality: [{check: unique, field: id}]}", "use: a\nnull_rate_id: 5%\n" + COLUMNS, "quality: [{check: unique, field: id}]\nnull_rate_id: 5%\n" + COLUMNS),
        # Elsewhere, the words are the user's own.
        ("a: {min: 0}", "meta: {use: a}\nschema: {use: text, definitions: {meta: {use: a}}}", "meta: {use: a}\nschema: [{name: use, type: text}, {name: definitions, meta: {use: a}}]"),
    ],
)  # fmt: skip
def test_a_use_means_what_the_plain_contract_says(tmp_path, definitions, using, plain):
    expected = read(tmp_path, plain)
    assert read(tmp_path, using, shared_yml=f"definitions: {{{definitions}}}") == expected
    (tmp_path / "shared.yml").unlink()
    assert read(tmp_path, f"{using}\ndefinitions: {{{definitions}}}") == expected


def factored(data, draw, definitions, depth=0):
    """Moves keys into definitions, and leaves decoys in weaker ones where a stronger one wins."""
    data = dict(data)
    for key in ("schema", "fields", "quality"):
        if depth == 0 and isinstance(data.get(key), list):
            data[key] = [
                factored(item, draw, definitions) if isinstance(item, dict) else item
                for item in data[key]
            ]
    for key in ("items", "sla", "freshness", "completeness", "volume"):
        if depth == 0 and isinstance(data.get(key), dict):
            data[key] = factored(data[key], draw, definitions)
    layers = [{} for _ in range(draw(st.integers(0, 2 - depth)))] + [{}]
    for key, value in data.items():
        place = draw(st.integers(0, len(layers) - 1))
        layers[place][key] = value
        if place and key in ("description", "max", "enum", "unit", "version", "consumers"):
            layers[draw(st.integers(0, place - 1))][key] = ["decoy"] if key == "enum" else "decoy"
        elif place and key in ("changes", "dbt", "owner") and isinstance(value, dict):
            first, *rest = value.items()
            layers[place - 1][key], layers[place][key] = dict([first]), dict(rest)
    *shared, own = layers
    for layer in shared:
        layer = factored(layer, draw, definitions, depth + 1)
        own.setdefault("use", []).append(f"d{len(definitions)}")
        definitions[f"d{len(definitions)}"] = layer
    return own


@settings(max_examples=80)
@given(contracts(), st.data())
def test_a_contract_factored_at_random_equals_the_plain_one(tmp_path_factory, plain, data):
    folder, definitions = tmp_path_factory.mktemp("factored"), {}
    (expected,) = read_all(folder, json.dumps(plain))
    using = json.dumps(factored(plain, data.draw, definitions))
    # A second contract would see whatever the first has changed in the shared trees.
    again = json.dumps(json.loads(using) | {"name": "zz"})
    shared = json.dumps({"definitions": definitions})
    first, second = read_all(folder, using, shared_yml=shared, zz_yml=again)
    assert first == expected and first.position.file.endswith("orders.yml")
    assert contract_data(second) == contract_data(expected) | {"name": "zz"}


def chain(length, body):
    steps = (f"  d{n}: {body.replace('@', f'd{n - 1}')}\n" for n in range(1, length))
    return "  d0: {type: integer}\n" + "".join(steps)


V = "schema: [{name: v, use: a}]"


@pytest.mark.parametrize(
    ("definitions", "contract", "place", "said"),
    [
        ("  money: {min: 0}", "schema: [{name: v, use: mony}]", "orders.yml:1:25", "no definition `mony`. Did you mean `money`?"),
        ("", V, "orders.yml:1:25", "Define it under `definitions`"),
        ("  a: {min: 0}\n  a: {min: 1}", V, "shared.yml:3:3", "also defined at contracts/shared.yml:2:3"),
        ("  a: {min: 0}", V + "\ndefinitions: {a: {}}", "shared.yml:2:3", "also defined at contracts/orders.yml:2:15"),
        ("  a: {use: b}\n  b: {use: a}", V, "shared.yml:3:12", "cycle: a -> b -> a"),
        ("  a: {use: a}", COLUMNS, "shared.yml:2:12", "cycle: a -> a"),
        ("  a: {fields: [{name: x, use: a}]}", V, "shared.yml:2:31", "cycle: a -> a"),
        ("  a: {use: b}\n  b: {items: {use: a}}", COLUMNS, "shared.yml:3:20", "cycle: b -> b"),
        ("  a: {quality: [{use: gone}]}", COLUMNS, "shared.yml:2:23", "no definition `gone`"),
        ("  a: {owner: x}", V, "orders.yml:1:25", "`a` does not suit a column, which takes no `owner` (contracts/shared.yml:2:7)"),
        ("  a: {min: 0}", "use: a\n" + COLUMNS, "orders.yml:1:6", "does not suit a contract"),
        ("  a: {max_age: 1h}", "quality: [{check: row_count, min: 1, use: a}]\n" + COLUMNS, "orders.yml:1:43", "does not suit a `row_count` rule"),
        ("  a: {enum: [x]}", "sla: {use: a}\n" + COLUMNS, "orders.yml:1:12", "does not suit `sla`"),
        ("  a: {mni: 0}", COLUMNS, "shared.yml:2:7", "Did you mean `min`?"),
        ("  a: {min: 0, min: 1}", V, "shared.yml:2:15", "already given"),
        ("  a: {description: x, y}", V, "shared.yml:2:23", "A comma inside braces"),
        ("  a: integer", V, "shared.yml:2:3", "Write `a` as a mapping"),
        ("  - a", COLUMNS, "shared.yml:2:3", "Write `definitions` as a mapping"),
        ("  a: {min: 0", V, "shared.yml:3:1", "Invalid YAML"),
        ("  a: {type: nmber}", V, "shared.yml:2:13", "`a` is used by contracts/orders.yml."),
        ("  a: {}", "schema: [{name: v, use: {a: 1}}]", "orders.yml:1:25", "takes a definition's name"),
        ("  a: {}", "schema: [{name: v, use: }]", "orders.yml:1:25", "takes a definition's name"),
        ("  a: {}", "schema: [{name: v, use: a, use: a}]", "orders.yml:1:28", "Write one list"),
        ("  a: {min: 0}", "schema: [{name: v, use: a, min: 1, min: 2}]", "orders.yml:1:36", "already given"),
        ("  a: {}", "schema: [{name: v, uses: a}]", "orders.yml:1:20", "Did you mean `use`?"),
        ("", "definitons: {}\n" + COLUMNS, "orders.yml:1:1", "Did you mean `definitions`?"),
        pytest.param(chain(28, "{fields: [{name: l, use: @}, {name: r, use: @}]}"), "schema: [{name: v, use: d27}]", "shared.yml:", "limit of 100,000 values", id="doubling"),
        pytest.param(chain(14, "{fields: [{name: l, use: @}, {name: r, use: @}]}"), f"schema: [{'{name: v, use: d13},' * 99}]", "orders.yml:", "limit of 1,000,000 values", id="wide"),
        pytest.param(chain(500, "{items: {use: @}}"), COLUMNS, "shared.yml:", "limit of 64 levels", id="deep"),
        pytest.param(chain(2000, "{use: @}"), COLUMNS, "shared.yml:103:3", "more than 100 definitions", id="long"),
    ],
)  # fmt: skip
def test_a_mistake_gets_one_error_at_its_place(workspace, definitions, contract, place, said):
    files = {"shared.yml": f"definitions:\n{definitions}\n", "orders.yml": contract}
    workspace.write({f"contracts/{name}": text for name, text in files.items()})
    before = workspace.write({"models/orders.sql": "select 1"}).snapshot()
    (error,) = workspace.errors("generate")
    assert error.startswith(f"contracts/{place}") and said in error
    assert workspace.snapshot() == before


def test_naming_a_definition_twice_at_each_step_costs_nothing(tmp_path):
    shared = "definitions:\n" + chain(90, "{use: [@, @]}")
    found = read(tmp_path, "schema: {v: {use: d89}}", shared_yml=shared)
    assert found["schema"] == [{"name": "v", "type": "integer"}]


@pytest.mark.parametrize(
    ("definition", "use", "start", "end"),
    [
        ("{type: integer, min: x}", V, "shared.yml:1:", "`a` is used by contracts/c0.yml and 19 other contracts."),
        ("{check: row_count, min: 5, max: 1}", "quality: [{use: a}]\n" + COLUMNS, "shared.yml:1:15", "and 19 other contracts."),
        ("{check: range, min: 5, max: 1}", "quality: [{use: a, field: id}]\n" + COLUMNS, "c0.yml:1:11", "`a`, at contracts/shared.yml:1:15, is used here and by 19 other contracts."),
    ],
)  # fmt: skip
def test_an_error_in_a_shared_value_is_told_once(workspace, definition, use, start, end):
    workspace.write({f"contracts/c{n}.yml": use for n in range(20)})
    workspace.write({"contracts/shared.yml": f"definitions: {{a: {definition}}}"})
    (error,) = workspace.errors("lint")
    assert error.startswith(f"contracts/{start}") and error.endswith(end)
    assert workspace.errors("lint", "contracts/shared.yml") == [error]


def test_an_export_stands_alone_and_generates_the_same(shop):
    assert shop.json("generate")["contracts"] == 1
    exported = shop.accord("export", "orders", "--to", "accord").stdout
    shop.write({"contracts/orders.yml": exported})
    shop.write({"contracts/shared/all.yml": None}).accord("generate", "--check")


def test_the_manuals_example_is_enforced_in_full(shop):
    page = (REPOSITORY / "docs/guides/definitions.md").read_text()
    shared, orders, *_ = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    shop.write({"contracts/shared/all.yml": shared, "contracts/orders.yml": orders})
    shop.accord("generate", "--strict")
    assert {"quality.null_ratio(email)", "sla.freshness"} < shop.clauses("orders").keys()


def test_explain_says_where_each_value_comes_from(shop):
    clauses = shop.clauses("contracts/orders.yml")
    shared, own = "contracts/shared/all.yml", "contracts/orders.yml"
    names = ("schema.amount.min", "schema.amount.max", "sla.freshness", "owner")
    places = [(clauses[name]["file"], clauses[name]["line"]) for name in names]
    assert places == [(shared, 2), (own, 3), (shared, 3), (shared, 3)]
    rule = clauses["quality.range(amount)"]
    assert (rule["file"], rule["line"]) == (own, 6)
    assert rule["inherited"][1] == {"key": "max", "file": shared, "line": 6}
    mine, _, theirs = shop.accord("explain").stdout.partition(f"From {shared}:\n")
    assert f"`max` comes from {shared}:6." in mine and "    2  schema.amount.min" in theirs


def test_a_contract_given_by_path_finds_its_projects_definitions(shop, tmp_path_factory):
    shop.write({"rows.csv": "amount,at\n-1,2030-01-01\n", "contracts/broken.yml": "schema: ["})
    shop.accord("lint", "contracts/orders.yml")
    assert shop.json("lint", "contracts/shared/all.yml")["contracts"] == []
    assert "amount" in shop.accord("sample", "contracts/orders.yml").stdout
    shop.accord("validate", "contracts/orders.yml", "rows.csv", code=1)
    orders = accord.load(shop.root / "contracts/orders.yml")
    assert [len(orders.violations({"amount": n, "at": None})) for n in (-1, 1)] == [1, 0]

    shop.write({"contracts/other.yml": "definitions: {money: {}}"})
    with pytest.raises(InputError, match="`money` is also defined"):
        accord.load(shop.root / "contracts/orders.yml")
    shop.write({"contracts/other.yml": None, "contracts/shared/all.yml": "definitions: {}"})
    assert len(shop.errors("lint", "contracts/shared/all.yml")) == 3


@pytest.mark.parametrize(
    ("files", "is_found"),
    [
        ({"a/shared.yml": SHARED}, True),
        ({"b/shared.yml": SHARED}, False),
        ({"accord.yml": "contract_paths: [a, b]", "b/c/shared.yml": SHARED}, True),
        ({"dbt_project.yml": "name: x", "contracts/shared.yml": SHARED}, True),
        ({"dbt_project.yml": "name: x", "contracts/s.yml": SHARED, "a/s.yml": SHARED}, True),
        ({"a/shared.json": json.dumps(yaml.safe_load(SHARED)), "a/junk.yml": "[{"}, True),
    ],
)
def test_where_a_path_looks_for_definitions(tmp_path, files, is_found):
    for name, text in (files | {"a/orders.yml": ORDERS}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    if is_found:
        assert accord.load(tmp_path / "a/orders.yml").name == "orders"
    else:
        with pytest.raises(accord.ContractError, match="no definition `money`"):
            accord.load(tmp_path / "a/orders.yml")


def test_a_file_of_definitions_is_decoded_as_a_contract_is(shop):
    shop.write({"contracts/shared/all.yml": SHARED.encode("utf-16")}).accord("lint")
    shop.write({"contracts/shared/all.yml": f"# caf\xe9\n{SHARED}".encode("latin-1")})
    (error,) = shop.errors("lint", "contracts/orders.yml")
    assert error.startswith("contracts/shared/all.yml:1:6: This is not valid UTF-8")


def test_a_folder_called_contracts_needs_no_project(shop):
    shop.write({"dbt_project.yml": None}).accord("lint", "contracts/orders.yml")
    shop.write({"contracts/shared/all.yml": SHARED.replace("min: 0", "min: x")})
    assert "is used by contracts/orders.yml" in shop.errors("lint", "contracts/shared/all.yml")[0]


def test_two_projects_in_one_lint_keep_their_own_definitions(workspace):
    for name in ("a", "b"):
        own = {"accord.yml": "", "contracts/s.yml": SHARED, f"contracts/{name}.yml": ORDERS}
        workspace.write({f"{name}/{file}": text for file, text in own.items()})
    assert len(workspace.json("lint", "a/contracts", "b/contracts/b.yml")["contracts"]) == 2


def test_other_formats_keep_their_own_definitions(tmp_path):
    money = {"money": {"type": "string"}}
    holder = {"type": "object", "properties": {"v": {"$ref": "#/definitions/money"}}}
    dcs = """
        dataContractSpecification: 1.1.0
        id: d
        info: {title: d, version: 1.0.0}
        models: {d: {fields: {v: {$ref: '#/definitions/money'}}}}
        definitions: {money: {type: string}}
    """
    found = read_all(
        tmp_path,
        "schema: {v: {use: money}}\ndefinitions: {money: {type: integer}}",
        a_json=json.dumps(holder | {"definitions": money}),
        b_yml="schema_ref: parts.json#/definitions/holder",
        c_yml=json.dumps({"schema": holder | {"definitions": money}}),
        d_yml=textwrap.dedent(dcs),
        parts_json=json.dumps({"definitions": money | {"holder": holder}}),
    )
    kinds = {contract.name: contract.columns[0].type.kind for contract in found}
    assert kinds == dict.fromkeys("abcd", "string") | {"orders": "integer"}


def test_a_definitions_schema_ref_is_relative_to_its_own_file(workspace):
    schema = {"type": "object", "properties": {"id": {}}, "additionalProperties": False}
    workspace.write(
        {
            "contracts/shared/id.json": json.dumps(schema),
            "contracts/shared/s.yml": "definitions: {a: {schema_ref: id.json, enforcement: {stamp: false}}}",
            "contracts/a.yml": "use: a",
            "contracts/b.yml": "use: a",
        }
    )
    assert [c["name"] for c in workspace.json("lint", "contracts")["contracts"]] == ["a", "b"]


def test_the_editors_schema_knows_both_keys():
    validator = jsonschema.Draft202012Validator(editor_schema())
    nested = "schema: [{use: a}, {name: b, items: {use: [a]}}]\nsla: {use: a, freshness: {use: a}}"
    for text in (SHARED, ORDERS, "use: a", nested, "use: a\nquality: [{check: range, use: a}]"):
        validator.validate(yaml.safe_load(text))
    for text in ("owner: x", "definitions: {a: {mni: 0}}", "use: {a: 1}", "schema: [{min: 0}]"):
        assert not validator.is_valid(yaml.safe_load(text))


def test_a_list_of_tags_does_not_take_a_sensitive_one_away(workspace):
    contract = """
        definitions: {personal: {type: string, tags: [crm, pii]}}
        schema: [{name: email, use: personal, tags: [marketing]}]
    """
    workspace.write({"contracts/orders.yml": contract, "models/orders.sql": "select 1"})
    assert "tags: [marketing, pii]" in workspace.accord("export", "orders", "--to", "accord").stdout
