"""The manual's jobs, and each command that starts dbt, on a stand-in for the dbt platform."""

import re
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from accord.dbt.project import process
from accord.dbt.project.project import DbtProject
from accord.selfcheck.suite import cases
from harness.dbt_platform import VERSION, running_platform
from repositories import git
from servers import web_server
from workspace import REPOSITORY

pytestmark = [pytest.mark.engines("duckdb"), pytest.mark.dbt_executable]
PAGE = (REPOSITORY / "docs/guides/dbt-platform.md").read_text()
JOBS = {
    name: (target, command)
    for name, target, command in re.findall(r"^\| (\w+).* \| `(\w+)` \| `dbt (.*)` \|$", PAGE, re.M)
}
ORDERS = """
    {{ config(materialized='table') }}
    select n as id, 'a@example.com' as email, c.id as customer_id
    from {{ numbers(ROWS) }}, {{ ref('customers') }} c
"""
CONTRACT = """
    owner: sales
    schema:
      - {name: id, type: integer, max: 10}
      - {name: email, type: string, classification: pii}
      - {name: customer_id, type: integer, references: customers.id}
    quality: [{check: row_count_delta, max_decrease: 10%}]
"""


@pytest.fixture
def platform(project, tmp_path_factory, monkeypatch):
    package, home = tmp_path_factory.mktemp("accord"), tmp_path_factory.mktemp("platform")
    shutil.copytree(REPOSITORY / "macros", package / "macros")
    shutil.copy(REPOSITORY / "dbt_project.yml", package)
    for step in ("init -b main", "add .", "commit -m start"):
        git(package, *step.split())
    (project.root / "dbt_packages/accord").unlink()
    project.configure(**{"dbt-cloud": {"project-id": "1"}})
    project.write(
        {
            "profiles.yml": None,
            "accord.yml": "adapter: duckdb",
            "packages.yml": f"packages: [{{git: '{package.as_uri()}', revision: main}}]",
        }
    )
    project.output["path"] = str(home / "warehouse.duckdb")
    with running_platform(home, project.engine, project.output) as running:
        monkeypatch.setattr(process, "executable", lambda: str(running.cli))
        yield running


def load(project, rows):
    project.write({"models/orders.sql": ORDERS.replace("ROWS", str(rows))})


def cli(project, platform, *arguments):
    done = subprocess.run([platform.cli, *arguments], cwd=project.root, capture_output=True)
    return done.returncode


@pytest.fixture
def shop(project, platform):
    load(project, 10)
    project.write({"models/customers.sql": "select 1 as id", "contracts/orders.yml": CONTRACT})
    project.accord("generate", "--strict")
    assert cli(project, platform, "deps") == 0
    return project


@pytest.mark.exhaustive
def test_the_manuals_jobs_and_a_watch_through_the_cli(shop, platform, monkeypatch):
    def job(name, *added, schema="analytics"):
        target, command = JOBS[name]
        arguments = shlex.split(command.replace("BASELINE_SCHEMA", "analytics"))
        return platform.run(shop.root, [*arguments, *added], target, schema)

    assert len(JOBS) == 4 and job("Production")[0] == 0
    state = shutil.copytree(platform.remote(shop.root) / "target", platform.home / "state")
    platform.production_state = state
    load(shop, 5)
    code, output = job("CI", "--defer", "--state", str(state), schema="dbt_cloud_pr_1_1")
    assert code == 1 and "went from 10 to 5" in output and "ERROR=1 " in output
    assert shop.json("status", code=1)["contracts"][0]["status"] == "unknown"

    platform.credentials = {"target": "prod", "schema": "analytics"}
    assert shop.json("status")["contracts"][0]["status"] == "valid"
    assert job("Production")[0] == 1
    with web_server() as web:
        monkeypatch.setenv("ACCORD_WEBHOOK_URL", web.url)
        shop.accord("notify")
        assert "went from 10 to 5" in str(web.accepted)
    assert [job(name)[0] for name in ("Accepting", "Production")] == [0, 0]
    code, output = job("Pruning")
    assert code == 0 and '"deleted": 0' in output


@pytest.mark.exhaustive
def test_daily_commands_work_through_the_cli(shop, platform):
    load(shop, 11)
    assert cli(shop, platform, "build") == 1
    (broken,) = shop.json("rows", "orders")["rules"]
    assert broken["rows"] == [{"id": 11, "email": "(masked)", "customer_id": 1}]
    assert "platform's logs" in shop.errors("rows", "orders", "--reveal")[0]
    assert "select" in shop.accord("rows", "orders", "--reveal", "--sql").stdout
    assert not any("a@example.com" in log.read_text() for log in platform.home.glob("*.out"))
    (accepted,) = shop.json("accept", "orders")["accepted"]
    assert accepted.endswith("accepted 11 rows as the baseline.")
    assert [r["name"] for r in shop.json("coverage")["relations"]] == ["customers"]
    shop.accord("import", "--select", "customers")
    assert shop.yaml("contracts/customers.yml")["schema"] == [{"name": "id", "type": "integer"}]
    shop.write({"models/customers.sql": "select 1 as id, 2 as rank"})
    shop.accord("import", "--update", "--select", "customers")
    assert "name: rank" in shop.text("contracts/customers.yml")

    dbt = process.Dbt(DbtProject(shop.root))
    with ThreadPoolExecutor(2) as threads:
        both = threads.map(lambda _: list(dbt.answers("accord.prune", {"keep": "9d"})), range(2))
        assert list(both) == [[{"deleted": 0}]] * 2
    assert "no contract or dbt resource" in shop.errors("accept", "nothing")[0].lower()
    platform.prints = False
    assert "printed no answer" in shop.errors("rows", "orders")[0]


@pytest.mark.exhaustive
def test_selfcheck_works_through_the_cli(project, platform, monkeypatch):
    smallest = min(cases(), key=lambda case: (case.name == "pairs", len(case.contract)))
    monkeypatch.setattr("accord.selfcheck.trial.cases", lambda: [smallest])
    trial = project.json("selfcheck")
    assert trial["passed"] and len(trial["findings"]) > 3 and trial["target"] == "default"
    schemas = project.query("select schema_name from information_schema.schemata")
    assert (trial["schema"],) not in schemas


def test_neither_the_stand_in_nor_accord_takes_a_target(project, platform):
    assert cli(project, platform, "parse", "--target", "prod") == 2
    assert "can't take --target" in project.errors("coverage", "--target", "prod")[0]


@pytest.mark.parametrize(("said", "is_it"), [(VERSION, True), ("dbt 2.0.1", False)])
def test_a_binary_is_recognised_by_its_version(project, tmp_path_factory, monkeypatch, said, is_it):
    program = tmp_path_factory.mktemp("bin") / "dbt"
    program.write_text(f"#!/bin/sh\necho '{said}'\nexit\n" + "#" * 2_000_000)
    program.chmod(0o755)
    monkeypatch.setattr(process, "executable", lambda: str(program))
    assert (process.is_platform(DbtProject(project.root)), process.is_v2()) == (is_it, not is_it)
