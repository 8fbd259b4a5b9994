"""All that action.yml does. Its inputs come as environment variables, and never meet a shell."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import click

from accord.changes.approvals import Approvals, among
from accord.changes.comment import HEADING, as_markdown, problems_as_markdown
from accord.changes.gate import Change
from accord.changes.github import LONGEST_COMMENT, Event, GitHubError, PullRequest, fetch_base
from accord.changes.report import as_github
from accord.changes.sides import from_git
from accord.cli.common import BAD_INPUT, FINDINGS, Run, accord_command, today_option
from accord.cli.gated import changes_with_impact, send, split
from accord.cli.lint import lint_findings
from accord.cli.proposals import proposals
from accord.cli.registry import check_or_push, lines_of
from accord.contract.values import BOOLEAN
from accord.dbt.plan.planner import plan_project
from accord.dbt.project.notifications import Notifications
from accord.diagnostics import Diagnostic, InputError, Position, display_path, problem
from accord.markup import annotation
from accord.yamltree.nodes import Scalar

_CUT = "\n\nThe job's summary has the rest."


def _input(name: str) -> str:
    return os.environ.get(f"ACCORD_INPUT_{name.upper()}", "").strip()


def _is_on(name: str) -> bool:
    return BOOLEAN.read(Scalar(f"the input {name}", 1, 1, _input(name) or "false"))


@accord_command("action", ("github",))
@today_option
def command(run: Run, today: date) -> int:
    """Check a pull request from a GitHub workflow."""
    event, comments, notifies = Event.current(), _is_on("comment"), _is_on("notify")
    is_reachable = event.number and os.environ.get("GITHUB_API_URL")
    request = PullRequest(event, _input("token"), run.report) if is_reachable else None
    changes: list[Change] = []
    problems: list[Diagnostic] = []
    routes, code = Notifications(), 0
    try:
        problems += _lint_and_check(run, today)
        if base := _input("base") or event.base:
            changes, routes = _gate(run, base, request, today)
            click.echo("\n".join(as_github(changes)))
            lines = list(as_markdown(changes))
        else:
            notice = "This is no pull request and no base is given, so no versions are compared."
            click.echo(annotation("notice", None, notice))
            lines = [f"{HEADING}\n\n{notice}"]
        if step := _input("registry"):
            problems += _registry(run, step, not problems and all(c.passes for c in changes))
    except InputError as error:
        problems += error.diagnostics
        lines, code = [f"{HEADING}\n\nThe change could not be judged."], BAD_INPUT
    run.print("error", problems)
    text = "\n".join([*lines, *problems_as_markdown(problems, run.report.warnings)])
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "a", encoding="utf-8", errors="replace") as file:
            print(text, file=file)
    if request and (comments or notifies):
        told = changes if notifies else []
        _publish(run, request if comments else None, text, bool(changes or problems), told, routes)
    return code or (FINDINGS if problems or not all(c.passes for c in changes) else 0)


def _lint_and_check(run: Run, today: date) -> list[Diagnostic]:
    if not run.has_project:
        return lint_findings(run, run.contracts(), today)
    plan = plan_project(run.project, run.report, brief=True)
    found = lint_findings(run, [planned.contract for planned in plan.contracts], today)
    places = (Position(display_path(change.path)) for change in plan.changes())
    return found + [Diagnostic(place, "Out of date. Run `accord generate`.") for place in places]


def _registry(run: Run, step: str, is_sound: bool) -> list[Diagnostic]:
    """The URL is the workflow's, since a pull request could point accord.yml at any server."""
    if step not in ("check", "push"):
        raise problem(None, f"The input `registry` is `{step}`. Give check or push.")
    if step == "push" and Event.current().base:
        raise problem(None, "A change that is not merged can't push. Use `registry: check` here.")
    settings = replace(run.nearest_settings().registry, url=_input("registry_url"))
    if not settings.url and settings.kind != "glue":
        raise problem(None, "The input `registry` needs `registry-url`. Give it in the workflow.")
    standings = check_or_push(run, settings, None, is_push=step == "push" and is_sound)
    found = [(standing, " ".join(map(str.strip, lines_of(standing)))) for standing in standings]
    for text in (text for standing, text in found if not standing.is_stopped):
        click.echo(annotation("notice", None, text))
    return [Diagnostic(each.contract.position, text) for each, text in found if each.is_stopped]


def _gate(
    run: Run, base: str, request: PullRequest | None, today: date
) -> tuple[list[Change], Notifications]:
    fetch_base(run.root, base)
    sides = from_git(run.root, base, run.report, may_fetch=True)
    has_reviewed = request.has_reviewed if request else among(())
    named = split([_input("approved_by")])
    approvals = Approvals(sides.judge.settings.teams, named, has_reviewed, is_action=True)
    manifest = Path(_input("manifest")) if _input("manifest") else None
    return changes_with_impact(run, sides, approvals, manifest, today), sides.judge.settings.notify


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def _publish(
    run: Run,
    request: PullRequest | None,
    text: str,
    is_news: bool,
    told: Sequence[Change],
    routes: Notifications,
) -> None:
    """The comment remembers what consumers were told, so that a push does not repeat it."""
    mark, earlier = f"<!-- accord {_digest(display_path(run.root))} -->", None
    try:
        earlier = request.own_comment(mark) if request else None
    except GitHubError as error:
        request = None
        _give_up(run, error)
    posts = list(proposals(told, routes, request.link if request else None, run.report))
    receipts = [f"<!-- told {_digest(p.destination.name + p.message.text)} -->" for p in posts]
    heard = earlier["body"] if earlier else ""
    send(run, [post for post, receipt in zip(posts, receipts, strict=True) if receipt not in heard])
    kept = [receipt for post, receipt in zip(posts, receipts, strict=True) if not post.error]
    body = f"{mark}{''.join(kept)}\n{text}"
    if len(body) > LONGEST_COMMENT:
        body = body[: LONGEST_COMMENT - len(_CUT)].rpartition("\n")[0] + _CUT
    try:
        if request and (earlier or is_news):
            request.write_comment(earlier, body)
    except GitHubError as error:
        _give_up(run, error)


def _give_up(run: Run, error: GitHubError) -> None:
    why = error.advice("A fork's token can't write, and any other needs `pull-requests: write`.")
    run.report.warn(None, f"The comment was not written: {error}. {why} See the job's summary.")
