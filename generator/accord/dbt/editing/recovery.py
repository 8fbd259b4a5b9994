"""Recovers the user's lines after a merge conflict, or after a tool has dropped comments."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from accord.dbt.editing import marks
from accord.dbt.editing.splice import dash_of, end_of
from accord.diagnostics import Position, problem
from accord.yamltree.nodes import Mapping, Node, Scalar, Sequence, to_data

_UNMARKED_FACTS = re.compile(r"(^ +|[{,] *)accord:")
_MARKER = re.compile(r"(<{7}|\|{7}|={7}|>{7})( |\r?\n?$)")
_HOOK = re.compile(
    r"\{\{ accord\.(audit|block\w*|check_\w+|keep_rows|reset_marks|share_pass)\("
    r"|\{% do (ref|source)\(.*\) %\}\{# accord #\}"
)
_LISTS = ("models", "seeds", "snapshots", "sources", "tables", "versions", "columns")
USERS_OWN = "users_own"
"""The key in `meta.accord` that lists the user's settings which look like Accord's."""


def without_conflicts(lines: list[str], file: str) -> list[str]:
    """One side of a merge, if the sides differ in Accord's lines alone."""
    sides: dict[str, list[str]] = {"<": [], "=": [], "|": []}
    side, first = ">", 0
    for number, line in enumerate(lines, 1):
        if _MARKER.match(line) and (side != ">" or line[0] == "<"):
            side, first = line[0], first or number
            continue
        for name in "<=" if side == ">" else side:
            sides[name].append(line)
    ours, theirs = ([line for _, line in marks.users_lines(sides[name])] for name in "<=")
    if ours != theirs or side != ">":
        fix = "Resolve it, keeping either side of Accord's lines, and run `accord generate`."
        raise problem(Position(file, first), f"Your own lines have a merge conflict. {fix}")
    return sides["<"]


def may_have_orphans(lines: list[str]) -> bool:
    return any(_UNMARKED_FACTS.search(line) for line in lines if "accord:" in line)


def constraints_of(column: str) -> str:
    """How USERS_OWN names a column's constraints."""
    return "constraints of " + column.strip('"`').lower()


def orphans(root: Node, lines: list[str]) -> dict[int, str | None]:
    """Finds Accord's lines that have lost their ownership comments, and maps each index to None.

    If such a line held a list item's dash, the next line that stays maps to its text with the dash.
    """
    finder = _Orphans(lines)
    finder.search(root, None, "constraints")
    return finder.changes


class _Orphans:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.changes: dict[int, str | None] = {}

    def search(self, node: Node, facts: dict[str, Any] | None, constraints: str) -> None:
        """`facts` is the `meta.accord` of the resource that the node belongs to."""
        if not isinstance(node, Mapping) or node.flow:
            return
        facts = _facts(node) or facts
        for key, value in node.pairs:
            for item in value.items if key.text in _LISTS and isinstance(value, Sequence) else ():
                name = item.get("name") if isinstance(item, Mapping) else None
                is_column = key.text == "columns" and isinstance(name, Scalar)
                own = constraints_of(str(name and to_data(name))) if is_column else "constraints"
                self.search(item, facts, own)
            if facts is not None and key.text not in _LISTS:
                spans, _ = self._pair(key, value, _Owner(facts, constraints))
                self.changes |= {line: None for span in spans for line in span}
        first, *others = (key.line for key, _ in node.pairs)
        heir = next((line for line in others if line not in self.changes), None)
        if first in self.changes and heir is not None:
            self.changes[heir] = self.lines[first][: node.column] + self.lines[heir][node.column :]

    def _pair(self, key: Scalar, value: Node, owner: _Owner) -> tuple[list[range], bool]:
        """The spans of lines to drop, and whether they cover the whole pair."""
        name, whole = key.text, ([range(key.line, end_of(value, self.lines))], True)
        shares = list(owner.shares(name, to_data(value)))
        if shares and all(shares):
            return whole
        if not any(shares):
            return [], False
        assert isinstance(value, Mapping | Sequence)
        if value.flow:
            message = (
                f"`{name}` mixes your values with some that Accord wrote, which have lost their "
                "ownership comment, `# by accord`."
            )
            raise problem(key.position, f"{message} Write it on several lines, without brackets.")
        if isinstance(value, Mapping):
            return [span for pair in value.pairs for span in self._pair(*pair, owner)[0]], False
        ours = (item for item, is_ours in zip(value.items, shares, strict=True) if is_ours)
        return [range(dash_of(i, self.lines)[0], end_of(i, self.lines)) for i in ours], False


class _Owner(NamedTuple):
    facts: dict[str, Any]
    constraints: str
    """How USERS_OWN would name the constraints here."""

    def shares(self, key: str, value: Any) -> Iterator[bool]:
        """For each setting or item in the value, whether it is Accord's."""
        users = self.facts.get(USERS_OWN) or ()
        is_enforced = (
            "build" in self.facts or "build:" in str(self.facts.get("fingerprints")).split()
        )
        if key in ("config", "meta", "contract") and isinstance(value, dict) and value:
            yield from (share for pair in value.items() for share in self.shares(*pair))
        elif isinstance(value, list) and value:
            yield from map(_recogniser(key, is_enforced and self.constraints not in users), value)
        else:
            yield key == "accord" or (key == "enforced" and is_enforced and key not in users)


def _facts(entry: Mapping) -> dict[str, Any] | None:
    for holder in (entry.get("config"), entry):
        meta = holder.get("meta") if isinstance(holder, Mapping) else None
        found = meta.get("accord") if isinstance(meta, Mapping) else None
        if isinstance(found, Mapping) and found.get("contract"):
            return dict(to_data(found))
    return None


def _recogniser(key: str, has_constraints: bool) -> Callable[[Any], bool]:
    if key in ("tests", "data_tests"):
        return _is_generated_test
    if key.endswith("hook"):
        return lambda hook: bool(_HOOK.search(str(hook)))
    if key == "constraints" and has_constraints:
        return lambda item: (
            isinstance(item, dict) and item.get("type") in ("not_null", "primary_key")
        )
    return lambda item: False


def _is_generated_test(test: Any) -> bool:
    body = next(iter(test.values()), None) if isinstance(test, dict) else None
    config = body.get("config") if isinstance(body, dict) else None
    is_named = isinstance(body, dict) and str(body.get("name")).startswith("accord_")
    return is_named and isinstance(config, dict) and "accord" in (config.get("tags") or ())
