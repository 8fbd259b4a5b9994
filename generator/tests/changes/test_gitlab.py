"""The gate in a merge request's pipeline, against a stand-in for GitLab Free."""

import itertools
import os
import re
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path
from typing import ClassVar

import pytest
import yaml

from registry_servers import TOKEN, StandIn, serving
from repositories import AMOUNT, git
from workspace import REPOSITORY

C = "contracts/orders.yml"
WAIVER = "changes: {waivers: [{change: column-removed, reason: Unused}]}\nowner:"


class GitLab(StandIn):
    """A push keeps the approvals. It lists the newest first, and at most 100 at a time."""

    routes: ClassVar = {
        f"GET /projects/1/merge_requests/7/{part}": f"list_{part}"
        for part in ("approvals", "versions", "notes")
    }

    def __init__(self):
        super().__init__()
        self.approvals, self.versions, self.notes, self.tells_times = {}, [], [], True
        ticks = (datetime(2030, 1, 1) + timedelta(seconds=n) for n in itertools.count())
        self.clock = (f"{tick.isoformat()}.000Z" for tick in ticks)

    def push(self, commit):
        self.versions.insert(0, {"head_commit_sha": commit, "created_at": next(self.clock)})

    def approve(self, login):
        self.approvals[login] = next(self.clock)
        self.note(login, "approved this merge request", system=True)

    def note(self, login, body, system=False):
        note = {"author": {"username": login}, "body": body, "system": system}
        self.notes.insert(0, note | {"created_at": next(self.clock)})

    def list_approvals(self):
        listed = [
            {"user": {"username": login}} | ({"approved_at": at} if self.tells_times else {})
            for login, at in self.approvals.items()
        ]
        return 200, {"approved_by": listed}

    def list_versions(self):
        return self.page(self.versions)

    def list_notes(self):
        return self.page(self.notes)

    def page(self, items):
        size = min(int(self.query.get("per_page", 20)), 100)
        return 200, items[(int(self.query.get("page", 1)) - 1) * size :][:size]


@pytest.fixture
def gitlab(repo, monkeypatch):
    repo.write({"accord.yml": "adapter: duckdb\nteams: {finance: [ada, bo]}"}).accord("generate")
    git(repo.commit().top, "checkout", "-b", "work")
    repo.edit((C, AMOUNT, ""), (C, "owner:", WAIVER)).accord("generate")
    with serving(GitLab()) as gitlab:
        gitlab.push("first")
        variables = {"CI_API_V4_URL": gitlab.url, "CI_COMMIT_SHA": "first", "READ_API_TOKEN": TOKEN}
        variables |= {"CI_MERGE_REQUEST_PROJECT_ID": "1", "CI_MERGE_REQUEST_IID": "7"}
        for variable in (variables | {"CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": ""}).items():
            monkeypatch.setenv(*variable)
        yield gitlab


@pytest.mark.parametrize("tells_times", [True, False])
def test_only_an_approval_since_the_last_push_counts(repo, gitlab, monkeypatch, tells_times):
    gitlab.tells_times = tells_times
    gitlab.approve("ada")
    repo.diff(code=0)
    gitlab.push("second")
    gitlab.note("ada", "approved this merge request")
    monkeypatch.setenv("CI_COMMIT_SHA", "second")
    assert "The approval of `ada` is for another commit" in repo.diff(code=1).output
    # An earlier recipe passed every login that GitLab listed.
    repo.diff("--reviewed-by", "ada", code=1)
    gitlab.approve("Bo")
    for _ in range(150):
        gitlab.note("eve", "A remark")
    repo.diff(code=0)
    monkeypatch.setenv("CI_COMMIT_SHA", "first")
    repo.diff(code=1)
    monkeypatch.setenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", "second")
    repo.diff(code=0)
    del gitlab.approvals["Bo"]
    repo.diff(code=1)


def test_no_login_counts_if_gitlab_cant_be_asked(repo, gitlab, monkeypatch):
    gitlab.approve("ada")
    gitlab.interruptions.append((200, "Welcome"))
    assert "can't read GitLab's answer" in repo.diff("--reviewed-by", "ada", code=1).output
    monkeypatch.setenv("READ_API_TOKEN", "wr0ng")
    said = repo.diff("--reviewed-by", "ada", code=1).output
    assert "GitLab answered 401" in said and "wr0ng" not in said
    monkeypatch.delenv("READ_API_TOKEN")
    assert "Set READ_API_TOKEN" in repo.diff(code=1).output


def test_the_recipe(repo, gitlab, tmp_path):
    block = re.search(
        r"```yaml\n(contracts:.*?)```", (REPOSITORY / "docs/guides/ci.md").read_text(), re.S
    )
    install, *steps = yaml.safe_load(block[1])["contracts"]["script"]
    assert install.startswith("pip install")
    branch = "ma$(touch${IFS}owned)`id`;in"
    git(repo.commit().top, "branch", "-m", "main", branch)
    git(tmp_path, "clone", repo.top, "clone")
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": branch,
    }
    script, folder = ["bash", "-eo", "pipefail", "-c", "\n".join(steps)], tmp_path / "clone/dbt"
    for login, code in (("finance", 1), ("ada", 0)):
        gitlab.approve(login)
        assert subprocess.run(script, cwd=folder, env=environment).returncode == code
        assert ("<failure" in (folder / "accord.xml").read_text()) == bool(code)


def test_a_revoked_approval_does_not_count_although_the_job_names_it(repo, gitlab):
    assert "GitLab lists no approval by `ada`" in repo.diff("--reviewed-by", "ada", code=1).output
    repo.diff("--approved-by", "ada", code=0)
