"""The `teams` and `style` sections of accord.yml."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from accord.contract.values import NAME, Keys, Value, list_of, one_of, parsed
from accord.diagnostics import Position, problem
from accord.yamltree import nodes

REQUIREMENTS = ("owner", "description", "column_description", "version")


def team_key(name: str) -> str:
    """One spelling for `Data Team`, `data-team` and GitHub's `@acme/data-team`."""
    return re.sub(r"[\s_-]+", "-", name.strip().lstrip("@").rpartition("/")[2].lower())


def member_key(member: str) -> str:
    return member.strip().lstrip("@").lower()


@dataclass(frozen=True)
class Team:
    name: str
    members: tuple[str, ...]
    """Logins, addresses, and handles such as `@acme/finance`."""
    position: Position


@dataclass(frozen=True)
class Teams:
    by_key: Mapping[str, Team] = field(default_factory=dict)

    def members(self, team: str) -> tuple[str, ...]:
        found = self.by_key.get(team_key(team))
        return found.members if found else ()


@dataclass(frozen=True)
class Style:
    require: tuple[str, ...] = ()
    column_names: re.Pattern[str] | None = None
    contract_names: re.Pattern[str] | None = None


def _parse_member(text: str) -> str:
    if not re.fullmatch(r"@?[\w.+'-]+(@[\w.-]+|(/[\w.-]+)+|\[bot\])?", text.strip()):
        fix = 'Write a list such as [ada, "@acme/finance"].'
        raise ValueError(f"`{text}` is not a login, an address or a team's handle. {fix}")
    return text.strip()


def _read_teams(node: nodes.Node) -> Teams:
    if not isinstance(node, nodes.Mapping) and not nodes.is_null(node):
        raise problem(node.position, 'Write `teams` like {finance: [ada, "@acme/finance"]}.')
    teams: dict[str, Team] = {}
    for key, value in node.pairs if isinstance(node, nodes.Mapping) else ():
        # A team's logins and handles may stand under headings of their own.
        lists = [inner for _, inner in value.pairs] if isinstance(value, nodes.Mapping) else [value]
        members = tuple(member for listed in lists for member in _MEMBERS.read(listed))
        team = Team(NAME.read(key), members, key.position)
        first = teams.setdefault(team_key(team.name), team)
        if first is not team:
            raise problem(
                key.position, f"The team `{first.name}` is listed twice. Merge the two entries."
            )
    return Teams(teams)


def _parse_pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        fix = "Write it like '^[a-z_]+$'."
        raise ValueError(f"This is not a regular expression: {error}. {fix}") from None


_MEMBERS = list_of(parsed(_parse_member, {}))
_PATTERN = parsed(_parse_pattern, {})
TEAMS = Value(_read_teams, {})
STYLE = Keys(
    "`style`",
    {
        "require": list_of(one_of("something that can be required", REQUIREMENTS)),
        "column_names": _PATTERN,
        "contract_names": _PATTERN,
    },
).value(lambda fields: Style(**fields.values))
