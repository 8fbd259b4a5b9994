"""The config that Accord's tests must state, because dbt_project.yml would weaken them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from accord.dbt.project.project import as_mapping
from accord.dbt.project.resources import Resource

# The values under which a test checks its rule in full. A test can't unset `where` or `limit`, so
# those get harmless values.
_NEUTRAL = {
    "severity": "error",
    "error_if": "!=0",
    "warn_if": "!=0",
    "fail_calc": "count(*)",
    "enabled": True,
    "where": "1 = 1",
    "limit": 2**31 - 1,
}


def pinned_config(resource: Resource) -> dict[str, Any]:
    """The neutral value of each test config that dbt_project.yml sets.

    Config that is added later is caught by macros/runtime/weakening.sql.
    """
    project = resource.project.parent or resource.project
    sections = (as_mapping(project.data.get(key)) for key in ("tests", "data_tests"))
    weakening = {
        key
        for section in sections
        for key, value in _settings(section, resource)
        if value is not None and _plain(value) != _plain(_NEUTRAL.get(key))
    }
    return {key: neutral for key, neutral in _NEUTRAL.items() if key in weakening}


def _plain(value: Any) -> str:
    return str(value).lower().replace(" ", "")


def _settings(block: dict[str, Any], resource: Resource) -> Iterator[tuple[str, Any]]:
    for key, value in block.items():
        if key.startswith("+") or not isinstance(value, dict):
            yield key.lstrip("+").strip(), value
        elif _could_select(key, resource):
            yield from _settings(value, resource)


def _could_select(key: str, resource: Resource) -> bool:
    """Whether a key in dbt_project.yml could apply to the resource's tests.

    A key names the project, a folder or one test. In doubt the answer is true, since a needless pin
    does no harm.
    """
    file = resource.file
    if file is None or resource.project.parent:
        return True
    names_a_test = (
        key.startswith("accord_")
        or resource.name.replace(".", "_") in key
        or f"name: {key}".encode() in (file.content or b"").replace(b'"', b"").replace(b"'", b"")
    )
    return key == resource.project.name or key in file.path.parts or names_a_test
