"""The manual's commands, SQL and dbt YAML, run in a project that starts as the README's does."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from unittest import mock

import pytest

from registry_servers import TOKEN, Confluent, serving
from servers import web_server
from workspace import REPOSITORY

pytestmark = pytest.mark.engines("duckdb")
PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/**/*.md"))]
MANUAL = "".join(page.read_text() for page in PAGES if page.stem != "tutorial")
MODELS = {
    "models/customers.sql": "select 1 as customer_id",
    "models/orders.sql": """select n as order_id, 1 as customer_id, 'placed' as status,
        cast({{ var('amount', 5) }} as decimal(10,2)) as amount from {{ numbers(3) }}""",
}


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def file_shown(name):
    block = next(block for block in blocks("yaml") if block.startswith(f"# {name}\n"))
    return {name: block}


def commands():
    """Those in blocks, then those in the text that have a flag and no placeholder."""
    in_blocks = re.findall(r"^(?: +- )?((?:accord|dbt) .*)", "".join(blocks("(?:sh|yaml)")), re.M)
    in_text = re.findall(r"`((?:accord|dbt) [^`]*--[^`]*)`", MANUAL)
    lines = (re.split(r" +(?:>>|\||#) ", line)[0] for line in in_blocks + in_text)
    lines = (re.sub(r"\$CI_\w+", "origin/main", line) for line in lines)
    return list(dict.fromkeys(line for line in lines if not re.search(r"[A-Z]{3}|\[", line)))


def commit(folder):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in ("init -b main", "add .", "commit -m start", "branch origin/main"):
        subprocess.run(["git", *identity, *step.split()], cwd=folder, check=True)
    return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=folder, text=True).strip()


def run_check(project, arguments):
    """The producer's schema is an export of the contract."""
    exported = {to: project.accord("export", "orders", "--to", to).stdout for to in ("avro", "protobuf", "pydantic")}  # fmt: skip
    project.write(
        {
            "schemas/order.avsc": exported["avro"],
            "schemas/shop.proto": exported["protobuf"].replace("message Orders", "message OrderPlaced"),
            "shop/models.py": exported["pydantic"].replace("class Orders", "class Order"),
        }
    )  # fmt: skip
    project.accord(*arguments)


@pytest.mark.long
def test_every_command_works_as_shown(project, tmp_path_factory):
    package = tmp_path_factory.mktemp("package")
    shutil.copytree(REPOSITORY / "macros", package / "macros")
    shutil.copy(REPOSITORY / "dbt_project.yml", package)
    pinned = commit(package)
    (project.root / "dbt_packages/accord").unlink()
    packages = file_shown("packages.yml")["packages.yml"].replace("ACCORD_URL", str(package))
    packages = packages.replace("COMMIT", pinned)
    project.write(MODELS | file_shown("contracts/orders.yml") | {"packages.yml": packages})
    commit(project.write({"accord.yml": "scan: combined"}).root)

    def run(line):
        command, _, output = line.partition(" > ")
        program, *arguments = shlex.split(command, comments=True)
        if "--state production" in line:
            shutil.copytree(project.root / "target", project.root / "production")
            project.query("create schema analytics; create table analytics.accord_history as from accord_history")  # fmt: skip
            project.write({"models/orders.sql": MODELS["models/orders.sql"].replace("(3)", "(2)")})
            assert "went from 3 to 2" in project.dbt(*arguments, code=1).output
        elif program == "dbt":
            assert project.dbt(*arguments).warnings == [], line
        elif arguments == ["notify"]:
            assert project.json("notify")["messages"] == []
        elif arguments[0] == "notify":
            with web_server() as web, mock.patch.dict(os.environ, ACCORD_WEBHOOK_URL=web.url):
                project.accord(*arguments)
                assert web.accepted
        elif arguments[0] == "registry":
            with (
                serving(Confluent()) as server,
                mock.patch.dict(os.environ, ACCORD_REGISTRY_TOKEN=TOKEN),
            ):
                server.add("payments-value", project.text("orders.avsc"))
                project.accord(*arguments, "--kind", "confluent", "--url", server.url)
            (project.root / "contracts/payments.yml").unlink(missing_ok=True)
        elif arguments[0] == "check":
            run_check(project, arguments)
        elif arguments[0] != "selfcheck":  # It has a test of its own, which takes a minute.
            printed = project.accord(*arguments).stdout
            project.write({output: printed} if output else {})

    found = sorted(commands(), key=lambda line: "--state" in line)
    assert found[:3] == ["dbt deps", "accord generate", "dbt build"] and len(found) > 12
    for line in found:
        run(line)
    (query,) = (block for block in blocks("sql") if block.startswith("select"))
    assert project.query(query) == [("orders", "accord_orders__row_count_delta", 1)]


@pytest.mark.long
def test_the_readmes_contract_fails_as_shown(project):
    project.write(MODELS | file_shown("contracts/orders.yml")).accord("generate")
    assert " ".join(blocks("text")[0].split()) in project.dbt("build", code=1, amount=-1).output


def test_the_tests_written_by_hand_catch_a_breach(project):
    project.write(MODELS | file_shown("models/schema.yml"))
    build = project.dbt("build", code=1, amount=-1)
    assert (list(build.problems.values()), build.warnings) == (["fail 3"], [])


def test_each_two_files_shown_add_a_rule(project, tmp_path_factory):
    copy = tmp_path_factory.mktemp("accord")
    for part in ("macros", "generator/accord"):
        shutil.copytree(REPOSITORY / part, copy / part)
    shutil.copy(REPOSITORY / "dbt_project.yml", copy)
    for block in blocks("(?:sql|python)"):
        if path := re.match(r"{?# ((?:macros|generator)/\S+)", block):
            (copy / path[1]).write_text(block)
    (project.root / "dbt_packages/accord").unlink()
    (project.root / "dbt_packages/accord").symlink_to(copy)

    modes = ("scan: separate", "scan: combined", "on_breach: block", "on_breach: quarantine")
    distinct = "{check: distinct_count, field: sku, min: 2, where: sku = 'SKU-1'}"
    for number, mode in enumerate(modes):
        project.write(
            {
                f"models/m{number}.sql": "select unnest(['SKU-1', 'sku-2', '', null]) as sku",
                f"contracts/m{number}.yml": f"schema: [{{name: sku, type: string, starts_with: SKU-}}]\nquality: [{distinct}]\nenforcement: {{{mode}}}",
            }
        )
    environment = os.environ | {"PYTHONPATH": str(copy / "generator")}
    generate = [sys.executable, "-m", "accord", "generate", "--strict"]
    subprocess.run(generate, cwd=project.root, env=environment, check=True)
    project.dbt("run", code=1)
    project.dbt("test", "--exclude", "m2", code=1)
    measured = "select status, measured from accord_history where check_name = 'distinct_count'"
    assert project.query(measured) == [("fail", 1)] * 4
    recorded = "select status, failures from accord_history where check_name = 'starts_with'"
    assert project.query(f"{recorded} order by contract") == [("fail", 2)] * 3 + [("warn", 2)]
    assert project.query("select count(*) from m3_rejected") == [(2,)]
