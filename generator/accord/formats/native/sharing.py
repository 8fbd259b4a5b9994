"""The definitions that a document holds, and how what they supply is traced back to them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from accord.contract.values import NAME, Keys, deferred, items_of, squash
from accord.diagnostics import Diagnostic, Position, Report, count, problem
from accord.formats.native.columns import COLUMN_KEYS
from accord.formats.native.contract import CONTRACT_KEYS
from accord.formats.native.definitions import (
    DEFINITIONS,
    USE,
    Definition,
    Definitions,
    Layer,
    UseFault,
    Uses,
)
from accord.formats.native.rules import SLA_KEYS, kinds_in, rule_keys
from accord.formats.native.spellings import table
from accord.formats.native.spellings.columns import is_column_key, respelt_column
from accord.formats.native.spellings.contract import (
    is_contract_key,
    try_as_contract,
    without_wrappers,
)
from accord.formats.registry import formats
from accord.formats.shared.building import lookup, pairs_of
from accord.formats.shared.links import Links
from accord.formats.strangers import what_it_is
from accord.yamltree.nodes import Mapping, Node, is_null, with_pairs

_RULE_SPELLINGS = (*table.SERVICE_LEVEL, *table.DAILY_VOLUME, "rule")


@cache
def definition_keys() -> Keys:
    """The keys that a definition may have: those of a contract, a column, `sla` or a rule."""
    rules = (rule_keys(check, where) for where in ("quality", "sla") for check in kinds_in(where))
    names = [
        name for keys in (COLUMN_KEYS, CONTRACT_KEYS, SLA_KEYS, *rules) for name in keys.values
    ]
    return Keys("a definition", dict.fromkeys((*names, USE), deferred({})))


def section_of(document: Node) -> Node | None:
    """A document's `definitions`, unless they belong to another format, such as JSON Schema."""
    pairs = without_wrappers(document, Report())
    section = next((value for key, value in pairs if squash(key.text) == DEFINITIONS), None)
    if section is None or any(found.recognises(document) for found in formats().values()):
        return None
    return None if what_it_is(document) else section


def is_only_definitions(document: Node) -> bool:
    keys = (key.text.lower() for key, _ in without_wrappers(document, Report()))
    return all(key in (DEFINITIONS, "description") or key.startswith("x-") for key in keys)


def check_keys(definition: Definition) -> None:
    """Checks a definition's keys.

    Its values are read where it is used, since their meaning depends on the place.
    """
    NAME.read(definition.key)
    body, report = definition.body, Report()
    if not isinstance(body, Mapping):
        message = f"Write `{definition.name}` as a mapping, such as {{type: integer, min: 0}}."
        raise problem(definition.key.position, message)
    main = [pair for pair in pairs_of(body) if not _is_other_spelling(pair[0].text)]
    definition_keys().read(with_pairs(body, main), report)
    report.stop_on_errors()


def _is_other_spelling(key: str) -> bool:
    is_of_rule = squash(key) in map(squash, _RULE_SPELLINGS)
    return not definition_keys().takes(key) and (
        is_of_rule or is_column_key(key) or is_contract_key(key)
    )


def check_section(section: Node, definitions: Definitions, links: Links, report: Report) -> None:
    """Finds what is wrong with definitions whether or not a contract uses them."""
    if not isinstance(section, Mapping) and not is_null(section):
        example = "{money: {type: integer, min: 0}}"
        report.error(section.position, f"Write `{DEFINITIONS}` as a mapping, such as {example}.")
    for key, body in pairs_of(section):
        with report.collecting():
            check_keys(Definition(key, body))
            definition, uses, tried = definitions.find(key), Uses(definitions), Report()
            report.errors += definitions.repeats[definition]
            definitions.chain(definition)
            names = [name.text for name, _ in definition.own.pairs]
            if all(map(is_column_key, names)):
                uses.as_column(Layer(key, definition), respelt_column, tried)
            else:
                try_as_contract(definition.own, Links(links.root), uses, tried)
            report.errors += (error for error in tried.errors if isinstance(error, UseFault))


def _holder(position: Position, uses: Uses) -> Definition | None:
    return next((used for used in uses.used.values() if used.span.holds(position)), None)


def inherited_keys(contract: Node, uses: Uses) -> dict[Position, dict[str, Position]]:
    """By each clause's position, the keys that the clause takes from a definition elsewhere."""
    found = {}
    for place, value in _clauses(contract):
        home = _holder(place, uses)
        keys = {
            key.text: key.position
            for key, _ in pairs_of(value)
            if _holder(key.position, uses) not in (None, home)
        }
        if keys:
            found[place] = keys
    return found


def _clauses(contract: Node) -> Iterator[tuple[Position, Node]]:
    """The clauses that hold several keys. Each key of a column is a clause of its own."""
    for key, value in pairs_of(contract):
        if key.text == "quality":
            yield from ((rule.position, rule) for rule in items_of(value))
        elif key.text != "sla":
            yield key.position, value
    for key, value in pairs_of(lookup(contract, "sla")):
        levels = items_of(value)
        yield from (((level if len(levels) > 1 else key).position, level) for level in levels)


@dataclass(frozen=True)
class _Shared(UseFault):
    """An error that other contracts may have met too, through the same definition."""

    definition: Definition
    contract: Position


def traced(error: Diagnostic, contract: Position, uses: Uses) -> Diagnostic:
    if error.position is None or isinstance(error, UseFault):
        return error
    definition = _holder(error.position, uses) or uses.assembled.get(error.position)
    return _Shared(error.position, error.message, definition, contract) if definition else error


def each_once(errors: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    """Reports an error that comes from a definition once, naming the contracts that met it."""
    groups: dict[tuple[Position | None, str], list[Diagnostic]] = {}
    for error in errors:
        place = error.position
        if isinstance(error, _Shared) and place and not error.definition.span.holds(place):
            place = error.definition.key.position
        groups.setdefault((place, error.message), []).append(error)
    for first, *others in groups.values():
        if not isinstance(first, _Shared):
            yield first
            continue
        name, span = first.definition.name, first.definition.span
        contracts = {other.contract for other in others if isinstance(other, _Shared)}
        number = len(contracts - {first.contract})
        more = f" and {count(number, 'other contract')}" if number else ""
        if first.position and span.holds(first.position):
            trace = f"`{name}` is used by {first.contract.file}{more}."
        else:
            trace = f"`{name}`, at {span.start}, is used here{more.replace('and', 'and by', 1)}."
        yield UseFault(first.position, f"{first.message} {trace}")
