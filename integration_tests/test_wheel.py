"""Accord as users install it, outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness.engines.dbt_v2 import DbtV2
from workspace import REPOSITORY, Workspace

README = (REPOSITORY / "README.md").read_text()
UV = Path(sys.executable).with_name("uv")


@pytest.mark.long
@pytest.mark.engines("duckdb")
def test_the_readmes_example_runs_from_a_wheel(tmp_path, engine, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)

    def run(*command, code=0):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == code, done.stderr
        return done.stdout + done.stderr

    def install(extra):
        pins = REPOSITORY / "constraints.txt"
        run(UV, "pip", "install", "--python", python, "--constraint", pins, f"{wheel}{extra}")

    example = re.search(r"```python\n(.*?)```", README, re.DOTALL)[1]
    Workspace(tmp_path).write(
        {
            "dbt_project.yml": None,
            "contracts/orders.yml": re.search(r"# contracts/orders.yml(.*?)```", README, re.S)[1],
            "orders.csv": "order_id,customer_id,status,amount\n1,1,lost,5\n",
            "example.py": example,
        }
    )
    # It is built from the source archive, so that this must hold the macros too.
    run(UV, "build", "--python", sys.executable, "--out-dir", "dist", REPOSITORY)
    (wheel,) = tmp_path.glob("dist/*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    python = tmp_path / "venv/bin/python"
    validate = (python.with_name("accord"), "validate", "contracts/orders.yml", "orders.csv")

    install("")
    assert 'Run: pip install "dbt-accord[validate]' in run(python, "example.py", code=1)
    said = run(*validate, code=2)
    assert 'Run: pip install "dbt-accord[validate]' in said and "Traceback" not in said

    install("[validate]")
    assert run(python, "example.py").splitlines() == re.findall("^# (.*)", example, re.MULTILINE)
    assert "fail status.enum" in run(*validate, code=1)
    assert "No module named 'dbt'" in run(python, "-c", "import dbt", code=1)
    assert list(tmp_path.glob("venv/lib/*/site-packages/accord/py.typed"))


@pytest.mark.parametrize("dbt_version", ["1.8", "1.11", "v2"])
@pytest.mark.exhaustive("1.8", "1.11")
def test_the_main_job_runs_from_a_wheel_and_from_git(dbt_version, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    shop, programs = tmp_path / "shop", tmp_path / "venv/bin"
    environment = os.environ | (DbtV2().environment() if dbt_version == "v2" else {})

    def run(*command, code=0):
        done = subprocess.run(command, cwd=shop, env=environment, capture_output=True, text=True)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    for part in ("models", "contracts"):
        shutil.copytree(REPOSITORY / part, shop / part)
    commit = run("git", "-C", REPOSITORY, "rev-parse", "HEAD").strip()
    packages = f"packages: [{{git: '{REPOSITORY.as_uri()}', revision: {commit}}}]"
    Workspace(shop, {"type": "duckdb", "path": "shop.duckdb"}).write({"packages.yml": packages})
    run(UV, "build", "--wheel", "--python", sys.executable, "-o", tmp_path / "dist", REPOSITORY)
    run(sys.executable, "-m", "venv", "--without-pip", programs.parent)
    pins = {"1.8": "requirements/dbt-1.8.txt", "v2": "requirements/v2.txt"}.get(dbt_version)
    dbt = ["-r", Path(__file__).parent / pins] if pins else ["dbt-duckdb", "-c", REPOSITORY / "constraints.txt"]  # fmt: skip

    for origin in (
        next(tmp_path.glob("dist/*.whl")).as_uri(),
        f"git+{REPOSITORY.as_uri()}@{commit}",
    ):
        run(UV, "pip", "install", "--python", programs / "python", *dbt, f"dbt-accord @ {origin}")
        assert origin.partition("@")[0].removeprefix("git+") in run(UV, "pip", "freeze", "--python", programs / "python")  # fmt: skip
        if not (shop / "dbt_packages").exists():
            run(programs / "dbt", "deps")
        run(programs / "accord", "generate")
        run(programs / "dbt", "build")
    bad = run(programs / "dbt", "build", "--vars", "{load: bad}", code=1)
    assert "the row count went from 20 to 11" in bad
    assert "broken  raw_orders" in run(programs / "accord", "status", code=1)
