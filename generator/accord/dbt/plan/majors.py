"""Declares a version of a model, so that the readers and tests of the others keep working."""

from __future__ import annotations

from accord.dbt.plan.entry import Entry, tests_key
from accord.dbt.plan.ledger import DOCS
from accord.dbt.plan.relations import version_value
from accord.dbt.project.config import ConfigLevel
from accord.dbt.project.project import as_mapping
from accord.dbt.project.resources import read_code
from accord.diagnostics import Report

# A version without constraints inherits the model's. This placeholder prevents that, and dbt writes
# no SQL for it.
_NO_CONSTRAINT = {"type": "custom", "name": "none"}


def declare_version(entry: Entry) -> None:
    relation, relations = entry.relation, entry.relations
    if relation not in relations.new_versions:
        return
    resource, alias = relation.resource, entry.config.get("alias")
    if resource.held_version and resource.held_version != resource.highest_version:
        entry.base.set("latest_version", version_value(resource.held_version))
    if file_name := relations.new_versions[relation]:
        entry.draft.set("defined_in", file_name)
        # The relation keeps the name that its readers know.
        if alias.value is None:
            entry.draft.mapping("config").set("alias", file_name)
            if entry.settings.dbt_v2:
                # dbt v2 would put a view of the latest version in that relation's place.
                pointer = entry.base.mapping("config").mapping("latest_version_pointer")
                pointer.set("enabled", False)
    elif alias.value is not None and alias.origin < ConfigLevel.CODE:
        # The model's alias would put two versions in one table.
        had_one = "alias" in as_mapping(relations.version_on_disk(relation).get("config"))
        if len(resource.versions) > 1 or had_one:
            shared = entry.config.every("alias")[-1]
            entry.draft.mapping("config").set("alias", f"{shared}_v{relation.version}")


def keep_others_tests_off(entry: Entry, report: Report) -> list[str]:
    """Keeps the model's shared tests and constraints off a version that lacks their columns.

    Call it once the version's own tests are written. Returns the lacked columns that they name.
    """
    base, draft, lacked = entry.base, entry.draft, entry.lacked
    if not lacked.names:
        return []
    key = tests_key(base)
    tests = base.get(key) if key and not tests_key(draft) else None
    if key and tests and lacked.spared(tests) != tests and not entry.inherited_list(key, key):
        draft.set("data_tests", [])
    shared = base.get("constraints")
    if shared and "constraints" not in draft and lacked.spared(shared) != shared:
        constraints = entry.inherited_list("constraints", None)
        constraints.added += [] if constraints.added else [_NO_CONSTRAINT]
    _exclude_from_unit_tests(entry, report)
    if lacked.met:
        names = ", ".join(f"`{name}`" for name in sorted(lacked.met))
        note = f"Your own tests and constraints that name {names} are left to other versions."
        entry.ledger.enforced(entry.clause("version"), DOCS, note)
    return sorted(lacked.met)


def _exclude_from_unit_tests(entry: Entry, report: Report) -> None:
    resource, version = entry.relation.resource, entry.relation.version
    assert version
    for file in entry.relations.inventory.files.values():
        tests = file.draft.items("unit_tests")
        for test in map(tests.item, tests.names):
            if test.get("model") != resource.name or "versions" in test:
                continue
            expected = as_mapping(test.get("expect"))
            rows = _rows_of(entry, str(expected["fixture"])) if "fixture" in expected else ""
            if not entry.lacked.are_in(f"{expected.get('rows')} {rows}"):
                continue
            excluded = [
                *as_mapping(test.get("versions")).get("exclude", ()),
                version_value(version),
            ]
            if len(excluded) < len(resource.versions):
                test.set("versions", {"exclude": excluded})
            else:
                message = f"This unit test expects a column that {resource.name} no longer has."
                report.warn(file.position(test.node), f"{message} Mend the test, or delete it.")


def _rows_of(entry: Entry, fixture: str) -> str:
    folders = entry.relations.inventory.project.paths("test-paths", "tests")
    files = (file for folder in folders for file in (folder / "fixtures").rglob("*"))
    return " ".join(read_code(file) for file in files if file.stem == fixture)
