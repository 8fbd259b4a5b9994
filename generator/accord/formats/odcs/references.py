"""ODCS relationships, and the paths by which one element names another."""

from __future__ import annotations

from dataclasses import dataclass

from accord.contract.values import items_of, text_of
from accord.diagnostics import Report, problem
from accord.formats.shared.building import View, external, lookup, node_of, rule_of
from accord.formats.shared.links import Links, MissingFileError, is_remote
from accord.yamltree.nodes import Node, Scalar


def _find(parent: Node | None, key: str, step: str) -> Node | None:
    """An object or property by its id, name or physical name."""
    listed = lookup(parent, key)
    for naming in ("id", "name", "physicalName"):
        for element in items_of(listed) if listed else ():
            found = lookup(element, naming)
            if isinstance(found, Scalar) and found.text.lower() == step.lower():
                return element
    return None


def _name(element: Node | None, step: str, *keys: str) -> str:
    found = lookup(element, *keys)
    return found.text if isinstance(found, Scalar) else step


def column_path(table: Node | None, steps: list[str]) -> str:
    names = []
    for step in steps:
        table = _find(table, "properties", step)
        names.append(_name(table, step, "physicalName", "name"))
    return ".".join(names)


@dataclass
class Relationships:
    document: Node
    table: Node
    links: Links
    report: Report

    def own_column(self, node: Node) -> Node:
        """A property of this object, with or without the object's name before it."""
        text = text_of(node).strip()
        if "/" in text:
            return node_of(node, self.element(node)[1])
        steps = text.split(".")
        qualified = len(steps) > 1 and not _find(self.table, "properties", steps[0])
        return node_of(node, column_path(self.table, steps[1:] if qualified else steps))

    def element(self, node: Node) -> tuple[str, str]:
        """The contract or dbt resource that a path names, and the column in it."""
        file, _, path = text_of(node).strip().rpartition("#")
        document = self.document
        if file:
            # New `Links` keep the other contract out of `followed`, so that it is still read as a
            # contract.
            links = Links(self.links.root)
            document = links.document(links.locate(file, node), node)
        steps = path.strip("/").split("/")[1::2] if "/" in path else path.split(".")
        table = _find(document, "schema", steps[0]) if steps else None
        if len(steps) < 2 or ("/" in path and table is None):
            fix = "Write OBJECT.PROPERTY, or schema/OBJECT_ID/properties/PROPERTY_ID."
            raise problem(node.position, f"`{path}` names no property. {fix}")
        if table is None:
            return ".".join(steps[:-1]), steps[-1]
        return _name(table, steps[0], "name"), column_path(table, steps[1:])

    def rules(self, node: Node | None, label: str | None) -> list[Node]:
        rules = []
        for entry in items_of(node) if node else ():
            with self.report.collecting():
                rules.append(self._rule(entry, label))
        return rules

    def _rule(self, entry: Node, label: str | None) -> Node:
        view = View(entry, "a relationship", self.report)
        source, target = view.take("from"), view.take("to")
        view.rest(("id", "type", "description", "customProperties"))
        if target is None or (source is None and label is None):
            key_name = "to" if target is None else "from"
            fix = f"Add it, as in `{key_name}: OBJECT.PROPERTY`."
            raise problem(entry.position, f"The relationship has no `{key_name}`. {fix}")
        key = (
            [self.own_column(name) for name in items_of(source)]
            if source
            else [node_of(entry, label)]
        )
        clause = f"relationships({', '.join(map(text_of, key))})"
        if any(is_remote(text_of(name)) for name in items_of(target)):
            return external(entry, clause, "The parent's contract is on the network.", entry, label)
        try:
            parents = [self.element(name) for name in items_of(target)]
        except MissingFileError:
            return external(entry, clause, "The parent's contract file is missing.", entry, label)
        if len({parent for parent, _ in parents}) != 1:
            message = "`to` must name properties of one object."
            raise problem(target.position, f"{message} Write a relationship for each object.")
        if any("." in column for _, column in parents):
            return external(entry, clause, "The parent's key is a nested field.", entry, label)
        columns = [column for _, column in parents]
        to = node_of(target, parents[0][0])
        return rule_of(
            entry, {"check": "references", "fields": key, "to": to, "to_fields": columns}, clause
        )
