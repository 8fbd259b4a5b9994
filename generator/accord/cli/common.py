"""Options and error handling that the commands share."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import click

from accord.cli.examples import WithExamples
from accord.cli.terminal import diagnostics_data, print_diagnostics, print_json, showing_progress
from accord.contract.model import Contract
from accord.contract.quantities import parse_date
from accord.dbt.plan.planner import ContractPlan, plan_project
from accord.dbt.plan.relations import Relations
from accord.dbt.project.manifest import Manifest
from accord.dbt.project.project import PROJECT_FILE, DbtProject, as_mapping, find_root
from accord.dbt.project.resources import Inventory
from accord.dbt.project.settings import SETTINGS_FILE, Settings, read_settings
from accord.diagnostics import (
    Diagnostic,
    InputError,
    Position,
    Report,
    cause_and_fix,
    problem,
    suggest,
)
from accord.formats.files import read_contracts
from accord.formats.library import Library
from accord.markup import annotation
from accord.waiting import waiting

FINDINGS, BAD_INPUT = 1, 2
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

adapter_option = click.option(
    "--adapter",
    "adapters",
    metavar="NAME",
    multiple=True,
    help="The warehouse to write for, such as snowflake. May repeat. Default: the `adapter` in "
    "accord.yml, or else your profile's.",
)
vars_option = click.option(
    "--vars", "variables", metavar="YAML", help="Variables to pass to dbt, such as '{region: eu}'."
)
manifest_option = click.option(
    "--manifest",
    type=click.Path(exists=True, path_type=Path),
    help="dbt's manifest.json, which tells what depends on what. Default: the one in dbt's target "
    "folder.",
)
today_option = click.option(
    "--today",
    type=parse_date,
    metavar="DATE",
    default=lambda: str(datetime.now(timezone.utc).date()),
    help="Judge sunsets and other dates as if today were this day, such as 2030-01-31.",
)


@dataclass
class Run:
    project_dir: Path | None
    profiles_dir: Path | None
    target: str | None
    format: str
    report: Report = field(default_factory=Report)

    @functools.cached_property
    def project(self) -> DbtProject:
        return DbtProject(find_root(self.project_dir), self.profiles_dir, self.target)

    @functools.cached_property
    def root(self) -> Path:
        """The folder with contracts/ or accord.yml, which need not be a dbt project."""
        here = Path(os.path.abspath(self.project_dir or Path.cwd()))
        own = (here / "contracts").is_dir() or (here / SETTINGS_FILE).is_file()
        return here if own else find_root(self.project_dir)

    @property
    def has_project(self) -> bool:
        folders = [self.root] if self.project_dir else [self.root, *self.root.parents]
        return any((folder / PROJECT_FILE).is_file() for folder in folders)

    def nearest_settings(self) -> Settings:
        """The settings of the surrounding project, or the defaults outside a project."""
        try:
            root = self.root
        except InputError:
            return Settings()
        return read_settings(root)

    def kind_covered_by(self, contract: Contract) -> str | None:
        """Such as `model` or `source`. If the contract does not say, the dbt project tells."""
        relations = None if contract.relation.kind else self._relations
        return relations.kind_covered_by(contract) if relations else contract.relation.kind

    @functools.cached_property
    def _relations(self) -> Relations | None:
        try:
            inventory = Inventory(self.project, Report(), frozenset())
            root = self.project.root
            contracts = read_contracts(read_settings(root).contract_folders(root), Report(), root)
        except InputError:
            return None
        return Relations(inventory, contracts, Report(), True)

    @functools.cached_property
    def _settings(self) -> Settings:
        return self.nearest_settings()

    def compatibility(self, contract: Contract) -> str:
        """The compatibility under which the gate judges changes to the contract."""
        policy = self._settings.with_policy(contract).policy
        return policy.compatibility or policy.mode(self.kind_covered_by(contract))

    def contracts(self) -> list[Contract]:
        return self.read(read_settings(self.root).contract_folders(self.root), self.root)

    def read(self, paths: Sequence[Path], root: Path | None = None) -> list[Contract]:
        library = Library(paths, is_whole=root is not None, project_dir=self.project_dir)
        contracts = read_contracts(paths, self.report, root, library)
        self.report.stop_on_errors()
        return contracts

    def plans(self, name: str | None = None, adapters: tuple[str, ...] = ()) -> list[ContractPlan]:
        with waiting("Reading the contracts and the project"):
            plans = plan_project(self.project, self.report, adapters).contracts
        if name is None:
            return plans
        chosen = {id(found) for found in named([plan.contract for plan in plans], name)}
        return [plan for plan in plans if id(plan.contract) in chosen]

    @waiting("Reading dbt's manifest.json", is_detail=True)
    def manifest(self, path: Path | None = None, compiled: bool = False) -> Manifest | None:
        """The manifest at `path`, which must be readable. Without a path, the newest or None."""
        if path:
            return Manifest(path / "manifest.json" if path.is_dir() else path)
        with suppress(InputError, OSError):
            folders = (self.project.target_folder, self.project.accords_target_folder)
            files = [file for folder in folders if (file := folder / "manifest.json").exists()]
            # Only the user's manifest has compiled SQL, since Accord's runs of dbt compile nothing.
            files = files[:1] if compiled else files
            return Manifest(max(files, key=os.path.getmtime)) if files else None
        return None

    def print(self, level: str, diagnostics: Sequence[Diagnostic]) -> None:
        if self.format != "github":
            print_diagnostics(level, diagnostics)
            return
        for diagnostic in dict.fromkeys(diagnostics):
            click.echo(annotation(level, diagnostic.position, diagnostic.message))

    def warnings(self) -> dict[str, Any]:
        return {"warnings": diagnostics_data(self.report.warnings)}


def _dbt_option(name: str, *short: str, **settings: Any) -> Callable[[Any], Any]:
    """An option that dbt has too, and that dbt's environment variables can also set."""
    variable = name.upper().replace("-", "_")
    variables = [f"DBT_ENGINE_{variable}", f"DBT_{variable}"]
    return click.option(f"--{name}", *short, envvar=variables, **settings)


class _Command(WithExamples):
    """As in dbt, `--select` and `--exclude` take every word up to the next option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        flags = {f for p in self.params if p.name in ("select", "exclude") for f in p.opts}
        spread: list[str] = []
        flag = None
        for word in args:
            if word.startswith("-"):
                name = word.partition("=")[0] if word.startswith("--") else word[:2]
                flag = name if name in flags else None
            elif flag and spread[-1] != flag:
                spread.append(flag)
            spread.append(word)
        return super().parse_args(ctx, spread)


def accord_command(
    name: str, formats: Sequence[str] = ("text", "json")
) -> Callable[[Callable[..., int | None]], click.Command]:
    """Makes a command. The function takes a Run and its own options, and returns the exit code."""

    def decorate(function: Callable[..., int | None]) -> click.Command:
        @click.command(name, cls=_Command)
        @_dbt_option(
            "project-dir",
            type=_FOLDER,
            help="The folder that holds dbt_project.yml. Default: the current folder, or the "
            "nearest above it.",
        )
        @_dbt_option(
            "profiles-dir",
            type=click.Path(file_okay=False, path_type=Path),
            help="The folder that holds profiles.yml. Default: where dbt looks for it.",
        )
        @_dbt_option(
            "target",
            "-t",
            metavar="NAME",
            help="The target in profiles.yml, such as prod. Default: the profile's own.",
        )
        @click.option(
            "--format",
            "output",
            type=click.Choice(formats),
            default=formats[0],
            help=f"How to print the result. Default: {formats[0]}.",
        )
        @functools.wraps(function)
        def command(
            project_dir: Path | None,
            profiles_dir: Path | None,
            target: str | None,
            output: str,
            **options: Any,
        ) -> None:
            run = Run(project_dir, profiles_dir, target, output)
            try:
                with showing_progress():
                    code = function(run, **options)
            except BrokenPipeError:
                raise
            except OSError as error:
                place = Position(str(error.filename)) if error.filename else None
                code = _refuse(run, [Diagnostic(place, cause_and_fix(error))])
            except InputError as error:
                code = _refuse(run, error.diagnostics)
            run.print("warning", run.report.warnings)
            sys.exit(code)

        return command

    return decorate


def _refuse(run: Run, errors: Sequence[Diagnostic]) -> int:
    run.print("error", errors)
    if run.format == "json":
        print_json({"errors": diagnostics_data(errors), **run.warnings()})
    return BAD_INPUT


def _document_names(contract: Contract) -> list[Any]:
    """An ODCS file has a name and an id beside those of its objects."""
    document = as_mapping(contract.documentation.get("x-odcs"))
    return [document.get("name"), document.get("id")]


def named(contracts: Sequence[Contract], name: str) -> list[Contract]:
    """The contracts that a name, a name with `.v2`, or a path picks."""
    path = os.path.realpath(name)
    found = [
        contract
        for contract in contracts
        if name in (contract.name, f"{contract.name}.v{contract.major}")
        or name in _document_names(contract)
        or path == os.path.realpath(contract.position.file)
    ]
    if not found:
        choices = suggest(name, dict.fromkeys(contract.name for contract in contracts))
        raise problem(None, f"No contract is called `{name}`. {choices}")
    return found


def chosen_contracts(run: Run, name: str) -> list[Contract]:
    """The contracts in the file `name`, or else the project's contracts of that name."""
    return run.read([Path(name)]) if Path(name).is_file() else named(run.contracts(), name)
