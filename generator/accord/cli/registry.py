from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from accord.cli.common import FINDINGS, Run, accord_command, chosen_contracts, named
from accord.cli.terminal import print_json, say
from accord.contract.model import Contract
from accord.contract.registry_settings import DEFAULT_SUBJECTS, FORMATS, RegistrySettings
from accord.dbt.project.writing import FileChange, write_all
from accord.diagnostics import InputError, count, display_path, problem
from accord.formats.native.writer import contract_data
from accord.registries import standing as states
from accord.registries.base import contract_in, has_notes, subject_in
from accord.registries.standing import Standing, standing_of
from accord.yamltree.emit import dump

_SENTENCES = {
    states.SAME: "is up to date, at version {version}",
    states.NEW: "has no schema yet, and would take this one",
    states.CHANGED: "would take this schema after its version {version}",
    states.PUSHED: "now has version {version}",
    states.BEHIND: "holds a newer schema, in version {version}",
    states.REFUSED: "refuses the schema",
}


@accord_command("registry")
@click.argument("step", type=click.Choice(["check", "push", "pull"]))
@click.argument("contract", required=False)
@click.option(
    "--kind",
    type=click.Choice(list(DEFAULT_SUBJECTS)),
    help="The kind of registry. Default: `kind` under `registry` in accord.yml.",
)
@click.option(
    "--url",
    metavar="URL",
    envvar="ACCORD_REGISTRY_URL",
    help="The registry's address. Default: ACCORD_REGISTRY_URL, or `url` under `registry` in "
    "accord.yml.",
)
@click.option(
    "--subject",
    metavar="NAME",
    help="The name under which the registry keeps the schema, which for Pulsar is a topic. "
    "Default: one made from the contract's name.",
)
@click.option(
    "--as",
    "format",
    type=click.Choice(FORMATS),
    help="The schema's format. Default: the format that the subject has, or else avro.",
)
@click.option(
    "--registry",
    metavar="NAME",
    help="For AWS Glue: the registry's name. Default: default-registry.",
)
def command(run: Run, step: str, contract: str | None, **flags: Any) -> int:
    """Check, push or pull a contract's schema in a schema registry.

    \b
    check  asks whether the registry would accept the contract's schema
    push   registers that schema as a new version
    pull   writes a new contract file from the registry's latest schema

    CONTRACT is a contract's name or file. Without it, check and push take the project's contracts.
    """
    settings = replace(run.nearest_settings().registry, **{k: v for k, v in flags.items() if v})
    if step == "pull":
        _pull(run, _complete(settings), contract)
        return 0
    standings = check_or_push(run, settings, contract, is_push=step == "push")
    if run.format == "json":
        print_json({"subjects": list(map(_data, standings)), **run.warnings()})
    else:
        say("\n".join(line for standing in standings for line in lines_of(standing)))
    return FINDINGS if any(standing.is_stopped for standing in standings) else 0


def _complete(settings: RegistrySettings) -> RegistrySettings:
    if not settings.kind:
        fix = "Give --kind, or set `kind` under `registry` in accord.yml."
        raise problem(None, f"Accord needs to know the kind of registry. {fix}")
    return settings


def _by_subject(run: Run, settings: RegistrySettings, name: str | None) -> dict[str, Contract]:
    contracts = chosen_contracts(run, name) if name else run.contracts()
    if settings.contracts and not name:
        contracts = [found for each in settings.contracts for found in named(contracts, each)]
        for idle in (found for found in contracts if not found.is_in_force):
            run.report.warn(idle.position, f"{idle.title} is not in force, so it is left out.")
    by_subject: dict[str, Contract] = {}
    for contract in (c for c in contracts if c.is_in_force and not c.expects):
        subject = settings.subject_for(contract)
        if (other := by_subject.setdefault(subject, contract)) is not contract:
            fix = "Name one, or put {name} and {major} in the subject."
            raise problem(None, f"{other.title} and {contract.title} share `{subject}`. {fix}")
    if not by_subject:
        raise problem(None, "No contract in force was chosen. Name one that is not a draft.")
    return by_subject


def check_or_push(
    run: Run, settings: RegistrySettings, name: str | None, is_push: bool
) -> list[Standing]:
    """Nothing is pushed unless every contract passes its check."""
    project = run.nearest_settings()
    standings = [
        standing_of(project.with_policy(contract), subject_in(settings, subject, run.report))
        for subject, contract in _by_subject(run, _complete(settings), name).items()
    ]
    for standing in standings:
        contract, subject = standing.contract, standing.subject.name
        if standing.mode and standing.mode != (own := run.compatibility(contract)):
            modes = f"`{subject}` is {standing.mode}, and the contract {own}"
            position = contract.position_of("changes.compatibility")
            is_first = standing.version is None
            effect = "A first push replaces it" if is_first else "The registry judges by its own"
            run.report.warn(position, f"The mode of {modes}. {effect}.")
        elif not standing.mode and standing.version is not None:
            run.report.warn(None, f"The registry does not tell the mode of `{subject}`.")
    if is_push and any(standing.is_stopped for standing in standings):
        run.report.warn(None, "Nothing was pushed.")
    elif is_push:
        _push(run, standings)
    return standings


def _push(run: Run, standings: list[Standing]) -> None:
    for standing in standings:
        try:
            standing.push(run.compatibility(standing.contract))
        except InputError as error:
            done = ", ".join(f"`{s.subject.name}`" for s in standings if s.status == states.PUSHED)
            before = f"{done} went through. " if done else ""
            message = f"{before}`{standing.subject.name}` was not pushed: {error} Then push again."
            raise problem(None, message) from error


def lines_of(standing: Standing) -> list[str]:
    sentence = _SENTENCES[standing.status].format(version=standing.version)
    lines = [f"{standing.contract.title}: `{standing.subject.name}` {sentence}."]
    lines += [f"  {' '.join(reason.split())[:1000]}" for reason in standing.reasons]
    if standing.omissions and not standing.is_stopped:
        listing = f"`accord export --to {standing.schema.format}` lists them"
        lines.append(f"  Not held: {count(len(standing.omissions), 'clause')}. {listing}.")
    return lines


def _data(standing: Standing) -> dict[str, Any]:
    return {
        "contract": standing.contract.name,
        "subject": standing.subject.name,
        "format": standing.schema.format,
        "status": standing.status,
        "version": standing.version,
        "mode": standing.mode,
        "reasons": standing.reasons,
        "not_held": [omission.clause for omission in standing.omissions],
    }


def _pull(run: Run, settings: RegistrySettings, given: str | None) -> None:
    path = Path(given) if given and given.lower().endswith((".yml", ".yaml")) else None
    name = path.stem if path else given
    if not name and (not settings.subject or "{name}" in settings.subject):
        raise problem(None, "Name the contract to write, or give --subject.")
    subject = subject_in(settings, settings.subject_for(name or ""), run.report)
    if not (versions := subject.versions()):
        raise problem(None, f"The registry has no schema for `{subject.name}`. Check --subject.")
    with versions[-1].saved(subject.name) as file:
        contract = contract_in(file)
    if not name:
        topic = subject.name.rpartition("/")[2].removesuffix("-value")
        name = contract.name if has_notes(contract) else topic
    mode = (subject.mode() or "").partition("_")[0]
    contract = replace(contract, name=name)
    is_known = mode in ("backward", "forward", "full", "none")
    is_usual = mode == run.compatibility(contract) == contract.policy.mode(contract.relation.kind)
    if is_known and not (contract.policy.compatibility or is_usual):
        contract = replace(contract, policy=replace(contract.policy, compatibility=mode))
    path = path or _new_file(run, name)
    if path.exists() or path.is_symlink():
        fix = "To compare, pull to another file: accord registry pull NAME.yml --subject SUBJECT"
        raise problem(None, f"`{display_path(path)}` exists, and pull overwrites nothing. {fix}")
    write_all([FileChange(path, None, dump(contract_data(contract)).encode())])
    number, file_name = versions[-1].number, display_path(path)
    if run.format == "json":
        print_json(
            {"subject": subject.name, "version": number, "file": file_name, **run.warnings()}
        )
    else:
        say(f"Wrote {file_name} from version {number} of `{subject.name}`.")


def _new_file(run: Run, name: str) -> Path:
    """The path for a new contract. If a contract has that name already, the path of its file."""
    file = re.sub(r"[^\w.-]+", "_", name).strip("._") + ".yml"
    try:
        root = run.root
    except InputError:
        return Path("contracts", file)
    existing = (Path(found.position.file) for found in run.contracts() if found.name == name)
    return next(existing, root / run.nearest_settings().contract_paths[0] / file)
