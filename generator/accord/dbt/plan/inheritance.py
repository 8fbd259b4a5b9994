"""The config that quarantine's models inherit, so that their rows are equally protected."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from accord.dbt.plan.arguments import Jinja
from accord.dbt.plan.calls import call
from accord.dbt.plan.documentation import granted_by_contract
from accord.dbt.plan.entry import Entry
from accord.dbt.plan.lineage import HOOK_KEYS, texts_of
from accord.dbt.plan.owners import owners_config
from accord.dbt.project.config import Config, ConfigLevel
from accord.dbt.project.project import as_mapping
from accord.dbt.project.resources import read_code
from accord.dbt.project.templates import UNKNOWN, config_expression, has_jinja
from accord.diagnostics import Position, Report, display_path, problem
from accord.formats.native.writer import given

_PROTECTIONS = ("kms_key_name", "row_access_policy", "row_filter", "table_tag")
_RESTRICTS = re.compile(r"(?i)policy|row\s+(level|filter)|\bmask|security_(barrier|invoker)")
_COLUMN_PROTECTIONS = ("policy_tags", "column_mask", "masking_policy")


def inherited_config(entry: Entry, own: Mapping[str, Any], by_folder: Config) -> list[str]:
    """Lines of Jinja that give a model its `own` config and the relation's.

    `by_folder` is what dbt_project.yml gives it anyway.
    """
    lines: list[str] = []
    config = {**own, **owners_config(entry.contract, by_folder)}
    # Only the members of its group may read a private model.
    stated_group = entry.contract.group if entry.kind != "source" and not entry.is_outside else None
    if isinstance(group := stated_group or entry.config.get("group").value, str):
        config["group"] = group
    schema = entry.setting("quarantine_schema")
    reason = _lost_protection(entry, by_folder)
    if reason and not schema:
        raise problem(
            entry.place_of_setting("on_breach"),
            f"Quarantine would copy {reason}. Give {entry.contract.name} a `quarantine_schema` "
            "under `enforcement`, naming a schema that is as well protected.",
        )
    keys = ["enabled"]
    if entry.kind != "source":
        keys += ["database", *([] if schema else ["schema"]), *_PROTECTIONS]
    for key in keys:
        if (stated := entry.config.every(key)) and stated[-1] is not None:
            config[key] = _carried(entry, key, stated[-1], lines)
    if reason:  # The copies lack the relation's protection, so the folder's grants are taken away.
        granted = (name for grants in by_folder.every("grants") for name in as_mapping(grants))
        config |= given({"grants": {name.lstrip("+"): [] for name in granted}})
    elif entry.kind != "source" and (grants := _grants(entry)):
        config["grants"] = _carried(entry, "grants", grants, lines)
    return [*lines, call("config", **config | ({"schema": schema} if schema else {}))]


def _lost_protection(entry: Entry, by_folder: Config) -> str | None:
    hooks, shared = (
        set(texts_of([config.every(key) for key in HOOK_KEYS]))
        for config in (entry.config, by_folder)
    )
    if any(_RESTRICTS.search(text) for text in entry.lineage.reached(hooks - shared)):
        return "the rows without the restrictions that the model's hooks give them"
    sensitive = [column.label for column in entry.contract.all_columns if column.is_sensitive]
    is_placed = entry.kind != "source" and not entry.config.every("target_schema")
    if sensitive and not is_placed:
        return f"the sensitive column `{sensitive[0]}` out of the {entry.kind}'s schema"
    for column in entry.contract.columns:
        for draft in entry.users_columns(column):
            stated = {*draft, *as_mapping(draft.get("config")), *as_mapping(draft.get("meta"))}
            if found := stated.intersection(_COLUMN_PROTECTIONS):
                return f"the column `{column.name}` without its `{min(found)}`"
    return None


def _grants(entry: Entry) -> Any:
    """The relation's grants, merged as dbt does: `+select` adds, and `select` replaces."""
    found: dict[str, list[Any]] = {}
    for stated in [*entry.config.every("grants"), granted_by_contract(entry)]:
        if stated is UNKNOWN:
            return UNKNOWN
        for privilege, roles in as_mapping(stated).items():
            earlier = found.get(privilege[1:], []) if privilege.startswith("+") else []
            named = roles if isinstance(roles, list) else [roles]
            found[privilege.lstrip("+")] = earlier + [name for name in named if name not in earlier]
    return found


def _carried(entry: Entry, key: str, value: Any, lines: list[str]) -> Any:
    """A config's value, as an argument of config().

    If it holds Jinja from YAML, a `set` block that renders it is added to `lines`.
    """
    if repr(UNKNOWN) in repr(value) and entry.config.code:
        written = config_expression(read_code(entry.config.code), key)
        if written is None or (key == "grants" and len(entry.config.every(key)) > 1):
            raise problem(
                entry.config.get(key).position,
                f"Quarantine's models must take this `{key}`, and Accord can't copy its Jinja. "
                "Move it to the model's `config` in YAML.",
            )
        return Jinja(written)
    if isinstance(value, dict):
        return {name: _carried(entry, key, inner, lines) for name, inner in value.items()}
    if isinstance(value, list):
        items = [_carried(entry, key, inner, lines) for inner in value]
        # Jinja in YAML may give a whole list as its text.
        is_list = len(value) == 1 and has_jinja(value[0]) and "[" in value[0]
        return Jinja(f"fromyaml({items[0]})") if is_list else items
    if not has_jinja(value):
        return value
    name = f"{key}_{len(lines) + 1}"
    text = re.sub(r"\|\s*as_(?:bool|native|text)\b", "", value)
    lines.append(f"{{% set {name} %}}{text}{{% endset -%}}")
    return Jinja(f"({name} | trim | lower) == 'true'" if key == "enabled" else f"{name} | trim")


def warn_of_moved_tables(entry: Entry, models: Mapping[Path, str], report: Report) -> None:
    """Warns when a quarantine model moves to another schema, since dbt leaves the old table."""
    place = re.compile(r"\b(?:schema|database)=[^\n,]*")
    is_by_folder = not entry.setting("quarantine_schema") and all(
        entry.config.get(key).origin <= ConfigLevel.PROJECT for key in ("schema", "database")
    )
    for path, text in models.items():
        was = place.findall(read_code(path))
        if path.exists() and was != place.findall(text) and (was or not is_by_folder):
            where = ", ".join(was) or "its folder's schema"
            report.warn(
                Position(display_path(path)),
                f"{path.stem} moves to another schema, and dbt will leave its old table behind. "
                f"Drop its old table ({where}) yourself.",
            )
