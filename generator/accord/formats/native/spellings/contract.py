"""A contract in any house style, as the main spelling."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from accord.contract.model import RESOURCE_KINDS
from accord.contract.values import VERSION, items_of, squash, text_of
from accord.diagnostics import InputError, Report, nearest
from accord.formats.avro import is_avro
from accord.formats.native.contract import CONTRACT_KEYS, OWNER_KEYS
from accord.formats.native.definitions import DEFINITIONS, USE, Uses
from accord.formats.native.spellings import rules, table
from accord.formats.native.spellings.columns import columns
from accord.formats.native.spellings.merging import (
    Merger,
    long_owner,
    overlay,
    overlay_pair,
    same_meaning,
    squashed,
)
from accord.formats.registry import Schema, inline_columns, referenced_columns
from accord.formats.shared.building import key_at, lookup, mapping_of, node_of, pairs_of, unrepeated
from accord.formats.shared.links import Links
from accord.yamltree.nodes import Mapping, Node, Pair, Scalar, Sequence, is_null, with_pairs

_TOP = squashed(table.TOP)
_MAIN = {squash(key) for key in CONTRACT_KEYS.values}
_OTHER_KEYS = (*table.TOP, *rules.KNOWN_KEYS, "validation", "schema_ref", "compatibility")
_OTHER_KEYS += (USE, DEFINITIONS)
_KNOWN = _MAIN | set(map(squash, (*_OTHER_KEYS, *table.NAMES, "kind"))) - {DEFINITIONS}


def is_contract_key(key: str) -> bool:
    return squash(key) in _KNOWN or rules.states_a_promise(key)


def main_spelling(node: Node, default_name: str, links: Links, uses: Uses, report: Report) -> Node:
    if not isinstance(node, Mapping):
        return node
    pairs = [pair for pair in without_wrappers(node, report) if squash(pair[0].text) != DEFINITIONS]
    layers, own = uses.layers(Mapping(node.file, node.line, node.column, pairs), report)
    contract = _Respelling(node, links, uses, report)
    contract.add_all(own.pairs)
    inherited = None
    for layer in layers:
        if uses.suits(layer, layer.definition.own, "a contract", is_contract_key, report):
            base, inherited = inherited, _Respelling(node, links, uses, report)
            inherited.add_all(without_wrappers(layer.definition.own, report))
            # Messages place a contract at its name, so an inherited name is placed at the `use`.
            inherited.names = {
                k: (key_at(layer.use, k), v) for k, (_, v) in inherited.names.items()
            }
            inherited.inherit(base)
    contract.inherit(inherited)
    return contract.finish(default_name)


def try_as_contract(stated: Mapping, links: Links, uses: Uses, report: Report) -> None:
    """Reads a definition as a contract, to find a bad `use` in its columns and rules."""
    _Respelling(stated, links, uses, report).add_all(without_wrappers(stated, report))


def without_wrappers(node: Node, report: Report) -> Iterator[Pair]:
    for key, value in unrepeated(node, report):
        name = squash(key.text)
        inner = lookup(value, "fields", "columns") if _TOP.get(name, name) == "schema" else None
        is_list = isinstance(inner, Sequence | Mapping) and not isinstance(
            lookup(inner, "type"), Scalar
        )
        if (is_list and not is_avro(value)) or (
            name in map(squash, table.WRAPPERS) and pairs_of(value)
        ):
            yield from without_wrappers(value, report)
        else:
            yield key, value


class _Respelling:
    def __init__(self, node: Mapping, links: Links, uses: Uses, report: Report) -> None:
        self.node = node
        self.links = links
        self.uses = uses
        self.report = report
        self.top = Merger(node, report)
        self.promises = rules.Promises(node, uses, report)
        self.names: dict[str, Pair] = {}
        self.owners: list[Pair] = []
        self.consumers: list[Pair] = []
        self.schema_ref: Node | None = None
        self.closed: Node | None = None

    def inherit(self, base: _Respelling | None) -> None:
        if base is None:
            return
        if self.top.get("schema") is None:
            self.closed = base.closed
        else:
            self.promises.add_schemas_rules([])
        self.top.inherit(base.top)
        self.promises.inherit(base.promises)
        self.names = base.names | self.names
        if self.owners and base.owners:
            own = key_at(self.owners[0][0], "owner"), _owner([value for _, value in self.owners])
            self.owners = [overlay_pair(_owner([value for _, value in base.owners]), own)]
        self.owners = self.owners or base.owners
        self.consumers = self.consumers or base.consumers
        self.schema_ref = self.schema_ref or base.schema_ref

    def add_all(self, pairs: Iterable[Pair]) -> None:
        for key, value in pairs:
            with self.report.collecting():
                self.add(key, value)

    def add(self, key: Scalar, value: Node) -> None:
        name = _TOP.get(squash(key.text), squash(key.text))
        if name in table.NAMES and name not in self.names:
            self.names[name] = key, value
        elif name in ("owner", "consumers"):
            (self.owners if name == "owner" else self.consumers).append((key, value))
        elif name in ("quality", "validation"):
            self.promises.add_quality(value)
        elif name == "sla":
            self.promises.add_sla(value)
        elif name == "schema":
            self._add_schema(key, value)
        elif name == "schemaref":
            self.schema_ref = value
        elif name in ("compatibility", "changes"):
            policy = mapping_of(key, {name: value}) if name == "compatibility" else value
            self.top.put("changes", key, _policy(policy))
        elif name == "kind" and squash(text_of(value)) == "datacontract":
            return
        elif name in _MAIN or not (self.promises.add_key(key, value) or self._misspelt(key)):
            self.top.put(key.text, key, value)

    def _misspelt(self, key: Scalar) -> bool:
        """Reports a near miss of a house-style key. The reader suggests only main spellings."""
        meant = nearest(key.text, [*CONTRACT_KEYS.values, *_OTHER_KEYS])
        if meant not in _OTHER_KEYS or key.text.lower().startswith("x-"):
            return False
        message = f"`{key.text}` is not a key of a contract. Did you mean `{meant}`?"
        self.report.error(key.position, message)
        return True

    def _add_schema(self, key: Scalar, value: Node) -> None:
        policy = lookup(value, "compatibility")
        if isinstance(value, Mapping) and isinstance(policy, Scalar) and _compatibility(policy):
            self.add(key_at(policy, "compatibility"), policy)
            value = with_pairs(value, [pair for pair in value.pairs if pair[1] is not policy])
        if inline := inline_columns(value, self.links, self.report):
            value = self._take(inline)
        self.top.put("schema", key, columns(value, self.uses, self.report))

    def _take(self, schema: Schema) -> Node:
        self.promises.add_schemas_rules(schema.rules)
        self.closed = schema.closed
        return schema.columns

    def finish(self, default_name: str) -> Node:
        top = self.top
        with self.report.collecting():
            default_name = self._identify(default_name)
        if self.schema_ref:
            self._read_schema_ref(self.schema_ref, default_name)
        if self.closed and not lookup(top.get("enforcement"), "columns"):
            self._close(self.closed)
        if self.owners:
            top.put("owner", self.owners[0][0], _owner([value for _, value in self.owners]))
        if self.consumers:
            listed = [item for _, value in self.consumers for item in items_of(value)]
            top.put("consumers", self.consumers[0][0], node_of(self.consumers[0][1], listed))
        sections = {"quality": self.promises.rules(), "sla": self.promises.sla.node}
        top.node.pairs += mapping_of(self.node, sections).pairs
        return top.node

    def _close(self, at: Node) -> None:
        pairs, stated = self.top.node.pairs, self.top.get("enforcement")
        closed = mapping_of(at, {"columns": "closed"})
        if isinstance(stated, Mapping):
            pairs[:] = [(k, overlay(closed, stated) if v is stated else v) for k, v in pairs]
        elif stated is None:
            pairs.append((key_at(at, "enforcement"), closed))

    def _identify(self, default_name: str) -> str:
        top = self.top
        given = [(name, *self.names[name]) for name in table.NAMES if name in self.names]
        fallback = ("name", key_at(self.node, "name"), node_of(self.node, default_name))
        if top.get("version") is None and (latest := _highest_version(top.get("changelog"))):
            top.put("version", key_at(latest, "version"), latest)
        bound = any(top.get(kind) for kind in (*RESOURCE_KINDS, "relation"))
        for index, (spelling, key, value) in enumerate(given or [fallback]):
            name = text_of(value).strip()
            if suffix := table.MAJOR_SUFFIX.fullmatch(name):
                name = suffix[1]
                self._major(key, int(suffix[2]))
            if spelling in ("dataset", "entity") and not bound and (index or "." in name):
                top.put("relation", key, node_of(value, name))
                bound = True
            elif index:
                top.put(f"x-{spelling}", key, value)
            if index == 0:
                default_name = name.rpartition(".")[2] if spelling == "dataset" else name
                if given or suffix:
                    top.put("name", key, node_of(value, default_name))
        return default_name

    def _major(self, key: Scalar, major: int) -> None:
        stated = self.top.get("version")
        if stated is None:
            self.top.put("version", key, node_of(key, f"{major}.0.0"))
        elif VERSION.read(stated).major != major:
            message = f"The name says v{major}, but the version is {text_of(stated)}."
            self.report.error(key.position, f"{message} Remove `-v{major}` from the name.")

    def _read_schema_ref(self, reference: Node, name: str) -> None:
        beside = self.top.get("schema")
        found = self._take(referenced_columns(reference, name, self.links, self.report))
        pairs = self.top.node.pairs
        pairs[:] = [pair for pair in pairs if pair[1] is not beside]
        pairs.append((key_at(reference, "schema"), _overlaid(found, beside, self.report)))


def _overlaid(found: Node, beside: Node | None, report: Report) -> Node:
    """What the contract says about a column adds to the schema file's, or takes its place."""
    by_name = {text_of(lookup(c, "name") or c).lower(): c for c in items_of(found)}
    for column in items_of(beside) if beside else ():
        name = lookup(column, "name") or column
        base = by_name.get(text_of(name).lower())
        if not isinstance(base, Mapping):
            close = nearest(text_of(name), by_name)
            fix = f"Did you mean `{close}`?" if close else "Add it to that file, or remove it here."
            report.error(name.position, f"`schema_ref` has no column `{text_of(name)}`. {fix}")
            continue
        for key, value in unrepeated(column, report):
            old = lookup(base, key.text)
            if old and squash(key.text) == "fields":
                value = _overlaid(old, value, report)
            if squash(key.text) != "name":
                base.pairs = [pair for pair in base.pairs if pair[1] is not old] + [(key, value)]
    return found


def _compatibility(node: Scalar) -> str | None:
    found = table.COMPATIBILITY.fullmatch(squash(node.text))
    return found[1] if found else "none" if squash(node.text) == "none" else None


def _policy(node: Node) -> Node:
    stated = lookup(node, "compatibility")
    if (
        isinstance(node, Mapping)
        and isinstance(stated, Scalar)
        and (main := _compatibility(stated))
    ):
        return with_pairs(
            node, [(k, node_of(v, main) if v is stated else v) for k, v in node.pairs]
        )
    return node


def _highest_version(changelog: Node | None) -> Node | None:
    versions = []
    for entry in items_of(changelog) if changelog else ():
        if version := lookup(entry, "version"):
            with suppress(InputError):
                versions.append((VERSION.read(version), version))
    return max(versions, key=lambda pair: pair[0])[1] if versions else None


def _owner(nodes: list[Node]) -> Node:
    """Merges several statements of the owner. A second value for a key goes into `contacts`."""
    if len(nodes) == 1:
        return nodes[0]
    known = {squash(key) for key in OWNER_KEYS.values}
    details: dict[str, Pair] = {}
    contacts: list[Node] = []
    for node in nodes:
        if isinstance(node, Scalar) and not is_null(node):
            node = long_owner(node)
        for key, value in pairs_of(node):
            first = details.setdefault(squash(key.text), (key, value))[1]
            if squash(key.text) == "contacts":
                contacts += items_of(value)
            elif (
                first is not value and squash(key.text) in known and not same_meaning(first, value)
            ):
                contacts.append(mapping_of(key, {key.text: value}))
    owner = mapping_of(nodes[0], {"contacts": contacts or None})
    owner.pairs[:0] = [pair for name, pair in details.items() if name != "contacts"]
    return owner
