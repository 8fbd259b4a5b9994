import json
from importlib.resources import files

import jsonschema
import pytest
import yaml
from hypothesis import given, settings

from random_contracts import contracts
from workspace import REPOSITORY, Workspace

_SCHEMA = json.loads((files("open_data_contract_standard") / "schema.json").read_text())
ODCS = jsonschema.validators.validator_for(_SCHEMA)(_SCHEMA)
EXAMPLES = sorted((REPOSITORY.parent / "shared/odcs-examples").glob("*.yaml"))


@settings(max_examples=80)
@given(contracts())
def test_an_export_is_valid_and_generates_the_same_yaml(tmp_path_factory, contract):
    workspace = Workspace(tmp_path_factory.mktemp("export"))
    workspace.write(
        {"models/orders.sql": "{{ config(materialized='table') }}", "models/parent.sql": ""}
    )
    workspace.write({"contracts/c.yml": yaml.safe_dump(contract).encode()}).accord("generate")
    exports = {
        to: workspace.accord("export", "orders", "--to", to).stdout for to in ("odcs", "accord")
    }
    ODCS.validate(yaml.safe_load(exports["odcs"]))
    for text in exports.values():
        workspace.write({"contracts/c.yml": text.encode()}).accord("generate", "--check")


def test_what_the_standard_can_say_is_said_its_way(workspace):
    document = workspace.json("export", REPOSITORY / "contracts/raw_orders.yml", "--to", "odcs")
    key, _, status, amount, _ = document["schema"][0]["properties"]
    assert key == {
        "name": "id",
        "logicalType": "integer",
        "physicalType": "bigint",
        "primaryKey": True,
    }
    assert status["quality"][0]["metric"] == "invalidValues"
    assert amount["logicalTypeOptions"] == {"minimum": 0}
    assert document["schema"][0]["quality"][0]["engine"] == "accord"


@pytest.mark.skipif(not EXAMPLES, reason="The standard's examples are not beside the repository.")
@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_the_standards_examples_export_as_valid_odcs(workspace, path):
    exported = workspace.accord("export", path, "--to", "odcs").stdout
    for document in yaml.safe_load_all(exported):
        ODCS.validate(document)
    workspace.write({"again.yml": exported.encode()}).accord("lint", "again.yml")
