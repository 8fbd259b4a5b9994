"""accord.yml."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from accord.contract.model import Contract, default_enforcement
from accord.contract.quantities import Duration
from accord.contract.registry_settings import REGISTRY, RegistrySettings
from accord.contract.values import BOOLEAN, DURATION, NAME, Fields, Keys, list_of, one_of
from accord.dbt.editing.file import YamlFile
from accord.dbt.project import process
from accord.dbt.project.governance import STYLE, TEAMS, Style, Teams
from accord.dbt.project.notifications import NOTIFY, Notifications
from accord.dbt.project.project import DbtProject
from accord.dbt.project.writing import FileChange
from accord.diagnostics import Position, Report, nearest, problem
from accord.formats.native.contract import ENFORCEMENT, POLICY
from accord.formats.native.targets import TARGET
from accord.warehouses import adapters, warehouse
from accord.warehouses.base import Warehouse
from accord.warehouses.duckdb import DUCKLAKE
from accord.yamltree.parse import load

SETTINGS_FILE = "accord.yml"
_FIRST_WITH_ARGUMENTS = (1, 10, 8)


_KEYS = Keys(
    SETTINGS_FILE,
    {
        "contract_paths": list_of(NAME),
        "adapter": list_of(NAME),
        "development_targets": list_of(TARGET),
        "test_syntax": one_of("a test syntax", ("arguments", "flat")),
        "dbt_v2": BOOLEAN,
        "ducklake": BOOLEAN,
        "grants": BOOLEAN,
        "notify": NOTIFY,
        "registry": REGISTRY,
        "checked_every": DURATION,
        "changes": Keys("`changes`", POLICY).value(lambda fields: fields),
        "teams": TEAMS,
        "style": STYLE,
        **ENFORCEMENT,
    },
)


@dataclass(frozen=True)
class Settings:
    contract_paths: tuple[str, ...] = ("contracts",)
    adapter: tuple[str, ...] = ()
    development_targets: tuple[str, ...] = ()
    test_syntax: str = ""
    dbt_v2: bool | None = None
    ducklake: bool | None = None
    grants: bool = False
    checked_every: Duration | None = None
    notify: Notifications = field(default_factory=Notifications)
    registry: RegistrySettings = field(default_factory=RegistrySettings)
    enforcement: Mapping[str, Any] = field(default_factory=dict)
    changes: Mapping[str, Any] = field(default_factory=dict)
    teams: Teams = field(default_factory=Teams)
    style: Style = field(default_factory=Style)
    positions: Mapping[str, Position] = field(default_factory=dict)

    def enforcement_of(self, contract: Contract, is_model: bool) -> dict[str, Any]:
        # A consumer lists only the columns that it relies on.
        partial = {"columns": "open"} if contract.expects else {}
        return {
            **default_enforcement(is_model),
            **self.enforcement,
            **partial,
            **contract.enforcement,
        }

    def with_policy(self, contract: Contract) -> Contract:
        """The contract with the default of each key of `changes` that it leaves unstated."""
        taken = {k: v for k, v in self.changes.items() if f"changes.{k}" not in contract.positions}
        return replace(contract, policy=replace(contract.policy, **taken)) if taken else contract

    def check_targets(self, contract: Contract, report: Report) -> None:
        """Allows only development targets, so that no contract can weaken itself in production."""
        for name, position in contract.named_targets.items():
            if name not in self.development_targets:
                meant = nearest(name, self.development_targets)
                report.error(
                    position,
                    f"`targets` may name only development targets, and `{name}` is not one. "
                    + (f"Did you mean `{meant}`? " if meant else "")
                    + f"If it is one, list it under `development_targets` in {SETTINGS_FILE}.",
                )

    def contract_folders(self, root: Path) -> list[Path]:
        """The contracts' folders. A stated path must exist, or a typo would remove every test."""
        paths = [root / path for path in self.contract_paths]
        for name, path in zip(self.contract_paths, paths, strict=True):
            if "contract_paths" in self.positions and not path.exists():
                message = f"`{name}` does not exist. Create the folder, or mend the path."
                raise problem(self.positions["contract_paths"], message)
        return [path for path in paths if path.exists()]

    def completed(self, project: DbtProject, chosen: tuple[str, ...]) -> Settings:
        """Fills in what was left to the profile and to the installed dbt."""
        version = None if self.test_syntax else process.core_version()
        detected = "flat" if version and version < _FIRST_WITH_ARGUMENTS else "arguments"
        return replace(
            self,
            adapter=chosen or self.adapter or tuple(project.profile_adapters),
            test_syntax=self.test_syntax or detected,
            dbt_v2=(process.is_v2() or None) if self.dbt_v2 is None else self.dbt_v2,
            ducklake=(project.has_ducklake or None) if self.ducklake is None else self.ducklake,
            positions={k: p for k, p in self.positions.items() if not (chosen and k == "adapter")},
        )

    def check_syntax(self, report: Report) -> None:
        """Warns if the `test_syntax` in accord.yml no longer suits the installed dbt."""
        position, version = self.positions.get("test_syntax"), process.core_version()
        if position and (version or self.dbt_v2):
            wanted = "flat" if version and version < _FIRST_WITH_ARGUMENTS else "arguments"
            if self.test_syntax != wanted:
                report.warn(
                    position,
                    f"The installed dbt wants `test_syntax: {wanted}`. Change this line to that, "
                    "and run `accord generate` again.",
                )

    def warehouses(self, project: DbtProject, report: Report) -> list[Warehouse]:
        if not self.adapter:
            fix = f"Give --adapter or --profiles-dir, or set `adapter` in {SETTINGS_FILE}."
            raise problem(None, f"No profile says which warehouse this project runs on. {fix}")
        names, position = [name.lower() for name in self.adapter], self.positions.get("adapter")
        for name in (name for name in names if name not in adapters()):
            if re.search(r"[,\s]", name):
                fix = f"Repeat --adapter, or write a list in {SETTINGS_FILE}: [duckdb, snowflake]."
                raise problem(position, f"`{name}` is not one adapter. {fix}")
            meant = nearest(name, adapters(), cutoff=0.8)
            if meant and name not in project.profile_adapters:
                raise problem(position, f"There is no adapter `{name}`. Did you mean `{meant}`?")
            report.warn(
                position,
                f"Accord does not know the adapter `{name}`, and writes portable SQL for it. "
                "If a rule needs other SQL, dbt stops and names a macro. Define that macro then.",
            )
        return [DUCKLAKE if n == "duckdb" and self.ducklake else warehouse(n) for n in names]


def read_settings(root: Path, faults: Report | None = None) -> Settings:
    """Reads accord.yml. With `faults`, a bad key is reported there, and the rest is still read."""
    path = root / SETTINGS_FILE
    documents = load(path) if path.exists() else []
    if not documents:
        return Settings()
    report = faults or Report()
    fields = _KEYS.read(documents[0], report)
    if faults is None:
        report.stop_on_errors()
    changes = fields.values.pop("changes", Fields(fields.position))
    return Settings(
        enforcement=fields.pick(*ENFORCEMENT),
        changes=changes.values,
        positions=fields.positions | {f"changes.{k}": p for k, p in changes.positions.items()},
        **{key: value for key, value in fields.values.items() if key not in ENFORCEMENT},
    )


def recorded(project: DbtProject, settings: Settings | None) -> FileChange:
    """Writes what was detected into accord.yml, so that --check agrees on every machine."""
    file = YamlFile(project.root / SETTINGS_FILE)
    if settings:
        names = list(settings.adapter)
        file.draft.fill("adapter", names[0] if len(names) == 1 else names)
        file.draft.fill("test_syntax", settings.test_syntax)
        file.draft.fill("dbt_v2", settings.dbt_v2)
        file.draft.fill("ducklake", settings.ducklake)
    return FileChange(file.path, file.content, file.rendered(header=False))
