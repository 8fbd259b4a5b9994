"""The example on each dbt that Accord supports, with every warning an error."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from harness.engines.base import installed
from workspace import REPOSITORY

PARTS = ("dbt_project.yml", "profiles.yml", "macros", "models", "contracts")
OTHERS = sorted(
    path.stem.removeprefix("dbt-") for path in Path(__file__).parent.glob("requirements/dbt-*")
)


@pytest.mark.parametrize("dbt_version", ["1.11", *OTHERS])
@pytest.mark.exhaustive("1.10", "1.11")
def test_the_example_builds_without_a_warning(dbt_version, tmp_path):
    programs = (
        installed(f"dbt-{dbt_version}") / "bin"
        if dbt_version in OTHERS
        else Path(sys.executable).parent
    )
    for part in PARTS:
        (shutil.copytree if (REPOSITORY / part).is_dir() else shutil.copy)(
            REPOSITORY / part, tmp_path / part
        )
    (tmp_path / "target").mkdir()

    def run(program, *arguments, code=0):
        done = subprocess.run(
            [programs / program, *arguments], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    def build(*arguments, code=0):
        output = run("dbt", "--no-use-colors", "--warn-error", "build", *arguments, code=code)
        assert f"dbt={dbt_version}." in output
        assert "deprecat" not in output.lower().replace("version of dbt is deprecated", "")
        return output

    with (tmp_path / "contracts/orders.yml").open("a") as contract:
        contract.write("enforcement: {on_breach: block, scan: combined}\n")
    with (tmp_path / "contracts/customers.yml").open("a") as contract:
        contract.write("enforcement: {on_breach: quarantine}\n")
    run("accord", "generate")
    assert yaml.safe_load((tmp_path / "accord.yml").read_text())["test_syntax"] == (
        "flat" if dbt_version == "1.8" else "arguments"
    )
    build()
    assert "the row count went from 20 to 11" in build("--vars", "{load: bad}", code=1)
    assert "raw_orders" in run("accord", "status", code=1)
