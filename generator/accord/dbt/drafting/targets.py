"""Converts tests whose Jinja uses `target.name` into rules with `targets`."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from accord.dbt.editing.in_place import Editor
from accord.dbt.known_tests.base import UnconvertedError
from accord.dbt.project.settings import SETTINGS_FILE
from accord.dbt.project.templates import UNKNOWN, has_jinja, render
from accord.dbt.project.writing import FileChange
from accord.formats.native.writer import Data, given
from accord.rules.bounds import BOUNDS
from accord.yamltree.emit import inline
from accord.yamltree.nodes import Mapping
from accord.yamltree.parse import decode, load_bytes

_ANY_OTHER = "\N{REPLACEMENT CHARACTER}"
"""Stands for a target that neither the profile nor the test names."""
_DEVELOPMENT = re.compile(r"(?i)(.*[_-])?(dev|development|ci|local|test|qa|sandbox|pr)\d*([_-].*)?")
_PRODUCTION = re.compile(r"(?i)prod|prd|live")
_UNSTATED = {"severity": "error", "tolerance": 0, "max_difference": 0}


@dataclass(frozen=True)
class Targets:
    in_profile: Collection[str]
    declared: Collection[str] | None
    """`development_targets`, if accord.yml has that key."""
    adapter: str | None = None
    """`target.type`, if every target has the same type."""

    def is_development(self, name: str) -> bool:
        """If accord.yml lists no development targets, names such as `dev` and `ci` count as one."""
        if self.declared is not None:
            return name in self.declared
        return bool(_DEVELOPMENT.fullmatch(name) and not _PRODUCTION.search(name))

    def rules(self, values: Data, convert: Callable[[Data], list[Data] | None]) -> list[Data]:
        """Converts a test once for each target, and gives the differences as `targets`.

        `convert` gets the values as a target renders them, and gives None for a disabled test.
        """
        asked = {key: _compared_names(value) for key, value in values.items()}
        templates = {key: names for key, names in asked.items() if names is not None}
        if not templates:
            return _enabled(convert(values))
        names = sorted(set(self.in_profile).union(*templates.values()))
        found = {}
        for name in (*names, _ANY_OTHER):
            target = _Target(given({"name": name, "type": self.adapter}))
            found[name] = convert(
                values | {key: _rendered(values[key], target) for key in templates}
            )
        base = self._in_production(found, names)
        rules = [dict(rule) for rule in base]
        for name in filter(self.is_development, names):
            for rule, override in zip(rules, _overrides(base, found[name] or []), strict=True):
                if override:
                    rule.setdefault("targets", {})[name] = override
        return rules

    def _in_production(self, found: dict[str, list[Data] | None], names: list[str]) -> list[Data]:
        """The rules for every target that is not for development.

        Raises unless those targets agree, so that no guess can weaken a test in production.
        """
        others = [name for name in names if not self.is_development(name)]
        base, elsewhere = found[others[0] if others else _ANY_OTHER], found[_ANY_OTHER]
        is_sure = base == elsewhere or _fails(base) > _fails(elsewhere)
        if any(found[name] != base for name in others) or not (
            is_sure or any(map(_PRODUCTION.search, others))
        ):
            raise UnconvertedError(
                "it differs between targets, and a rule may differ only on development targets. "
                f"If any of {', '.join(others)} is for development, list it under "
                "`development_targets` in accord.yml"
            )
        if base is None and any(found.values()):
            raise UnconvertedError("it is disabled in production, and every rule runs there")
        return _enabled(base)


def with_development_targets(root: Path, names: list[str]) -> FileChange:
    """accord.yml with that key added. Its other text and its encoding stay as they are."""
    path, key = root / SETTINGS_FILE, "development_targets"
    old = path.read_bytes() if path.exists() else None
    text = decode(old or b"", SETTINGS_FILE)
    newline = "\r\n" if "\r\n" in text else "\n"
    text = text.replace("\r\n", "\n")
    text += "\n" if text and not text.endswith("\n") else ""
    editor = Editor(text, is_json=False)
    if editor.nodes and isinstance(settings := editor.nodes[0], Mapping):
        editor.added[settings, len(settings.pairs)].append({key: names})
        text = editor.result()
    else:
        text += f"{key}: {inline(names)}\n"
    new = text.replace("\n", newline).encode(json.detect_encoding(old or b""))
    load_bytes(new, SETTINGS_FILE)
    return FileChange(path, old, new)


def _enabled(rules: list[Data] | None) -> list[Data]:
    if rules is None:
        raise UnconvertedError("it is disabled")
    return rules


def _fails(rules: list[Data] | None) -> int:
    """0 if the test is disabled, 1 if it only warns, and 2 if it can stop a build."""
    return 0 if rules is None else 1 if all("severity" in rule for rule in rules) else 2


def _compared_names(value: Any) -> set[str] | None:
    """The names that a template compares with `target.name`, such as {"prod"}.

    None if the value has no Jinja, or needs more than the target to render.
    """
    from jinja2 import Environment, TemplateSyntaxError, nodes

    def asks(node: nodes.Node) -> bool:
        keys = (getattr(found, "attr", None) for found in node.find_all(nodes.Getattr))
        return "name" in keys or nodes.Const("name") in node.find_all(nodes.Const)

    try:
        tree = Environment().parse(value if has_jinja(value) else "")
    except TemplateSyntaxError:
        return None
    if {name.name for name in tree.find_all(nodes.Name)} != {"target"}:
        return None
    tests = filter(asks, (*tree.find_all(nodes.Compare), *tree.find_all(nodes.Call)))
    texts = {text.value for test in tests for text in test.find_all(nodes.Const)}
    names = {text for text in texts if isinstance(text, str)} - {"name"}
    return names if names or not asks(tree) else None


class _Target(dict[str, str]):
    def __missing__(self, key: str) -> str:
        raise ValueError(key)


def _rendered(template: str, target: _Target) -> Any:
    """Renders a template for a target. If it can't, the converter gets the Jinja and refuses it."""
    text = render(template, target)
    if text is UNKNOWN or text.strip().startswith("["):
        return template
    return {"true": True, "false": False, "none": None}.get(text.strip().lower(), text.strip())


def _overrides(base: list[Data], own: list[Data]) -> Iterator[Data]:
    """For each of production's rules, what differs on another target.

    A test may become an error rule followed by a rule that warns. Another target may have only the
    second, so the two lists are paired from the end.
    """
    lacking = len(base) - len(own)
    if lacking < 0 or any("check" not in rule for rule in base if base != own):
        raise UnconvertedError("it differs between targets in a way that `targets` can't say")
    yield from ({"enabled": False} for _ in range(lacking))
    for rule, other in zip(base[lacking:], own, strict=True):
        keys = [key for key in {**rule, **other} if rule.get(key) != other.get(key)]
        if any(key not in _UNSTATED and not (key in BOUNDS and key in other) for key in keys):
            raise UnconvertedError("it differs between targets in more than limits and severity")
        yield {key: other.get(key, _UNSTATED.get(key)) for key in keys}
