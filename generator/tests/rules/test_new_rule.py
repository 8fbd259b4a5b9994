"""A rule that is only a macro file and a module works in each command."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from accord.formats.registry import formats
from workspace import REPOSITORY

MODULE = """
import re
from dataclasses import dataclass

from accord.contract.patterns import parse_pattern
from accord.contract.types import Family
from accord.contract.values import TEXT
from accord.rules.base import RuleKind, required


@dataclass(frozen=True, kw_only=True)
class StartsWith(RuleKind):
    check = "starts_with"
    families = frozenset((Family.TEXT,))
    counts_rows = True

    prefix: str = required(TEXT, on_column="starts_with")

    def predicate(self, column, clock):
        return lambda text: not text.startswith(self.prefix)

    def keeping(self, column, random, clock):
        return f"{self.prefix}{random.randrange(1000)}"

    def breaking(self, column, good, clock):
        yield good.removeprefix(self.prefix)


# The rules below are only exported, so they need no macro.
@dataclass(frozen=True, kw_only=True)
class Trimmed(RuleKind):
    check = "trimmed"
    counts_rows = True


@dataclass(frozen=True, kw_only=True)
class EndsWith(RuleKind):
    check = "ends_with"
    counts_rows = True

    suffix: str = required(TEXT, on_column="ends_with")

    def keywords(self):
        return {"pattern": parse_pattern(f"{re.escape(self.suffix)}$")}
"""
CONTRACT = "name: items\nschema: [{name: sku, type: string, starts_with: SKU-}]"
EXPORTED = """
name: items
schema:
  - {name: sku, type: string, starts_with: SKU-}
  - {name: file, type: string, ends_with: csv}
quality:
  - {name: tidy, check: trimmed, field: sku}
"""
WITH_PATTERNS = ("great-expectations", "json-schema", "pydantic", "sql")


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """A copy of Accord with the module above, and the macro that the manual shows for it."""
    copy = tmp_path_factory.mktemp("accord")
    for part in ("macros", "generator/accord"):
        shutil.copytree(REPOSITORY / part, copy / part)
    manual = (REPOSITORY / "docs/contributing/adding-a-rule.md").read_text()
    (macro,) = re.findall(r"```sql\n({# macros/tests/starts_with.sql.*?)```", manual, re.DOTALL)
    (copy / "macros/tests/starts_with.sql").write_text(macro)
    (copy / "generator/accord/rules/starts_with.py").write_text(MODULE)
    return copy


@pytest.fixture
def accord(extended, workspace):
    workspace.write({"items.yml": CONTRACT})

    def run(*arguments, code=0):
        done = subprocess.run(
            [sys.executable, "-m", "accord", *arguments],
            cwd=workspace.root,
            env=os.environ | {"PYTHONPATH": str(extended / "generator")},
            capture_output=True,
            text=True,
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done

    return run


@pytest.mark.parametrize("to", [name for name, found in formats().items() if found.export])
def test_a_schema_format_holds_it_or_lists_it(accord, workspace, to):
    workspace.write({"items.yml": EXPORTED})
    options = ("--adapter", "duckdb") if to == "sql" else ()
    done = accord("export", "items.yml", "--to", to, *options)
    listed = set(re.findall(r": not held: (.*?): ", done.stderr))
    assert {"schema.sku.starts_with", "quality.tidy"} <= listed
    assert ("csv$" in done.stdout) == (to in WITH_PATTERNS)
    assert ("schema.file.ends_with" in listed) == (to not in WITH_PATTERNS)


@pytest.mark.parametrize("to", [name for name, found in formats().items() if found.write])
def test_a_standard_holds_it(accord, workspace, to):
    workspace.write({"items.yml": EXPORTED})
    workspace.write({"copy.yml": accord("export", "items.yml", "--to", to).stdout})
    done = accord("diff", "items.yml", "copy.yml", "--format", "json")
    assert json.loads(done.stdout) == {"passed": True, "contracts": [], "warnings": []}


@pytest.mark.parametrize("broken", [None, "sku.starts_with"])
def test_a_sample_keeps_or_breaks_it_and_validate_agrees(accord, broken):
    accord("sample", "items.yml", "-o", "rows.csv", *(("--breaking", broken) if broken else ()))
    done = accord("validate", "items.yml", "rows.csv", "--format", "json", code=1 if broken else 0)
    statuses = {rule["id"]: rule["status"] for rule in json.loads(done.stdout)["rules"]}
    assert statuses.pop("sku.starts_with") == ("fail" if broken else "pass")
    assert set(statuses.values()) == {"pass"}


@pytest.mark.parametrize(
    ("keys", "finding"), [(", starts_with: ID-", "rule-changed"), ("", "rule-removed")]
)
def test_the_gate_sees_a_change_to_it(accord, workspace, keys, finding):
    workspace.write({"new.yml": CONTRACT.replace(", starts_with: SKU-", keys)})
    done = accord("diff", "items.yml", "new.yml", "--format", "json")
    (change,) = json.loads(done.stdout)["contracts"]
    assert [(found["id"], found["field"]) for found in change["findings"]] == [(finding, "sku")]


def test_the_manuals_files_and_cases_pass_the_checks_that_it_names(tmp_path):
    for part in ("macros", "generator"):
        shutil.copytree(REPOSITORY / part, tmp_path / part)
    shutil.copy(REPOSITORY / "pyproject.toml", tmp_path)
    manual = (REPOSITORY / "docs/contributing/adding-a-rule.md").read_text()
    for block, path in re.findall(r"```\w+\n({?# ((?:macros|generator)/\S+).*?)```", manual, re.S):
        (tmp_path / path).write_text(block)
    (cases,) = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    with (tmp_path / "generator/accord/selfcheck/cases/texts.yml").open("a") as file:
        file.write(cases)

    files = ["generator/tests/test_layout.py", "generator/tests/validation/test_rule_suite.py"]
    chosen = "arguments or (texts and (arrow or single_records))"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *files, "-k", chosen, f"--basetemp={tmp_path / 'runs'}"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "generator"), "PYTEST_ADDOPTS": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
