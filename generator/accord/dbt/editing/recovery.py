"""The user's lines in a file that another tool has been at: one that drops comments, or git."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any

from accord.dbt.editing import marks
from accord.diagnostics import Position, problem
from accord.yamltree.nodes import Mapping, Node, Scalar, Sequence, to_data

_UNMARKED_FACTS = re.compile(r"^ +accord:", re.MULTILINE)
_MARKER = re.compile(r"(<{7}|\|{7}|={7}|>{7})( |\r?\n?$)")
_HOOK = re.compile(r"\{\{ accord\.(block\w*|check_sizes|check_stored_types)\(")
_LISTS = ("models", "seeds", "snapshots", "sources", "tables", "versions", "columns")
USERS_OWN = "users_own"
"""In `meta.accord`: the settings that Accord would have written, had the user not."""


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
    return any(_UNMARKED_FACTS.match(line) for line in lines if "accord:" in line)


def orphans(root: Node, lines: list[str]) -> set[int]:
    """The lines that are Accord's by what they say, though they have lost their marks."""
    return {line for span in _Orphans(lines).inside(root, None) for line in span}


class _Orphans:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines

    def inside(self, node: Node, facts: dict[str, Any] | None) -> Iterator[range]:
        """`facts` is the `meta.accord` of the resource that the node belongs to."""
        if not isinstance(node, Mapping) or node.flow:
            return
        facts = _facts(node) or facts
        for key, value in node.pairs:
            if key.text in _LISTS and isinstance(value, Sequence):
                yield from (span for item in value.items for span in self.inside(item, facts))
            elif facts is not None and key is not node.pairs[0][0]:
                yield from self._pair(key, value, facts)[0]

    def _pair(self, key: Scalar, value: Node, facts: dict[str, Any]) -> tuple[list[range], bool]:
        """The spans to drop, and whether they are all of the pair."""
        name, users = key.text, facts.get(USERS_OWN) or ()
        is_enforced = "build" in (facts.get("fingerprints") or ())
        if name == "accord" or (name == "enforced" and is_enforced and name not in users):
            return [self._span(key.line, value)], True
        parts: list[tuple[list[range], bool]] = []
        if name in ("config", "meta", "contract") and isinstance(value, Mapping) and not value.flow:
            parts = [self._pair(*pair, facts) for pair in value.pairs]
        elif isinstance(value, Sequence) and not value.flow:
            is_ours = _recogniser(name, is_enforced and name not in users)
            found = (item if is_ours(to_data(item)) else None for item in value.items)
            parts = [
                ([self._span(self._dash(item), item)], True) if item else ([], False)
                for item in found
            ]
        if parts and all(is_all for _, is_all in parts):
            return [self._span(key.line, value)], True
        return [span for spans, _ in parts for span in spans], False

    def _dash(self, item: Node) -> int:
        return next(n for n in range(item.line, -1, -1) if self.lines[n].lstrip().startswith("-"))

    @staticmethod
    def _span(start: int, node: Node) -> range:
        while isinstance(node, Mapping | Sequence) and not node.flow:
            node = node.items[-1] if isinstance(node, Sequence) else node.pairs[-1][1]
        return range(start, node.end_line + (node.end_column > 0))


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
