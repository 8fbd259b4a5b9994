"""Who has agreed to a change, and the blocker that names those who have not."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from accord.changes.findings import BLOCKER, Finding
from accord.dbt.project.governance import Teams, member_key, team_key
from accord.diagnostics import Position


def among(members: Iterable[str]) -> Callable[[str], bool]:
    keys = set(map(member_key, members))
    return lambda member: member_key(member) in keys


@dataclass(frozen=True)
class Approvals:
    teams: Teams
    """The teams of the base branch, so that an author can't join a team to approve their change."""
    named: Collection[str]
    """The teams or members that were given as --approved-by."""
    has_reviewed: Callable[[str], bool]
    """Whether a login or handle has approved. The login `finance` is not the team finance."""
    is_action: bool = False
    """The GitHub Action has an input in place of the flag --approved-by."""

    def members(self, team: str) -> tuple[str, ...]:
        return self.teams.members(team) or ((team,) if "@" in team else ())

    def has(self, team: str) -> bool:
        if team_key(team) in map(team_key, self.named):
            return True
        return any(among(self.named)(m) or self.has_reviewed(m) for m in self.members(team))

    def missing(self, teams: Iterable[str]) -> list[str]:
        distinct = {team_key(team): team for team in teams}
        return [team for team in distinct.values() if not self.has(team)]

    def how_to_get(self, teams: Collection[str]) -> str:
        if all(self.members(team) for team in teams):
            choices = (" or ".join(f"`{m}`" for m in self.members(team)[:4]) for team in teams)
            return f"Get an approving review from {', and from '.join(choices)}."
        if self.is_action:
            return (
                f"Once they agree, give the action `approved-by: {','.join(teams)}`. A team's "
                "reviews count only if the base's accord.yml lists its logins under `teams`."
            )
        flags = " ".join(f"--approved-by {shlex.quote(team)}" for team in teams)
        return f"Once they agree, pass `{flags}`."

    def blockers(self, needs: Mapping[str, Iterable[str]], place: Position) -> Iterator[Finding]:
        """`needs` maps each part of a change, such as "a waiver", to its approving teams."""
        parts: dict[tuple[str, ...], list[str]] = {}
        for part, teams in needs.items():
            if missing := self.missing(teams):
                parts.setdefault(tuple(missing), []).append(part)
        for teams, named in parts.items():
            what = " and ".join(filter(None, (", ".join(named[:-1]), named[-1])))
            verb = "need" if len(named) > 1 else "needs"
            subject = f"{what[0].upper()}{what[1:]} {verb} the approval of {', '.join(teams)}"
            remedy = self.how_to_get(teams)
            yield Finding("approval-missing", place, subject, verdict=BLOCKER, remedy=remedy)
