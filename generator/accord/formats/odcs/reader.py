"""An ODCS document, as one contract for each schema object."""

from __future__ import annotations

from typing import Any

from accord.contract.types import DATED, Family
from accord.contract.values import items_of, text_of
from accord.diagnostics import Report, problem
from accord.formats.native.contract import ROLE
from accord.formats.odcs.columns import CARRIED, ELEMENT_DOCUMENTATION, Properties
from accord.formats.odcs.references import Relationships
from accord.formats.odcs.sla import ServiceLevels
from accord.formats.shared import standards
from accord.formats.shared.building import View, external, lookup, mapping_of, node_of, pairs_of
from accord.formats.shared.constraints import type_of
from accord.formats.shared.links import Links
from accord.formats.shared.quality import Quality
from accord.yamltree.nodes import Mapping, Node, Scalar

CARRIED_OBJECT = "x-odcs-object"
_DOCUMENTATION = """id name tenant servers dataProduct domain context description support price team
roles authoritativeDefinitions customProperties contractCreatedTs""".split()
_OBJECT_DOCUMENTATION = [
    *ELEMENT_DOCUMENTATION,
    *"physicalType dataGranularityDescription context deprecated tags".split(),
]


def translate_odcs(document: Node, default_name: str, links: Links, report: Report) -> list[Node]:
    top = View(document, "an ODCS contract", report)
    api = top.take("apiVersion")
    if not (api and text_of(api).lstrip("vV").startswith("3")):
        fix = "Convert the file to one of them, and state it, as in `apiVersion: v3.1.0`."
        raise problem((api or document).position, f"Accord reads ODCS 3.0 to 3.2. {fix}")
    top.take("kind")
    settings = standards.take_settings(top)
    shared = {
        "version": standards.version_of(top.take("version"), report),
        "status": standards.status_of(top.take("status"), report),
        "tags": top.take("tags"),
        "owner": _owner(document),
    }
    readers, odd_roles = _readers(top.peek("roles"))
    schema, sla, default_element = map(top.take, ("schema", "slaProperties", "slaDefaultElement"))
    carried = top.rest(_DOCUMENTATION)
    tables = items_of(schema) if schema else []
    name = lookup(document, "name", "id") or node_of(document, default_name)

    contracts: list[Node] = []
    for table in tables or [mapping_of(document, {"name": name})]:
        with report.collecting():
            contract = _Object(document, table, tables, links, report)
            values = contract.values(sla, default_element)
            values["quality"] += odd_roles
            values["description"] = values["description"] or _purpose(carried.get("description"))
            values |= {"access": {"read": readers} if readers else None, **shared}
            values[CARRIED] = _beyond(carried, values, readers) or None
            values = standards.with_settings(values, [*settings, *contract.settings])
            contracts.append(mapping_of(table, values))
    return contracts


def _purpose(description: Node | None) -> Node | None:
    return description if isinstance(description, Scalar) else lookup(description, "purpose")


def _beyond(
    carried: dict[str, Node], values: dict[str, Any], readers: list[Node]
) -> dict[str, Node]:
    """The carried ODCS keys, without those that the contract's own keys already say in full."""
    name = text_of(values["name"])
    roles = items_of(carried["roles"]) if "roles" in carried else []
    said = {
        "id": getattr(carried.get("id"), "text", None) == name,
        "name": getattr(carried.get("name"), "text", None) == name,
        "team": [key.text for key, _ in pairs_of(carried.get("team"))] == ["name"],
        "roles": len(roles) == len(readers) and all(len(pairs_of(role)) == 2 for role in roles),
    }
    return {key: value for key, value in carried.items() if not said.get(key)}


def _owner(document: Node) -> Node | None:
    team = lookup(document, "team")
    members = items_of(
        (lookup(team, "members") if isinstance(team, Mapping) else team) or node_of(document, [])
    )
    current = [member for member in members if not lookup(member, "dateOut")]
    leads = [m for m in current if "owner" in getattr(lookup(m, "role"), "text", "").lower()]
    lead = lookup(leads[0], "username") if leads else None
    details: dict[str, Any] = {"email" if lead and "@" in text_of(lead) else "name": lead}
    for channel in items_of(lookup(document, "support") or node_of(document, [])):
        tool, url = (getattr(lookup(channel, key), "text", "") for key in ("tool", "url"))
        if tool.lower() == "slack":
            details.setdefault("slack_channel", lookup(channel, "channel"))
        elif url.startswith("mailto:") and not details.get("email"):
            details["email"] = url.removeprefix("mailto:")
    details["contacts"] = list(filter(None, (lookup(m, "username") for m in current))) or None
    return standards.owner_of(team or document, lookup(team, "name"), **details)


def _readers(roles: Node | None) -> tuple[list[Node], list[Node]]:
    readers, others = [], []
    for role in items_of(roles) if roles else ():
        name, access = lookup(role, "role"), getattr(lookup(role, "access"), "text", "")
        if isinstance(name, Scalar) and "read" in access.lower() and ROLE.fullmatch(name.text):
            readers.append(name)
        else:
            reason = "Accord grants only read access, to roles with plain names."
            others.append(external(role, f"roles.{getattr(name, 'text', '')}", reason, role))
    return list(readers), others


class _Object:
    def __init__(
        self, document: Node, table: Node, tables: list[Node], links: Links, report: Report
    ) -> None:
        self.table = table
        self.tables = tables
        self.report = report
        self.view = View(table, "an ODCS schema object", report)
        self.settings = standards.take_settings(self.view)
        self.references = Relationships(document, table, links, report)
        self.columns: list[Node] = []

    def values(self, sla: Node | None, default_element: Node | None) -> dict[str, Any]:
        view = self.view
        name, physical = view.take("name"), view.take("physicalName")
        if name is None:
            raise problem(self.table.position, "The schema object has no `name`. Add it.")
        quality = Quality(self.report, _names(self.table), self.references.own_column, True)
        properties = Properties(quality, self.references, self.report)
        self.columns = properties.read(view.take("properties"))
        rules = properties.columns.rules + self.references.rules(view.take("relationships"), None)
        rules += quality.rules(view.take("quality"), None)
        levels = ServiceLevels(self._locate, self.report)
        for entry in items_of(sla) if sla else ():
            with self.report.collecting():
                levels.add(entry, default_element)
        description = view.take("description")
        view.take("logicalType")
        return {
            "name": name,
            "relation": physical if physical and text_of(physical) != text_of(name) else None,
            "description": description,
            "schema": self.columns,
            "quality": rules + levels.others,
            "sla": levels.levels or None,
            "x-measures": properties.measures or None,
            CARRIED_OBJECT: view.rest(_OBJECT_DOCUMENTATION) or None,
        }

    def _locate(self, element: Node) -> Node | str | None:
        """An SLA element's column, or the reason why it can't serve.

        None if it is another object's.
        """
        text = text_of(element).strip()
        owner = self.references.element(element)[0] if "/" in text else text.partition(".")[0]
        if any(owner.lower() in _names(t) for t in self.tables if t is not self.table):
            return None
        column = self.references.own_column(element)
        found = [
            c for c in self.columns if getattr(lookup(c, "name"), "text", "") == text_of(column)
        ]
        if not found:
            return f"`{text}` is not a column of this object."
        if "." in text and owner.lower() not in _names(self.table):
            meant = f"{_names(self.table)[0]}.{text_of(column)}"
            message = f"No object is called `{owner}`, so Accord reads this as `{meant}`."
            self.report.warn(element.position, f"{message} Write that, if it is what you mean.")
        dated = type_of({"type": lookup(found[0], "type")}).family in {*DATED, Family.ANY}
        return column if dated else f"`{text}` is not a date or a timestamp."


def _names(table: Node) -> list[str]:
    found = (lookup(table, key) for key in ("name", "physicalName"))
    return [name.text.lower() for name in found if isinstance(name, Scalar)]
