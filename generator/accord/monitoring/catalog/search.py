"""The texts that the search looks through.

A page that is opened from disk can't fetch a file, so the index is written as a script.
"""

from __future__ import annotations

import json
from collections import defaultdict
from typing import Literal

from accord.monitoring.catalog.contract_page import Page
from accord.monitoring.catalog.dashboard_page import Dashboard
from accord.monitoring.catalog.prose import plain, tags_of
from accord.monitoring.catalog.site import Site
from accord.monitoring.catalog.sunsets import Sunset

_Group = Literal["names", "columns", "labels", "prose", "keywords"]


class _Entries:
    """One page's texts, in the groups by which `search.js` ranks a match.

    An entry is `[kind, text, link]`, such as `["column", "amount", "#column-4"]`. A keyword's entry
    also lists the words that find it. Only a whole word does, so `id` does not find `valid`.
    """

    def __init__(self) -> None:
        self.groups: dict[_Group, list[list[str | list[str]]]] = defaultdict(list)

    def add(self, group: _Group, kind: str, text: str | None, link: str = "") -> None:
        if text:
            self.groups[group].append([kind, plain(text), link])

    def add_keyword(self, kind: str, text: str, link: str, *words: str) -> None:
        self.groups["keywords"].append([kind, text, link, list(words)])


def search_index(site: Site) -> str:
    index = {page.address: _of_contract(page).groups for page in site.pages}
    index |= {board.address: _of_dashboard(board).groups for board in site.dashboards}
    return f"const SEARCH_INDEX = {json.dumps(index, separators=(',', ':'))};\n"


def _of_contract(page: Page) -> _Entries:
    contract, entries = page.contract, _Entries()
    entries.add("names", "name", contract.name)
    if page.plan.relation and page.plan.relation.resource.name != contract.name:
        entries.add("names", "relation", page.plan.relation.resource.name)
    entries.add("labels", "version", str(contract.version or ""), "#versions")
    entries.add_keyword("state", page.state, "", page.state)
    entries.add("prose", "description", contract.description)
    for tag in tags_of(contract.documentation):
        entries.add("labels", "tag", tag)
    for contact in page.contacts:
        entries.add("labels", "owner", contact.text)
    for consumer in contract.all_consumers:
        entries.add("labels", "consumer", consumer.team, "#consumers")
    for dashboard in page.dashboards:
        for name in dashboard.names:
            entries.add("prose", "dashboard", name, dashboard.address)
    for sunset in page.sunsets:
        _add_sunset(entries, page, sunset)
    _add_columns(entries, page)
    return entries


def _add_columns(entries: _Entries, page: Page) -> None:
    for column in page.columns:
        label, link = column.label, f"#{page.anchor(column.label)}"
        entries.add("columns", "deprecated column" if column.deprecated else "column", label, link)
        entries.add("prose", f"column {label}", column.description, link)
        for tag in tags_of(column.documentation):
            entries.add("labels", f"tag of {label}", tag, link)
        if classification := column.meaning.get("classification"):
            entries.add("labels", f"classification of {label}", str(classification), link)
        if column.is_sensitive:
            entries.add_keyword("sensitive column", label, link, "sensitive", "pii")


def _add_sunset(entries: _Entries, page: Page, sunset: Sunset) -> None:
    name = sunset.column.label if sunset.column else page.contract.title
    link = f"#{page.anchor(name)}" if sunset.column else "#versions"
    days = [str(sunset.day)] if sunset.day else []
    text = ", with its sunset on ".join([name, *days])
    entries.add_keyword("deprecated", text, link, "deprecated", "sunset", *days)


def _of_dashboard(dashboard: Dashboard) -> _Entries:
    entries = _Entries()
    for name in dashboard.names:
        entries.add("names", "name" if name == dashboard.name else "exposure", name)
    entries.add_keyword("state", dashboard.state, "", dashboard.state)
    entries.add("prose", "description", dashboard.node.get("description"))
    for tag in tags_of(dashboard.node):
        entries.add("labels", "tag", tag)
    for contact in dashboard.contacts:
        entries.add("labels", "owner", contact.text)
    return entries
