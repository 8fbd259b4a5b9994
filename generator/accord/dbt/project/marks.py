"""Whether dbt's YAML marks a column as sensitive."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from accord.contract.sensitivity import sensitive_mark
from accord.dbt.project.project import as_mapping
from accord.dbt.project.resources import Resource


def mark_of(documented: Mapping[str, Any], only_users: bool = False) -> str | None:
    """What makes a column in dbt's YAML sensitive, or None.

    With `only_users`, what `generate` has copied there from a contract does not count.
    """
    places = [documented, as_mapping(documented.get("config"))]
    if not only_users:
        places += [as_mapping(as_mapping(place.get("meta")).get("accord")) for place in places]
    return next(filter(None, map(sensitive_mark, places)), None)


def marked_columns(resource: Resource) -> set[str]:
    """The sensitive columns of all the resource's versions, in lower case."""
    if (entry := resource.entry) is None:
        return set()
    lists = [
        entry.get("columns"),
        *(as_mapping(v).get("columns") for v in entry.get("versions") or ()),
    ]
    columns = (as_mapping(column) for listed in lists for column in listed or ())
    return {str(column.get("name")).strip('"`').lower() for column in columns if mark_of(column)}
