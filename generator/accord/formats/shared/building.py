"""Every format is translated to the main spelling. The new nodes keep the positions of the old."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from accord.contract.values import BOOLEAN, mend_split_types, squash, text_of
from accord.diagnostics import Report, nearest, problem
from accord.yamltree.nodes import Mapping, Node, Pair, Scalar, Sequence, is_null

_LOOKS_MISSPELT = 0.8


class Translated(Mapping):
    """A translated rule, with the clause name and the note that `explain` shows for it."""

    __slots__ = ("clause", "note")
    clause: str | None
    note: str | None


def node_of(at: Node, value: Any) -> Node:
    """Data as nodes. Nodes in it stay as they are, and a key whose value is None is left out."""
    if isinstance(value, Node):
        return value
    if isinstance(value, dict):
        return mapping_of(at, value)
    if isinstance(value, list | tuple):
        items = [node_of(at, item) for item in value]
        first = items[0] if items and items[0].file == at.file else at
        return Sequence(first.file, first.line, first.column, items)
    if isinstance(value, str):
        return Scalar(at.file, at.line, at.column, value, '"')
    return Scalar(at.file, at.line, at.column, "null" if value is None else str(value).lower())


def key_at(at: Node, name: str) -> Scalar:
    return Scalar(at.file, at.line, at.column, name)


def mapping_of(at: Node, values: dict[str, Any]) -> Mapping:
    nodes = ((key, node_of(at, value)) for key, value in values.items() if value is not None)
    return Mapping(at.file, at.line, at.column, [(key_at(v, key), v) for key, v in nodes])


def rule_of(
    at: Node, values: dict[str, Any], clause: str | None = None, note: str | None = None
) -> Translated:
    rule = Translated(at.file, at.line, at.column, mapping_of(at, values).pairs)
    rule.clause, rule.note = clause, note
    return rule


def external(at: Node, clause: str, reason: str, details: Any, field: str | None = None) -> Node:
    """A rule that Accord lists and can't enforce."""
    values = {"check": "external", "field": field, "reason": reason, "details": details}
    return rule_of(at, values, clause)


def lookup(node: Node | None, *names: str) -> Node | None:
    """The value of the first of these keys, in any letter case."""
    wanted = [squash(name) for name in names]
    pairs = node.pairs if isinstance(node, Mapping) else ()
    return next((v for name in wanted for k, v in pairs if squash(k.text) == name), None)


def values_by_key(node: Node | None) -> dict[str, Node]:
    if node is not None and not isinstance(node, Mapping):
        raise problem(node.position, "A mapping is needed here. Write it like {KEY: VALUE}.")
    return {key.text: value for key, value in node.pairs} if node else {}


def pairs_of(node: Node | None) -> list[Pair]:
    return mend_split_types(node) if isinstance(node, Mapping) else []


def unrepeated(node: Node | None, report: Report) -> list[Pair]:
    """A mapping's pairs. A key that is given twice in the same spelling is reported as an error."""
    seen: dict[str, Pair] = {}
    for pair in pairs_of(node):
        first = seen.setdefault(squash(pair[0].text), pair)
        if first is not pair:
            message = f"`{pair[0].text}` is already given on line {first[0].line + 1}. Keep one."
            report.error(pair[0].position, message)
    return list(seen.values())


def type_name(node: Mapping) -> str | None:
    kind = node.get("type")
    return kind.text.strip().lower() if isinstance(kind, Scalar) else None


def is_true(node: Node | None) -> bool:
    return bool(node and BOOLEAN.read(node))


def required_by(view: View) -> Node | None:
    """The node that says that a column holds no NULL: `required: true` or `nullable: false`."""
    required, nullable = view.take("required", "isRequired"), view.take("nullable", "isNullable")
    return required if is_true(required) else None if is_true(nullable) else nullable


class View:
    """A mapping of another standard. Keys are taken from it until only documentation is left."""

    def __init__(self, node: Node | None, what: str, report: Report) -> None:
        if node and not is_null(node) and not isinstance(node, Mapping):
            raise problem(node.position, f"Write {what} as a mapping, like {{KEY: VALUE}}.")
        self.what = what
        self.report = report
        self._pairs = {squash(key.text): (key, value) for key, value in unrepeated(node, report)}
        self._asked: list[str] = []

    def __iter__(self) -> Iterator[Pair]:
        return iter(list(self._pairs.values()))

    def take(self, *names: str) -> Node | None:
        self._asked += names
        found = [self._pairs.pop(key)[1] for key in map(squash, names) if key in self._pairs]
        return next((value for value in found if not is_null(value)), None)

    def peek(self, name: str) -> Node | None:
        return self._pairs[squash(name)][1] if squash(name) in self._pairs else None

    def replace(self, name: str, value: Any) -> None:
        key, old = self._pairs[squash(name)]
        self._pairs[squash(name)] = key, node_of(old, value)

    def text(self, *names: str) -> str | None:
        node = self.take(*names)
        return text_of(node).strip() if node else None

    def rest(self, documentation: Collection[str] = ()) -> dict[str, Node]:
        """The keys that were not taken. An unknown key is an error only if it looks like a typo."""
        known = {squash(name) for name in documentation}
        for name, (key, _) in self._pairs.items():
            if name in known or key.text.lower().startswith("x-"):
                continue
            meant = nearest(key.text, [*self._asked, *documentation], _LOOKS_MISSPELT)
            message = f"`{key.text}` is not a key of {self.what}."
            if meant and meant not in documentation and meant not in _PROSE:
                self.report.error(key.position, f"{message} Did you mean `{meant}`?")
            else:
                fix = f"If that is what you mean, rename it to `x-{key.text}`."
                self.report.warn(key.position, f"{message} It is kept as documentation. {fix}")
        pairs = (
            pair
            for name, pair in self._pairs.items()
            if not (name in known and _says_nothing(pair[1]))
        )
        return {key.text: value for key, value in pairs if not is_null(value)}


_PROSE = ("description", "examples", "example", "tags")


def _says_nothing(node: Node) -> bool:
    if isinstance(node, Scalar):
        return is_null(node) or (not node.style and node.text in ("false", "-1"))
    return isinstance(node, Sequence) and not node.items
