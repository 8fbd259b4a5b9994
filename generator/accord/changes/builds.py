"""Facts about how dbt builds one side's models, which their contracts alone do not give."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from accord.changes.blocking import Blocking, blocking_of
from accord.changes.dbt_state import ModelContract, model_contract
from accord.dbt.editing.file import YamlFile
from accord.dbt.plan.placement import Placement
from accord.dbt.plan.planner import plan_contracts
from accord.dbt.plan.relations import Relation, Relations
from accord.dbt.project.settings import Settings
from accord.diagnostics import InputError, Report

Key = tuple[str, int | None]
"""A contract's name and major."""


@dataclass
class Builds:
    blocking: dict[Key, Blocking] = field(default_factory=dict)
    versions: dict[str, ModelContract] = field(default_factory=dict)
    """By node id."""


def builds_of(
    relations: Relations, settings: Settings, placements: Mapping[Key, Placement], is_base: bool
) -> Builds:
    """Reads the base's dbt YAML from disk, since that is what production ran.

    For the change, it uses the YAML that `generate` would write, so the result does not depend on
    whether `generate` has been run yet.
    """
    blocked = {
        id(contract)
        for relation, contract in relations.contracts.items()
        if relation.resource.kind == "model"
        and settings.enforcement_of(contract, True)["on_breach"] == "block"
    }
    wanted = [
        contract
        for relation, contract in relations.contracts.items()
        if id(contract) in blocked or (relation.version and not is_base)
    ]
    builds, faults = Builds(), Report()
    for plan in plan_contracts(relations, wanted, settings, faults):
        key = plan.contract.name, plan.contract.major
        if id(plan.contract) in blocked:
            builds.blocking[key] = blocking_of(plan, placements[key])

    @cache
    def planned(file: YamlFile) -> dict[str, dict[str, Any]]:
        with suppress(InputError):
            return file.planned_models()
        return file.generated_models

    for model in relations.inventory.resources.values():
        for relation in (Relation(model, version) for version in model.versions):
            if is_base or faults.errors or model.file is None:
                entry = relations.entry_on_disk(model)
            else:
                entry = planned(model.file).get(model.name, {})
            if found := model_contract(relation, entry):
                builds.versions[relation.node_id] = found
    return builds
