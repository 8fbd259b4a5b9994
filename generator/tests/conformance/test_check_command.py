import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import yaml

from workspace import REPOSITORY

CONTRACT = """
version: 1.0.0
schema:
  - {name: id, type: string, primary_key: true}
  - {name: status, type: string, enum: [placed], pattern: '^[a-z]+$'}
  - {name: amount, type: double, min: 0}
"""
MODELS = """
from dataclasses import dataclass
from typing import Literal

from .base import Base

print("Connecting...")


@dataclass
class Order(Base):
    status: Literal["placed", "lost"]
"""
BASE = "import dataclasses\n@dataclasses.dataclass\nclass Base:\n    id: str\n    amount: float\n"
LOST = "status could be 'lost', but must be one of placed."
NEGATIVE = "amount could be -1, but must be at least 0."


@pytest.fixture
def service(workspace):
    (workspace.root / "dbt_project.yml").unlink()
    files = {"shop/models.py": MODELS, "shop/base.py": BASE}
    return workspace.write({"contracts/orders.yml": CONTRACT, **files})


@pytest.mark.parametrize("schema", ["shop.models:Order", "shop/models.py:Order"])
@pytest.mark.parametrize("layout", [{}, {"shop/__init__.py": ""}])
def test_text_names_the_place_of_each_field(service, schema, layout):
    before = service.write(layout).snapshot()
    assert service.accord("check", "orders", schema, code=1).stdout.splitlines() == [
        f"shop/models.py:11:5: error: {LOST} [status.enum]",
        f"shop/base.py:5:5: unproven: {NEGATIVE} [amount.range]",
        f"{schema} breaks the contract orders 1.0.0 in 1 way.",
        "Only rows can show id.unique. Check them with `accord validate`.",
    ]
    assert service.snapshot() == before


@pytest.mark.parametrize("schema", ["shop.models:Order", "src/shop/models.py:Order"])
def test_a_package_under_src(service, schema):
    (service.root / "src").mkdir()
    (service.root / "shop").rename(service.root / "src/shop")
    assert LOST in service.accord("check", "orders", schema, code=1).stdout


def test_json_junit_and_github(service):
    arguments = ("check", "orders", "shop.models:Order")
    found = {"column": "status", "rule": "status.enum", "message": LOST}
    result = service.json(*arguments, code=1)
    assert result["findings"] == [found | {"file": "shop/models.py", "line": 11}]
    assert (result["passed"], result["unproven"][0]["column"]) == (False, "amount")
    report = service.accord(*arguments, "--format", "junit", code=1).stdout
    suite = ElementTree.fromstring(report).find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["8", "1", "1"]
    assert service.accord(*arguments, "--format", "github", code=1).stdout.splitlines()[:2] == [
        f"::error file=shop/models.py,line=11,col=5,title=status.enum::{LOST}",
        f"::warning file=shop/base.py,line=5,col=5,title=amount.range::{NEGATIVE}",
    ]


def test_what_is_unproven_fails_only_with_strict(service):
    service.write({"shop/models.py": MODELS.replace(', "lost"', "")})
    assert service.json("check", "orders", "shop.models:Order")["passed"]
    assert not service.json("check", "orders", "shop.models:Order", "--strict", code=1)["passed"]


@pytest.mark.parametrize(
    ("source", "schema", "said"),
    [
        ("import sys\nsys.exit(0)", "m.py:Order", "m.py:2:1: `m.py:Order` can't be read: SystemExit: 0."),
        ("x = (", "m:Order", "m.py:1:1: `m:Order` can't be read: SyntaxError"),
        ("import kafka_client", "m:Order", "No module named 'kafka_client'. Run Accord in the service's"),
        ("", "other:Order", "No module named 'other'"),
        ("", "other.py:Order", "`other.py` does not exist."),
        ("", "m", "`m` is not a file. Give a schema's file, or a class as module:Class"),
        ("class Orders: ...", "m:Order", "`m` has no class `Order`. Did you mean `Orders`?"),
        ("class Order: ...", "m:Order", "m.py:1:1: `Order` is not a pydantic model, a dataclass"),
        ("Order = 5", "m:Order", "`Order` is not a pydantic model"),
        ("Order = dict", "m:Order", "Accord can't tell which fields `Order` has."),
        ("class Order(Base): ...", "m.py", "Name the class, as in m.py:Order"),
        ("from pydantic import BaseModel\nclass Order(BaseModel):\n  id: 'Key'", "m:Order", "'Key' is not defined"),
        ("from typing import TypedDict\nclass Order(TypedDict):\n  id: 'Key'", "m:Order", "m.py:3:3: Accord can't tell how `Key`"),
        ("from typing import TypedDict\nclass Order(TypedDict):\n  id: complex", "m:Order", "m.py:3:3: Accord can't tell how `complex`, the type of id, is sent."),
    ],
)  # fmt: skip
def test_a_class_that_can_not_be_read_exits_2_with_the_cause(service, source, schema, said):
    (error,) = service.write({"m.py": source}).errors("check", "orders", schema)
    assert said in error


def test_a_file_may_have_the_name_of_one_of_pythons_modules(service):
    service.write({"json.py": BASE})
    assert (
        "status is never sent" in service.accord("check", "orders", "json.py:Base", code=1).stdout
    )


def test_it_needs_no_library_beyond_the_bare_install(service):
    program = """
import sys
sys.modules.update(dict.fromkeys(["dbt", "duckdb", "re2", "rstr", "pydantic", "sqlalchemy"]))
from accord.cli import main
main()
"""
    command = [sys.executable, "-c", program, "check", "orders", "shop.models:Order"]
    done = subprocess.run(command, cwd=service.root, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "Connecting...\n") and LOST in done.stdout


def test_the_hook_runs_the_command_with_its_arguments(service):
    hooks = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    (hook,) = (hook for hook in hooks if hook["id"] == "accord-check")
    assert hook["always_run"] and not hook["pass_filenames"]
    _, *arguments = hook["entry"].split()
    assert LOST in service.accord(*arguments, "orders", "shop.models:Order", code=1).stdout


def test_the_manuals_example_goes_red_and_then_green(workspace):
    page = (REPOSITORY / "docs/guides/producers.md").read_text()
    files = {name: block for block, name in re.findall(r"```\w+\n(# (\S+)\n.*?)```", page, re.S)}
    command, output = re.search(r"```console\n\$ accord (.*?)\n(.*?)```", page, re.S).groups()
    assert workspace.write(files).accord(*command.split(), code=1).output == output
    mended = files["shop/models.py"].replace(', "lost"', "").replace("float", "float = Field(ge=0)")
    workspace.write({"mended.py": mended})
    workspace.accord("check", "contracts/orders.yml", "mended.py:Order", "--strict")
