"""action.yml's own step, in a shallow clone, against a stand-in for GitHub."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from github_server import github_server
from registry_servers import TOKEN, Confluent, serving
from repositories import AMOUNT, git
from servers import web_server
from workspace import REPOSITORY

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())
BRANCH = "ma$(touch${IFS}owned)`id`;in"
C = "contracts/orders.yml"
WAIVED = [(C, AMOUNT, ""), (C, "owner:", "changes: {waivers: [{change: column-removed, reason: '@all <b>'}]}\nowner:")]  # fmt: skip


class Workflow:
    def __init__(self, repo, hub, folder):
        self.repo, self.hub, self.folder = repo, hub, folder
        (folder / "accord").symlink_to(Path(sys.executable).parents[1])
        teams = 'teams: {finance: [ada, "@acme/money"]}\nnotify: {routes: [{team: finance, webhook_env: HOOK}]}'
        repo.write({"accord.yml": teams}).accord("generate")
        git(repo.commit().top, "branch", "-m", BRANCH)
        git(repo.top, "checkout", "-b", "work")

    def push(self, *edits, generate=True):
        if self.repo.edit(*edits) and generate:
            self.repo.accord("generate")
        self.hub.head = git(self.repo.commit().top, "rev-parse", "HEAD")

    def run(self, code, event=None, variables=None, **inputs):
        clone, summary, payload = (self.folder / name for name in ("clone", "summary", "event"))
        shutil.rmtree(clone, ignore_errors=True)
        git(
            self.folder,
            "clone",
            "--depth",
            "1",
            "--branch",
            "work",
            f"file://{self.repo.top}",
            clone,
        )
        request = {"number": 7, "head": {"sha": self.hub.head}, "base": {"ref": BRANCH}}
        payload.write_text(json.dumps({"pull_request": request} if event is None else event))
        summary.write_text("")
        inputs = {name: about["default"] for name, about in ACTION["inputs"].items()} | inputs
        inputs |= {"project-dir": "dbt", "token": "t0ken"}
        step = ACTION["runs"]["steps"][-1]
        given = {
            name: inputs[re.search(r"inputs\.(\S+)", value)[1]]
            for name, value in step["env"].items()
        }
        given |= {
            "GITHUB_API_URL": self.hub.url,
            "GITHUB_REPOSITORY": "acme/shop",
            "GITHUB_BASE_REF": "",
        }
        given |= {
            "GITHUB_EVENT_PATH": payload,
            "GITHUB_STEP_SUMMARY": summary,
            "RUNNER_TEMP": self.folder,
        }
        environment = os.environ | given | (variables or {})
        command = ["bash", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, cwd=clone, env=environment, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (code, ""), done.stdout
        assert not list(self.folder.rglob("owned"))
        self.summary = summary.read_text()
        return done.stdout


@pytest.fixture
def hub():
    with github_server() as hub:
        yield hub


@pytest.fixture
def workflow(repo, hub, tmp_path):
    return Workflow(repo, hub, tmp_path)


def test_no_input_is_pasted_into_a_script():
    assert [step for step in ACTION["runs"]["steps"] if "${{" in step["run"]] == []


def test_one_comment_follows_the_pull_request(workflow, hub):
    workflow.push(("README.md", "Hello"))
    workflow.run(0)
    assert hub.comments == []
    workflow.push(*WAIVED)
    assert (
        "title=approval-missing::Blocker for orders: A waiver needs the approval of finance"
        in workflow.run(1)
    )
    (ours,) = hub.comments
    assert ours["body"].endswith(workflow.summary.rstrip()) and "`@all` `<b>`" in ours["body"]

    hub.comments.clear()
    for _ in range(150):
        hub.comment(ours["body"], {"login": "eve", "type": "User"})
    hub.comment(ours["body"], ours["user"])
    hub.review("ada", "APPROVED")
    workflow.run(0)
    workflow.run(0)
    assert hub.writes == ["POST", "PATCH"] and "The gate passes." in hub.comments[-1]["body"]
    workflow.push((C, "schema: ["), generate=False)
    assert "::error file=dbt/contracts/orders.yml" in workflow.run(2)
    assert "could not be judged" in hub.comments[-1]["body"]


def test_a_change_to_a_definition_alone_is_judged(workflow):
    shared = "contracts/shared.yml"
    workflow.push(
        (shared, "definitions: {money: {type: integer}}"),
        (C, "type: integer, min", "use: money, min"),
    )
    git(workflow.repo.top, "branch", "--force", BRANCH)
    workflow.push((shared, "integer", "double"))
    assert re.search(
        r"file=dbt/contracts/shared.yml,line=1.*::Breaking change to orders: ", workflow.run(1)
    )


def test_only_a_standing_approval_of_this_commit_counts(workflow, hub):
    workflow.push(*WAIVED)
    hub.review("ada", "APPROVED")
    workflow.push(("accord.yml", "ada,", "ada, eve,"), ("accord.yml", "ada, eve,", "ada,"))
    for login in ("finance", "eve", *(f"user{number}" for number in range(120))):
        hub.review(login, "APPROVED")
    assert "Accord can't see who is in `@acme/money`" in workflow.run(1)
    hub.review("ada", "APPROVED")
    hub.review("ada", "CHANGES_REQUESTED")
    hub.teams["money"] = [*(f"other{number}" for number in range(110)), "Bo"]
    workflow.run(1)
    hub.review("bo", "APPROVED")
    hub.review("bo", "COMMENTED")
    hub.failures.append(502)
    workflow.run(0)
    hub.failures += [403]
    assert "No review counts, since GitHub answered 403" in workflow.run(1)


def test_a_merge_queue_a_fork_and_a_long_branch(workflow, hub):
    base = git(workflow.repo.top, "rev-parse", "HEAD")
    workflow.push(*WAIVED)
    for _ in range(70):
        git(workflow.repo.top, "commit", "--allow-empty", "-m", "More")
    group = {"base_sha": base, "head_ref": f"refs/heads/gh-readonly-queue/main/pr-7-{base}"}
    hub.may_write = False
    assert "The comment was not written" in workflow.run(1, {"merge_group": group})
    assert "approval-missing" in workflow.summary
    hub.review("ada", "APPROVED")
    workflow.run(0, {"merge_group": group})


def test_lint_and_generated_files_count_and_so_does_a_missing_base(workflow):
    workflow.push((C, "min: 0", "min: 0, description: Gross"), generate=False)
    assert "::error file=dbt/models/orders.yml,line=1,col=1::Out of date" in workflow.run(1)
    workflow.push(("accord.yml", "teams:", "style: {require: [description]}\nteams:"))
    assert "no versions are compared" in workflow.run(1, {})
    assert "which `style` requires" in workflow.summary
    assert "git does not know `--upload-pack=touch owned`" in workflow.run(
        2, base="--upload-pack=touch owned"
    )


def test_consumers_hear_of_a_proposal_once(workflow):
    workflow.push(*WAIVED)
    with web_server() as web:
        variables = {"HOOK": web.url, "GITHUB_SERVER_URL": "https://github.example.com"}
        web.answers.append((404, {}))
        for _ in range(3):
            workflow.run(1, variables=variables, notify="true")
    (body,) = web.accepted
    assert body["text"].endswith("Pull request: https://github.example.com/acme/shop/pull/7")


def test_the_registry_is_checked_before_a_merge_and_pushed_after(workflow):
    workflow.push(("accord.yml", "teams:", "registry: {kind: confluent, url: 'http://127.0.0.1:1', contracts: [orders]}\nteams:"))  # fmt: skip
    with serving(Confluent()) as server:
        given = {"variables": {"ACCORD_REGISTRY_TOKEN": TOKEN}, "registry-url": server.url}
        assert "needs `registry-url`" in workflow.run(2, registry="check")
        assert "can't push" in workflow.run(2, registry="push", **given)
        assert "has no schema yet" in workflow.run(0, registry="check", **given)
        assert server.stored() == []
        assert "now has version 1" in workflow.run(0, event={}, registry="push", **given)
        newer = json.loads(server.stored()[0])
        server.add(
            "orders-value", newer | {"fields": [*newer["fields"], {"name": "n", "type": "int"}]}
        )
        assert "holds a newer schema" in workflow.run(1, registry="check", **given)
