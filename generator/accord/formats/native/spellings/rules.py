"""Rules and service levels, wherever a house style puts them."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from accord.contract.quantities import parse_number
from accord.contract.values import Keys, items_of, squash, text_of
from accord.diagnostics import Report, problem
from accord.formats.native.definitions import USE, Uses
from accord.formats.native.rules import SLA_KEYS, kinds_in, rule_keys
from accord.formats.native.spellings import table
from accord.formats.native.spellings.merging import Merger, overlay, squashed
from accord.formats.shared.building import key_at, lookup, mapping_of, node_of, pairs_of, unrepeated
from accord.yamltree.nodes import Mapping, Node, Scalar, Sequence, is_null

_RULE = squashed(table.RULE)
_LEVEL = squashed(table.SERVICE_LEVEL)
_DAILY = squashed(table.DAILY_VOLUME)
_FLAT = {squash(key): value for key, value in table.FLAT_SERVICE_LEVELS.items()}
_KINDS = {squash(check): kind for check, kind in kinds_in("sla").items()}
KNOWN_KEYS = (*table.FLAT_SERVICE_LEVELS, *kinds_in("sla"), "availability", table.ROW_COUNT_MIN)
_CHECKS = {squash(check): check for check in kinds_in("quality")}
_LISTED, _OF_SCHEMA = "quality", "schema"


def states_a_promise(key: str) -> bool:
    """Whether `Promises.add_key` takes the key."""
    is_known = squash(key) in map(squash, KNOWN_KEYS) or table.LATENCY_PERCENTILE.fullmatch(key)
    return bool(is_known) or key.lower().startswith(tuple(table.QUALITY_PREFIXES))


def _is_sla_key(key: str) -> bool:
    return SLA_KEYS.takes(_RULE.get(squash(key), key)) or states_a_promise(key)


def severity(node: Node) -> Node:
    level = isinstance(node, Scalar) and table.SEVERITIES.get(node.text.strip().lower())
    return node_of(node, level) if level else node


def _with_severity(node: Mapping) -> Mapping:
    node.pairs = [(k, severity(v) if squash(k.text) == "severity" else v) for k, v in node.pairs]
    return node


class Promises:
    """Collects `quality` and `sla` from every place that may hold them."""

    def __init__(self, at: Node, uses: Uses, report: Report) -> None:
        self.uses = uses
        self.report = report
        self.sla = Merger(at, report)
        self._quality: list[tuple[str, Node]] = []
        """Pairs of the key that states a rule, and that rule."""
        self._lists: set[str] = set()
        """The keys that state a whole list of rules, even an empty one."""
        self._row_counts: list[Mapping] = []

    def inherit(self, base: Promises) -> None:
        """Merges in the base's rules.

        A list of rules replaces the base's list. A rule that is one key, such as `null_rate_email`,
        merges with the base's rule of that key.
        """
        self.sla.inherit(base.sla)
        inherited = [(key, rule) for key, rule in base._quality if key not in self._lists]
        places = {key: place for place, (key, _) in enumerate(inherited)}
        for key, rule in self._quality:
            old = inherited[places[key]][1] if key in places else None
            if isinstance(old, Mapping) and isinstance(rule, Mapping):
                inherited[places.pop(key)] = key, overlay(old, rule)
            else:
                inherited.append((key, rule))
        self._quality = inherited
        if base._row_counts:
            first = reduce(overlay, [base._row_counts[0], *self._row_counts[:1]])
            self._row_counts[:1] = [first]

    def add_schemas_rules(self, rules: list[Node]) -> None:
        self._lists.add(_OF_SCHEMA)
        self._quality += [(_OF_SCHEMA, rule) for rule in rules]

    def add_quality(self, node: Node) -> None:
        if isinstance(node, Mapping) and not lookup(node, "check", "rule", USE):
            for key, value in unrepeated(node, self.report):
                with self.report.collecting():
                    self._quality_key(key, value)
            return
        if not is_null(node):
            self._lists.add(_LISTED)
        for item in items_of(node):
            with self.report.collecting():
                self._quality.append((_LISTED, self._rule(item)))

    def _quality_key(self, key: Scalar, value: Node) -> None:
        if squash(key.text) in ("validation", "quality", "rules", "checks"):
            self.add_quality(value)
        elif squash(key.text) in ("sla", "slo"):
            self.add_sla(value)
        elif not self.add_key(key, value):
            forms = " or ".join(f"{prefix}COLUMN" for prefix in table.QUALITY_PREFIXES)
            fix = f"Write {forms}, a service level, or a list of rules that each have `check`."
            raise problem(key.position, f"`{key.text}` is not a rule. {fix}")

    def _resolved(self, node: Node, respell: Callable[[Mapping], Mapping], level: str = "") -> Node:
        """A rule, or the service level `level`, with the definitions that it uses."""
        if not isinstance(node, Mapping):
            return node
        layers, own = self.uses.layers(node, self.report)
        if not layers:
            return respell(own)
        inherited = [respell(layer.definition.own) for layer in layers]
        rule = reduce(overlay, [*inherited, respell(own)] if own.pairs else inherited)
        if keys := rule_keys(level, "sla") if level else _keys_of(rule):
            for layer, stated in zip(layers, inherited, strict=True):
                self.uses.suits(layer, stated, keys.what, keys.takes, self.report)
        self.uses.assembled[rule.position] = layers[-1].definition
        return rule

    def _rule(self, node: Node) -> Node:
        return self._resolved(node, self._respelt_rule)

    def _respelt_rule(self, node: Mapping) -> Mapping:
        written = lookup(node, "rule")
        merged = Merger(node, self.report)
        for key, value in unrepeated(node, self.report):
            if value is written:
                for name, inner in _spelled_out(value).items():
                    merged.put(name, key, node_of(value, inner))
            else:
                merged.put(_RULE.get(squash(key.text), key.text), key, value)
        return _with_severity(merged.node)

    def add_sla(self, node: Node) -> None:
        if not isinstance(node, Mapping) and items_of(node):
            self.report.error(node.position, "Write `sla` as a mapping, like {freshness: 1 day}.")
        if not (isinstance(node, Mapping) and lookup(node, USE)):
            self._add_levels(node)
            return
        layers, own = self.uses.layers(node, self.report)
        merged = Promises(node, self.uses, self.report)
        inherited = [
            layer.definition.own
            for layer in layers
            if self.uses.suits(layer, layer.definition.own, "`sla`", _is_sla_key, self.report)
        ]
        for stated in (*inherited, own):
            base, merged = merged, Promises(node, self.uses, self.report)
            merged._add_levels(stated)
            merged.inherit(base)
        for key, value in merged.sla.node.pairs:
            self.sla.put(key.text, key, value)
        self._quality += merged._quality
        self._row_counts += merged._row_counts

    def _add_levels(self, node: Node) -> None:
        for key, value in unrepeated(node, self.report):
            with self.report.collecting():
                if not self.add_key(key, value):
                    name = _RULE.get(squash(key.text), key.text)
                    self.sla.put(
                        name, key, severity(value) if squash(name) == "severity" else value
                    )

    def add_key(self, key: Scalar, value: Node) -> bool:
        """Returns whether the key states a rule or a service level."""
        name = squash(key.text)
        for prefix, (check, parameter) in table.QUALITY_PREFIXES.items():
            if key.text.lower().startswith(prefix):
                rule = {"check": check, "field": key_at(key, key.text[len(prefix) :])}
                stated = self._rule(_entry(key, value, parameter, rule))
                self._quality.append((key.text.lower(), stated))
                return True
        if name in _FLAT:
            level, parameter, unit = _FLAT[name]
            daily = {"per": "day"} if level == "volume" else {}
            self._put(level, key, _entry(key, value, parameter, daily, unit))
        elif percentile := table.LATENCY_PERCENTILE.fullmatch(key.text):
            self._latency(key, _entry(key, value, "max", {"percentile": percentile[1]}))
        elif name == squash(table.ROW_COUNT_MIN):
            note = f"`{key.text}` counts all of the relation's rows, and not those of one day."
            fix = "To count a day's rows, write `volume: {min: N, per: day}` under `sla`."
            self.report.warn(key.position, f"{note} {fix}")
            self._row_counts.append(_entry(key, value, "min", {"check": "row_count"}))
        elif name == "availability":
            self._availability(key, value)
        elif name in _KINDS:
            self._level(_KINDS[name].check, key, value)
        else:
            return False
        return True

    def _level(self, level: str, key: Scalar, value: Node) -> None:
        short_form = _KINDS[squash(level)].short_form
        if isinstance(value, Sequence):
            entries = [self._normal(level, item) for item in value.items]
            self.sla.put(level, key, node_of(value, entries))
        else:
            self._put(level, key, _entry(key, value, short_form, {}) if short_form else value)

    def _put(self, level: str, key: Scalar, entry: Node) -> None:
        self.sla.put(level, key, self._normal(level, entry))

    def _normal(self, level: str, entry: Node) -> Node:
        return self._resolved(entry, partial(self._respelt_level, level), level)

    def _respelt_level(self, level: str, entry: Mapping) -> Mapping:
        merged = Merger(entry, self.report)
        for key, value in unrepeated(entry, self.report):
            name = squash(key.text)
            if name in _DAILY:
                merged.put("per", key, node_of(key, "day"))
            main = _DAILY.get(name) or _LEVEL.get(name, key.text)
            if main == "expected" and isinstance(value, Scalar):
                value = node_of(value, re.split(r" *(?:-|\u2013|\.\.|to) *", value.text))
            elif level in ("uptime", "completeness") and main == "min":
                value = _percentage(value)
            merged.put(main, key, value)
        return _with_severity(merged.node)

    def _latency(self, key: Scalar, entry: Mapping) -> None:
        """Adds a latency. Several percentiles may be listed, and they share `from` and `to`."""
        old = self.sla.get("latency")
        if old is None or not (isinstance(old, Sequence) or lookup(old, "max")):
            self._put("latency", key, entry)
            return
        ends = [pair for pair in pairs_of(old) if pair[0].text in ("from", "to")]
        entry.pairs += [pair for pair in ends if not lookup(entry, pair[0].text)]
        both = node_of(old, [*items_of(old), self._normal("latency", entry)])
        self.sla.node.pairs[:] = [(k, both if v is old else v) for k, v in self.sla.node.pairs]

    def _availability(self, key: Scalar, value: Node) -> None:
        if isinstance(value, Mapping):
            entry = Merger(value, self.report)
            for name, inner in unrepeated(value, self.report):
                entry.put("min" if squash(name.text) == "uptime" else name.text, name, inner)
            self._put("uptime", key, entry.node)
        elif ":" in (text := text_of(value)):
            deadline = re.sub(r"(?i)\b(daily|by|every day)\b", "", text).strip()
            self._level("available_by", key, node_of(value, deadline))
        else:
            self._level("uptime", key, value)

    def rules(self) -> list[Node]:
        level = self.sla.get("severity")
        for rule in self._row_counts:
            if level and not lookup(rule, "severity"):
                rule.pairs.append((key_at(level, "severity"), level))
        return [*(rule for _, rule in self._quality), *map(_with_severity, self._row_counts)]


def _keys_of(rule: Mapping) -> Keys | None:
    """The keys that a rule may have. None without a valid `check`, which the reader reports."""
    check = _CHECKS.get(squash(getattr(lookup(rule, "check"), "text", "")))
    return rule_keys(check, "quality") if check else None


def _entry(
    key: Scalar, value: Node, parameter: str, more: dict[str, Any], unit: str = ""
) -> Mapping:
    """A bare value as the mapping that it is short for."""
    entry = mapping_of(key, more)
    if isinstance(value, Mapping):
        entry.pairs += pairs_of(value)
        return entry
    if unit and not re.search("[a-z]", text_of(value)):
        value = node_of(value, f"{text_of(value).replace('_', '')} {unit}")
    entry.pairs.append((key_at(value, parameter), value))
    return entry


def _percentage(node: Node) -> Node:
    try:
        return node_of(node, f"{text_of(node)}%") if parse_number(text_of(node)) > 1 else node
    except ValueError:
        return node


def _spelled_out(node: Node) -> dict[str, Any]:
    """The keys of a rule that is written as a phrase, such as `rule: row_count >= 100`."""
    text = text_of(node).strip()
    if found := table.RULE_COMPARISON.fullmatch(text):
        check, column, sign, limit = found[1].lower(), found[2], found[3], found[4]
        subject = {"field": column} if column else {}
        if sign in table.COMPARISONS:
            return {"check": check, **subject, **dict.fromkeys(table.COMPARISONS[sign], limit)}
        if sign in ("!=", "<>"):
            counted = {"of": "nulls", "unit": "percent"} if column else {"of": "rows"}
            limit = limit.rstrip("%") if "%" in limit or not column else f"{limit}e2"
            return {
                "check": "count",
                **subject,
                **counted,
                "min": limit,
                "max": limit,
                "outside": True,
            }
    elif squash(text) in map(squash, kinds_in("quality")):
        return {"check": text}
    elif found := table.RULE_SUFFIX.fullmatch(text):
        named_format = {"format": found[1]} if found[2].lower() == "format" else {}
        return {"check": found[2], "field": found[1], **named_format}
    forms = "row_count >= 100, null_ratio(COLUMN) < 0.1, COLUMN_unique or COLUMN_not_null"
    raise problem(node.position, f"`{text}` is not a rule. Write it like {forms}, or use `check`.")
