"""A JSON Schema that is only a `$ref` to a file beside it."""

import json

import pytest

import accord

ORDER = {"type": "object", "properties": {"n": {"$ref": "#/$defs/small"}}}
BESIDE = {
    "$id": "https://example.com/schemas/order",
    **ORDER,
    "$defs": {
        "small": {"type": "integer", "maximum": 3},
        "new": {"$anchor": "new", **ORDER},
        "old": {"$id": "#old", **ORDER},
        "many": {"type": "array", "items": ORDER},
        "either": {"oneOf": [ORDER, {"type": "string"}]},
    },
}


def loaded(workspace, reference):
    files = dict.fromkeys(("order.json", "my order.json"), json.dumps(BESIDE))
    workspace.write({**files, "a.json": json.dumps({"$ref": reference})})
    return accord.load(workspace.root / "a.json")


@pytest.mark.parametrize(
    "reference",
    """order.json ./order.json# file:order.json my%20order.json order.json#/$defs/new order.json#new
    order.json#old https://example.com/schemas/order https://example.com/schemas/order#new""".split(),
)
def test_the_file_is_read(workspace, reference):
    assert [found.rule for found in loaded(workspace, reference).violations({"n": 4})] == [
        "n.range"
    ]


@pytest.mark.parametrize(
    ("reference", "said"),
    [
        ("https://example.com/v2/order", "never reads from the network. If `order.json` is"),
        ("https://example.com/other.json", "never reads from the network. Save the file"),
        ("order.json#none", "There is no `none`"),
        ("order.json#/$defs/many", r"order\.json:1:\d+: The JSON Schema is of an array"),
        ("order.json#/$defs/either", r"order\.json:1:\d+: The JSON Schema is of a choice"),
    ],
)
def test_what_cannot_be_read_is_named(workspace, reference, said):
    with pytest.raises(accord.ContractError, match=said):
        loaded(workspace, reference)
