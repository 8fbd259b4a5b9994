"""ODCS slaProperties."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from accord.contract.quantities import parse_duration
from accord.contract.values import squash, text_of
from accord.diagnostics import Report, nearest, problem
from accord.formats.shared.building import View, external, mapping_of, node_of
from accord.yamltree.nodes import Node

LEVELS = {
    "latency": ("freshness", "max_age"),
    "retention": ("retention", "max_age"),
    "timeOfAvailability": ("available_by", "time"),
    "availability": ("uptime", "min"),
}
_SYNONYMS = {"ly": "latency", "freshness": "latency", "re": "retention", "av": "availability"}
_BY_NAME = {squash(name): name for name in LEVELS} | _SYNONYMS
_OTHERS = ("generalAvailability", "frequency", "endOfSupport", "endOfLife", "throughput")
_DOCUMENTATION = "id valueExt driver scheduler schedule customProperties authoritativeDefinitions"


class ServiceLevels:
    """The service levels of one schema object.

    `locate` finds an element's column, or says why not.
    """

    def __init__(self, locate: Callable[[Node], Node | str | None], report: Report) -> None:
        self.locate = locate
        self.report = report
        self.levels: dict[str, list[Node]] = {}
        self.others: list[Node] = []

    def add(self, entry: Node, default_element: Node | None) -> None:
        view = View(entry, "an SLA property", self.report)
        name, value, unit = view.text("property"), view.take("value"), view.text("unit")
        element, description = view.take("element") or default_element, view.take("description")
        view.rest(_DOCUMENTATION.split())
        if name is None:
            raise problem(entry.position, "The SLA entry has no `property`. Add it.")
        known = _BY_NAME.get(squash(name))
        meant = None if known else nearest(name, [*LEVELS, "freshness", *_OTHERS], 0.8)
        if meant and meant not in _OTHERS:
            raise problem(
                entry.position, f"`{name}` is not an SLA property. Did you mean `{meant}`?"
            )
        limit = known and value and _limit(known, text_of(value).strip(), unit)
        elements = (
            [node_of(element, name) for name in text_of(element).split(",")] if element else []
        )
        for column in [self.locate(name) for name in elements] or [entry]:
            if column is None:
                continue
            if not known or not limit or (isinstance(column, str) and known != "availability"):
                reason = "Accord can't read its value." if known and not limit else str(column)
                reason = reason if known else "It is not about what a table holds."
                self.others.append(external(entry, f"sla.{name}", reason, entry))
                continue
            level, parameter = LEVELS[known]
            field = column if column is not entry and level != "uptime" else None
            values: dict[str, Any] = {parameter: limit, "field": field, "description": description}
            self.levels.setdefault(level, []).append(mapping_of(entry, values))


def _limit(name: str, value: str, unit: str | None) -> str | None:
    if name == "availability":
        number = re.fullmatch(r"(\d+(?:\.\d+)?) *(%?)", value)
        return number and (f"{number[1]}%" if number[2] or unit or float(number[1]) > 1 else value)
    if name == "timeOfAvailability":
        found = re.fullmatch(
            r"(\d\d?:\d\d(?::\d\d)?) *(?:([-+])(\d\d):?00|([A-Za-z][\w/+-]*))?", value
        )
        if found and found[2]:
            # The signs of the Etc zones are the reverse of an offset's.
            return f"{found[1]} Etc/GMT{'+' if found[2] == '-' else '-'}{int(found[3])}"
        return found and f"{found[1]} {found[4] or 'UTC'}"
    try:
        return str(parse_duration(f"{value} {unit or ''}"))
    except ValueError:
        return None
