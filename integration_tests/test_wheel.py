"""The README's validation example, from a wheel, outside the checkout and without dbt."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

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
