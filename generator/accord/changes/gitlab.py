"""Who has approved the commit that a GitLab merge request's pipeline runs for.

GitLab Free keeps an approval when commits are pushed, and no approval names a commit. So an
approval counts only if it is later than the merge request's latest version.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from datetime import datetime
from functools import cached_property
from itertools import count
from typing import Any

from accord import network
from accord.changes.approvals import among
from accord.dbt.project.governance import member_key
from accord.diagnostics import Report

TOKEN = "READ_API_TOKEN"
_PLACE = ("CI_API_V4_URL", "CI_MERGE_REQUEST_PROJECT_ID", "CI_MERGE_REQUEST_IID")
_APPROVAL_NOTE = "approved this merge request"


class _GitLabError(Exception):
    pass


def reviewers(given: Collection[str], report: Report) -> Callable[[str], bool]:
    """Whether a login has approved. Outside a merge request's pipeline, those `given` have."""
    if not all(map(os.environ.get, _PLACE)):
        return among(given)
    return _MergeRequest(given, report).has_reviewed


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


class _MergeRequest:
    def __init__(self, given: Collection[str], report: Report) -> None:
        self._given, self._report = set(map(member_key, given)), report
        api, project, number = map(os.environ.get, _PLACE)
        self._url = f"{api}/projects/{project}/merge_requests/{number}"
        self._token = os.environ.get(TOKEN, "").strip()
        self._http = network.Client(timeout=20)
        # Unlike PRIVATE-TOKEN, this header follows no redirect to another host.
        self._http.headers["Authorization"] = f"Bearer {self._token}"

    def has_reviewed(self, member: str) -> bool:
        return member_key(member) in self._approvers

    @cached_property
    def _approvers(self) -> set[str]:
        fix = f"Set {TOKEN} to a token with the scope `read_api`."
        if not self._token:
            self._report.warn(None, f"Accord can't see who approved the last push. {fix}")
            return self._given
        try:
            current, outdated = self._approvals()
        except _GitLabError as error:
            self._report.warn(None, f"No approval counts, since GitLab {error}. {fix}")
            return set()
        except (AttributeError, LookupError, TypeError, ValueError):
            fix = "Pass --approved-by for the teams that have agreed."
            message = "No approval counts, since Accord can't read GitLab's answer."
            self._report.warn(None, f"{message} {fix}")
            return set()
        for login in sorted(outdated):
            fix = "They must revoke it and approve again, and the newest pipeline must run again."
            self._report.warn(None, f"The approval of `{login}` is for another commit. {fix}")
        for login in sorted(self._given - current - outdated):
            message = f"GitLab lists no approval by `{login}`, so --reviewed-by does not count."
            self._report.warn(
                None, f"{message} For an approval given elsewhere, use --approved-by."
            )
        return current

    def _approvals(self) -> tuple[set[str], set[str]]:
        """The logins whose approval is for this pipeline's commit, and the others."""
        # Ask for the approvals first. A push between the two calls then outdates them, as it
        # should.
        approvals = self._ask("approvals")["approved_by"]
        latest = self._ask("versions", per_page=1)[0]
        pushed_at = _time(latest["created_at"])
        times = {member_key(a["user"]["username"]): a.get("approved_at") for a in approvals}
        # A pipeline for merged results runs on a commit of its own.
        head = os.environ.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or os.getenv("CI_COMMIT_SHA")
        if latest["head_commit_sha"] != head:
            current = set()
        elif all(times.values()):
            current = {login for login, at in times.items() if _time(at) > pushed_at}
        else:
            current = self._noted_since(pushed_at) & set(times)
        return current, set(times) - current

    def _noted_since(self, pushed_at: datetime) -> set[str]:
        """The logins that approved since the push, from the notes that GitLab writes.

        Older versions of GitLab give an approval no time, but its note has one.
        """
        logins = set()
        for page in count(1):
            notes = self._ask("notes", order_by="created_at", sort="desc", per_page=100, page=page)
            later = [note for note in notes if _time(note["created_at"]) > pushed_at]
            noted = (note for note in later if note["system"] and note["body"] == _APPROVAL_NOTE)
            logins |= {member_key(note["author"]["username"]) for note in noted}
            if not notes or later != notes:
                break
        return logins

    def _ask(self, part: str, **query: Any) -> Any:
        try:
            response = self._http.call("GET", f"{self._url}/{part}", params=query)
        except network.NoAnswerError as error:
            raise _GitLabError(str(error)) from None
        if response.status_code != 200:
            raise _GitLabError(f"answered {response.status_code}")
        return response.json()
