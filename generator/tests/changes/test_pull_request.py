"""The gate in a real git repository, whose dbt project is a subfolder."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from workspace import REPOSITORY, Workspace

HEAD = """name: orders
version: {}
owner: sales
consumers: [support, {{team: finance, columns: [amount]}}]
changes: {{breaking_change_notice: 14 days, deprecation_notice: 14 days}}
schema:
  - {{name: id, type: integer}}
"""
AMOUNT, TOTAL = (f"  - {{name: {name}, type: integer}}\n" for name in ("amount", "total"))


def node(kind, name, *parents, **more):
    unique_id = f"{kind}.shop.{name}"
    return {
        unique_id: {
            "unique_id": unique_id,
            "name": name,
            "resource_type": kind,
            "depends_on": {"nodes": parents},
            **more,
        }
    }


MANIFEST = {
    "nodes": node("model", "orders") | node("model", "revenue", "model.shop.orders"),
    "sources": {},
    "exposures": node(
        "exposure", "board_dashboard", "model.shop.revenue", owner={"name": "cfo_office"}
    ),
}


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def commit(project):
    git(project.root.parent, "add", "-A")
    git(project.root.parent, "commit", "-m", "Change")


@pytest.fixture
def project(tmp_path):
    project = Workspace(tmp_path / "repo/dbt")
    git(project.root.parent, "init", "-b", "main")
    project.write({"models/orders.sql": "", "target/manifest.json": json.dumps(MANIFEST)})
    project.write({"contracts/orders.yml": HEAD.format("1.0.0") + AMOUNT}).accord("generate")
    commit(project)
    return project


def gate(project, *flags, today="2030-01-01", code):
    return project.accord("diff", "--base", "main", "--today", today, *flags, code=code).output


def test_a_rename_from_first_try_to_last_step(project):
    bare = gate(project.write({"contracts/orders.yml": HEAD.format("1.1.0") + TOTAL}), code=1)
    assert "contracts/orders.yml:8:5: breaking [column-renamed] column: amount -> total" in bare
    assert [line.strip() for line in bare.splitlines() if "affects" in line] == [
        "affects consumer finance (reads amount)",
        "affects consumer support",
        "affects exposure board_dashboard (cfo_office)",
        "affects model revenue",
    ]
    going = AMOUNT.replace("}", ", deprecated: {sunset: 2030-02-01, replaced_by: total}}")
    gate(project.write({"contracts/orders.yml": HEAD.format("1.1.0") + going + TOTAL}), code=0)
    commit(project)
    project.write(
        {"contracts/orders.yml": None, "contracts/new/o.yml": HEAD.format("2.0.0") + TOTAL}
    )
    assert "contracts/orders.yml:8:5: blocker [notice-not-given]" in gate(
        project, today="2030-01-31", code=1
    )
    assert "The gate passes." in gate(project, today="2030-02-02", code=0)


def test_later_work_on_the_base_branch_is_not_blamed_on_this_one(project):
    git(project.root, "branch", "work")
    commit(project.write({"contracts/orders.yml": HEAD.format("1.1.0") + AMOUNT + TOTAL}))
    git(project.root, "checkout", "work")
    assert gate(project, code=0) == "No contract has changed.\n"


def test_the_base_is_read_through_a_link_to_a_folder(project):
    (project.root.parent / "team").mkdir()
    (project.root / "contracts/orders.yml").rename(project.root.parent / "team/orders.yml")
    (project.root / "contracts/team").symlink_to("../../team")
    commit(project)
    assert "[column-removed]" in gate(
        project.write({"contracts/team/orders.yml": HEAD.format("1.1.0")}), code=1
    )


def test_a_broken_base_does_not_block_its_repair(project):
    commit(project.write({"contracts/orders.yml": "schema: ["}))
    output = gate(project.write({"contracts/orders.yml": HEAD.format("1.0.0")}), code=0)
    assert "contracts/orders.yml:2:1: warning: In the old version" in output


def test_git_trouble_comes_with_the_command_that_mends_it(project, tmp_path):
    assert "git fetch origin trunk:" in project.accord("diff", "--base", "trunk", code=2).output
    git(project.root, "checkout", "-b", "work")
    commit(project.write({"a": "a"}))
    git(
        tmp_path,
        "clone",
        "--depth",
        "1",
        "--no-single-branch",
        f"file://{project.root.parent}",
        "clone",
    )
    clone = Workspace(tmp_path / "clone/dbt")
    assert "git fetch --unshallow" in clone.accord("diff", "--base", "origin/main", code=2).output


def test_contract_text_is_escaped_in_each_format(project):
    hostile = 'description: "<img> | [a](b) @all 100%\\n::error::\\e"\n'
    project.write({"contracts/orders.yml": hostile + HEAD.format("1.0.0")})
    outputs = {
        name: gate(project, "--format", name, code=1)
        for name in ("text", "markdown", "github", "junit")
    }
    assert not any("\x1b" in output or "\n::error::" in output for output in outputs.values())
    assert not any(markup in outputs["markdown"] for markup in ("<img>", "[a]", "@all"))
    assert {
        line.count("|") for line in outputs["markdown"].splitlines() if line.startswith("|")
    } == {6}
    assert (
        "::error file=contracts/orders.yml,line=8,col=5,title=column-removed::" in outputs["github"]
    )
    assert "100%25" in outputs["github"]
    suite = ElementTree.fromstring(
        project.accord("diff", "--base", "main", "--format", "junit", code=1).stdout
    )[0]
    assert (suite.get("tests"), suite.get("failures")) == ("4", "3")


def test_codeowners(project):
    project.write(
        {
            "contracts/a b.yml": "owner: a@example.com\nschema: [{name: a}]\nchanges: {approval_required_from: [Data Team]}"
        }
    )
    assert project.accord("codeowners", "--org", "acme").stdout.splitlines() == [
        "/dbt/contracts/a\\ b.yml a@example.com @acme/Data-Team",
        "/dbt/contracts/orders.yml @acme/sales",
    ]


def test_lint_watches_sunsets_and_pins(workspace):
    rest = "name: c\nschema: [{name: a}]\nconsumers: [{team: bi, version: 1}]\n"
    workspace.write(
        {
            "c/1.yml": rest + "version: 1\nstatus: deprecated\nsunset: 2030-03-01",
            "c/2.yml": rest + "version: 2",
        }
    )
    assert workspace.json("lint", "c", "--today", "2030-01-01")["warnings"] == []
    (warning,) = workspace.json("lint", "c", "--today", "2030-02-15")["warnings"]
    assert warning["message"] == "The sunset of c 1.0.0 is on 2030-03-01. Still pinned to it: bi."
    (error,) = workspace.write({"c/1.yml": None}).errors("lint", "c")
    assert error.startswith("c/2.yml:3:13: bi is pinned to version 1")


def test_the_actions_steps(project, tmp_path):
    action = yaml.safe_load((REPOSITORY / "action.yml").read_text())
    install, check = action["runs"]["steps"]
    assert "${{" not in install["run"] + check["run"]
    (tmp_path / "accord").symlink_to(Path(sys.executable).parents[1])
    inputs = {
        "project-dir": "dbt",
        "base": "main",
        "approved-by": "$(touch owned)",
        "manifest": "dbt/target",
    }
    given = {
        name: inputs[value.strip("${} ").removeprefix("inputs.")]
        for name, value in check["env"].items()
    }
    summary = tmp_path / "summary.md"
    environment = (
        os.environ | given | {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(summary)}
    )

    def run():
        command = ["bash", "-eo", "pipefail", "-c", check["run"]]
        return subprocess.run(
            command, cwd=project.root.parent, env=environment, capture_output=True, text=True
        )

    assert run().returncode == 0
    project.write({"contracts/orders.yml": HEAD.format("1.0.0")})
    done = run()
    assert done.returncode == 1
    assert "::error file=dbt/models/orders.yml,line=1,col=1::Out of date" in done.stdout
    assert (
        "::error file=dbt/contracts/orders.yml,line=8,col=5,title=column-removed::" in done.stdout
    )
    assert "board&#95;dashboard" in summary.read_text()
    assert not (project.root.parent / "owned").exists()
