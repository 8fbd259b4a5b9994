"""What ODCS and the Data Contract Specification have in common."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from accord.contract.model import Status
from accord.contract.quantities import parse_version
from accord.contract.values import squash, text_of
from accord.diagnostics import Report, nearest, problem
from accord.formats.native.contract import ENFORCEMENT, OWN_ENFORCEMENT
from accord.formats.shared.building import View, key_at, mapping_of, pairs_of
from accord.yamltree.nodes import Mapping, Node, Scalar, is_null

SETTINGS = "accord"
_STATUSES = {status.value: status.value for status in Status} | {
    "production": "active",
    "development": "draft",
    "indevelopment": "draft",
}


def status_of(node: Node | None, report: Report) -> Node | None:
    if node is None:
        return None
    written = text_of(node)
    status = _STATUSES.get(squash(written))
    if status is None and (meant := nearest(written, _STATUSES, 0.8)):
        raise problem(node.position, f"`{written}` is not a status. Did you mean `{meant}`?")
    if status != written.lower():
        message = f"The status `{written}` is read as `{status or 'active'}`."
        report.warn(node.position, f"{message} Write that, if it is what you mean.")
    return key_at(node, status or "active")


def version_of(node: Node | None, report: Report) -> Node | None:
    try:
        return node if node and parse_version(text_of(node)) else None
    except ValueError as error:
        assert node
        report.warn(node.position, f"{error} Until then, the contract has no version.")
        return None


def owner_of(at: Node, team: Node | None, **details: Any) -> Node | None:
    owner = mapping_of(team or at, {"team": team, **details})
    return owner if owner.pairs else None


def with_settings(values: dict[str, Any], settings: Iterable[tuple[str, Node]]) -> dict[str, Any]:
    """Keys of the main spelling, given as `accord` or `accord.KEY`, override the translation."""
    for name, node in settings:
        path = name.split(".")[1:]
        if not path and not isinstance(node, Mapping):
            message = "Write Accord's settings as a mapping of contract keys, like {model: orders}."
            raise problem(node.position, message)
        for steps, value in [(path, node)] if path else [([k.text], v) for k, v in pairs_of(node)]:
            steps = ["enforcement", *steps] if steps[0] in ENFORCEMENT | OWN_ENFORCEMENT else steps
            target = values
            for step in steps[:-1]:
                if not isinstance(inner := target.get(step), dict):
                    inner = target[step] = {key.text: old for key, old in pairs_of(inner)}
                target = inner
            if steps[0] in ("model", "source", "seed", "snapshot"):
                values.pop("relation", None)
            target[steps[-1]] = None if is_null(value) else value
    return values


def is_setting(name: str) -> bool:
    return name.lower().split(".")[0] == SETTINGS


def take_settings(view: View) -> list[tuple[str, Node]]:
    """Accord's entries in ODCS's customProperties. The others stay as documentation."""
    listed = view.peek("customProperties")
    settings, others = [], []
    for entry in getattr(listed, "items", ()):
        name, value = (
            entry.get(k) if isinstance(entry, Mapping) else None for k in ("property", "value")
        )
        if isinstance(name, Scalar) and value and is_setting(name.text):
            settings.append((name.text, value))
        else:
            others.append(entry)
    if settings:
        view.replace("customProperties", others)
    return settings
