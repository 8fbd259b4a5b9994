"""What the search looks through. A page that is opened from disk can load it only as a script."""

from __future__ import annotations

import json
from collections.abc import Iterator

from accord.monitoring.catalog.site import Dashboard, Page, Site

_Entry = tuple[str, str | None, str]
"""What kind of thing a text is, the text, and where on the site it stands."""


def search_index(site: Site) -> str:
    entries = {page.address: _of_contract(page) for page in site.pages}
    entries |= {board.address: _of_dashboard(board) for board in site.dashboards}
    index = {address: [entry for entry in own if entry[1]] for address, own in entries.items()}
    return f"const SEARCH_INDEX = {json.dumps(index, separators=(',', ':'))};\n"


def _of_contract(page: Page) -> Iterator[_Entry]:
    contract, here = page.contract, page.address
    yield "name", contract.title, here
    yield "relation", page.plan.relation.resource.name if page.plan.relation else None, here
    yield "state", page.state, here
    yield "description", contract.description, here
    yield from (("owner", contact.text, here) for contact in page.contacts)
    yield from (
        ("consumer", consumer.team, f"{here}#consumers") for consumer in contract.all_consumers
    )
    for dashboard in page.dashboards:
        for name in dict.fromkeys((dashboard.name, dashboard.node["name"])):
            yield "dashboard", name, dashboard.address
    for column in page.columns:
        place = f"{here}#{page.anchors[column.label.lower()]}"
        yield "column", column.label, place
        yield f"column {column.label}", column.description, place


def _of_dashboard(dashboard: Dashboard) -> Iterator[_Entry]:
    for name in dict.fromkeys((dashboard.name, dashboard.node["name"])):
        yield "name", name, dashboard.address
    yield "description", dashboard.node.get("description"), dashboard.address
    yield from (("owner", contact.text, dashboard.address) for contact in dashboard.contacts)
