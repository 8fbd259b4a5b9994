"""The pull request that a GitHub workflow runs for: its base, its reviews and Accord's comment."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

import requests

from accord import network
from accord.changes.git import commit_of, git, is_shallow
from accord.dbt.project.governance import member_key
from accord.diagnostics import Report

_QUEUED = re.compile(r"/pr-(\d+)-[0-9a-f]+$")
_FIRST_DEPTH = 64
LONGEST_COMMENT = 65_536


class GitHubError(Exception):
    is_rate_limit = False

    def advice(self, otherwise: str) -> str:
        return "Run the job again later." if self.is_rate_limit else otherwise


class _RateLimitError(GitHubError):
    is_rate_limit = True


@dataclass(frozen=True)
class Event:
    number: int | None = None
    base: str | None = None
    """A git reference."""
    head: str | None = None
    """The commit that a review must have approved. A merge queue's event does not give it."""

    @classmethod
    def current(cls) -> Event:
        path = os.environ.get("GITHUB_EVENT_PATH")
        event = json.loads(Path(path).read_bytes()) if path else {}
        if group := event.get("merge_group"):
            queued = _QUEUED.search(group.get("head_ref", ""))
            return cls(int(queued[1]) if queued else None, group["base_sha"])
        request = event.get("pull_request") or {}
        branch = request.get("base", {}).get("ref") or os.environ.get("GITHUB_BASE_REF")
        number = request.get("number") or (event.get("number") if request else None)
        base = f"origin/{branch}" if branch else None
        return cls(number, base, request.get("head", {}).get("sha"))


def fetch_base(folder: Path, reference: str) -> None:
    """Gives a shallow clone enough history to reach the merge base. The gate reports a failure."""
    branch = reference.removeprefix("origin/")
    wanted = f"+refs/heads/{branch}:refs/remotes/origin/{branch}" if branch != reference else branch
    steps = (f"--depth={_FIRST_DEPTH}", "--unshallow") if is_shallow(folder) else ("--no-tags",)
    head = commit_of(folder, "HEAD") or "HEAD"
    for step in steps:
        tip = commit_of(folder, reference)
        if tip and git(folder, "merge-base", tip, "HEAD"):
            return
        for refs in (wanted, head):
            deepens = [step] if is_shallow(folder) else []
            git(folder, "fetch", "--no-tags", *deepens, "--end-of-options", "origin", refs)


class PullRequest:
    def __init__(self, event: Event, token: str, report: Report) -> None:
        self._event, self._report = event, report
        self._api = os.environ["GITHUB_API_URL"].rstrip("/")
        self._repository = os.environ.get("GITHUB_REPOSITORY", "")
        self._members: dict[str, set[str]] = {}
        self._http = network.Client(timeout=20)
        self._http.hooks["response"].append(self._notice_rate_limit)
        self._refusals = 0
        """How many answers in a row were about a rate limit."""
        self._http.headers["Accept"] = "application/vnd.github+json"
        self._http.headers["X-GitHub-Api-Version"] = "2022-11-28"
        if token:
            self._http.headers["Authorization"] = f"Bearer {token}"

    @property
    def link(self) -> str | None:
        server = os.environ.get("GITHUB_SERVER_URL")
        return server and f"{server}/{self._repository}/pull/{self._event.number}"

    def _notice_rate_limit(self, response: requests.Response, **_: Any) -> None:
        """A rate limit comes as 403 or 429. If GitHub gives no time, wait at least a minute."""
        headers = response.headers
        is_spent = headers.get("X-RateLimit-Remaining") == "0"
        is_limit = response.status_code == 429 or (
            response.status_code == 403
            and (is_spent or "Retry-After" in headers or "rate limit" in response.text)
        )
        self._refusals = self._refusals + 1 if is_limit else 0
        reset = headers.get("X-RateLimit-Reset", "")
        if is_limit and is_spent and reset.isdecimal():
            network.mark_throttled(response, int(reset) - time.time())
        elif is_limit:
            network.mark_throttled(response, 60 * 2 ** (self._refusals - 1))

    def _ask(self, method: str, url: str, body: Any = None) -> tuple[Any, str | None]:
        """The answer, and the address of its next page."""
        try:
            return self._answer(method, url, body)
        except network.NoAnswerError as error:
            self._stop_if_limited()
            raise GitHubError(f"GitHub {error}") from None
        except ValueError:
            raise GitHubError("GitHub's answer was not JSON") from None

    def _answer(self, method: str, url: str, body: Any) -> tuple[Any, str | None]:
        self._stop_if_limited()
        # A second POST would make a second comment.
        response = self._http.call(method, url, once=method == "POST", json=body)
        self._stop_if_limited()
        if response.status_code >= 300:
            raise GitHubError(f"GitHub answered {response.status_code}")
        return response.json(), response.links.get("next", {}).get("url")

    def _stop_if_limited(self) -> None:
        """GitHub may ban a client that goes on asking."""
        if self._refusals:
            raise _RateLimitError("GitHub's rate limit is used up")

    def _listed(self, path: str) -> Iterator[Any]:
        url: str | None = f"{self._api}/{path}?per_page=100"
        while url:
            if not url.startswith(f"{self._api}/"):
                raise GitHubError("GitHub named a next page on another server")
            items, url = self._ask("GET", url)
            yield from items

    @cached_property
    def _approvers(self) -> set[str]:
        """The logins whose latest review approves this commit. Mere comments are ignored."""
        path = f"repos/{self._repository}/pulls/{self._event.number}"
        try:
            head = self._event.head or self._ask("GET", f"{self._api}/{path}")[0]["head"]["sha"]
            verdicts = {
                member_key(review["user"]["login"]): (review["state"], review.get("commit_id"))
                for review in self._listed(f"{path}/reviews")
                if review.get("user") and review["state"] not in ("COMMENTED", "PENDING")
            }
        except GitHubError as error:
            fix = error.advice("The token needs `pull-requests: read`.")
            self._report.warn(None, f"No review counts, since {error}. {fix}")
            return set()
        return {login for login, verdict in verdicts.items() if verdict == ("APPROVED", head)}

    def has_reviewed(self, member: str) -> bool:
        organisation, _, team = member_key(member).partition("/")
        if not team or not self._approvers:
            return member_key(member) in self._approvers
        if member not in self._members:
            self._members[member] = set()
            path = f"orgs/{quote(organisation, safe='')}/teams/{quote(team, safe='')}/members"
            try:
                self._members[member] = {member_key(user["login"]) for user in self._listed(path)}
            except GitHubError as error:
                fix = error.advice(
                    "List their logins under `teams`, or give a `token` that can read the members."
                )
                self._report.warn(None, f"Accord can't see who is in `{member}`: {error}. {fix}")
        return not self._approvers.isdisjoint(self._members[member])

    def own_comment(self, mark: str) -> dict[str, Any] | None:
        """Accord's earlier comment. Anyone can copy `mark`, so its author is checked too."""
        path = f"repos/{self._repository}/issues/{self._event.number}/comments"
        for comment in self._listed(path):
            user = comment.get("user") or {}
            is_marked = (comment.get("body") or "").startswith(mark)
            if is_marked and (user.get("type") == "Bot" or user.get("login") == self._login):
                return dict(comment)
        return None

    @cached_property
    def _login(self) -> str:
        try:
            return str(self._ask("GET", f"{self._api}/user")[0]["login"])
        except GitHubError:  # A workflow's own token is no user's.
            return ""

    def write_comment(self, earlier: dict[str, Any] | None, body: str) -> None:
        issues = f"{self._api}/repos/{self._repository}/issues"
        if earlier is None:
            self._ask("POST", f"{issues}/{self._event.number}/comments", {"body": body})
        elif earlier["body"] != body:
            self._ask("PATCH", f"{issues}/comments/{earlier['id']}", {"body": body})
