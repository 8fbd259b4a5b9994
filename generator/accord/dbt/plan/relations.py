"""Which relation each contract covers, and what a name in a contract refers to."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from accord.contract.model import Contract, Reference, Rule
from accord.dbt.editing.file import YamlFile
from accord.dbt.project.config import Config
from accord.dbt.project.marks import marked_columns
from accord.dbt.project.project import OtherProject, as_mapping
from accord.dbt.project.resources import Inventory, Resource, version_order
from accord.diagnostics import InputError, Report, nearest, problem, suggest
from accord.rules.base import kind_of
from accord.rules.reading import relations_read


@dataclass(frozen=True)
class Relation:
    resource: Resource
    version: str | None = None

    @cached_property
    def config(self) -> Config:
        return Config(self.resource, self.version)

    @property
    def is_elsewhere(self) -> bool:
        """Whether another dbt project builds the relation. Only dbt can tell if it exists."""
        return isinstance(self.resource.project, OtherProject)

    @property
    def name(self) -> str:
        """`source.table` for a source, and `project.model` for another project's model."""
        resource = self.resource
        return f"{resource.project.name}.{resource.name}" if self.is_elsewhere else resource.name

    @property
    def label(self) -> str:
        suffix = f" v{self.version}" if self.version else ""
        return f"{self.resource.kind} {self.resource.name}{suffix}"

    @property
    def node_id(self) -> str:
        """dbt's unique_id."""
        resource, suffix = self.resource, f".v{self.version}" if self.version else ""
        return f"{resource.kind}.{resource.project.name}.{resource.name}{suffix}"

    def call(self, pinned: bool = True) -> str:
        """The ref() or source() call."""
        resource = self.resource
        if resource.kind == "source":
            return "source({!r}, {!r})".format(*resource.name.split(".", 1))
        is_own = not (resource.project.parent or self.is_elsewhere)
        names = [resource.name] if is_own else [resource.project.name, resource.name]
        version = f", v={version_value(self.version)!r}" if self.version and pinned else ""
        return f"ref({', '.join(map(repr, names))}{version})"


def version_value(version: str) -> int | str:
    return int(version) if version.isdecimal() and str(int(version)) == version else version


def _major(reference: Reference) -> str | None:
    return reference.version and reference.version.lstrip("vV").partition(".")[0]


def _call_of(resource: Resource) -> str:
    return "source" if resource.kind == "source" else "ref"


def _how_to_bind(contract: Contract, names: list[str]) -> str:
    """The next step for a contract whose relation is not among the project's `names`."""
    subject = contract.relation
    if contract.package:
        return f"Accord looked only in the package `{contract.package}`, so check both names."
    if contract.resource and (meant := nearest(subject.name, names)):
        return f"Did you mean `{meant}`?"
    scaffold = f"If it is not written yet, run `accord scaffold {contract.name}`."
    if contract.resource or not names:
        return scaffold if subject.kind in (None, "model", "source") else "Add it to the project."
    example = nearest(subject.name, names) or "NAME"
    return f"If it has another name, give that, as in `relation: {example}`. {scaffold}"


class _Index:
    def __init__(self, resources: Sequence[Resource]) -> None:
        self.by_name: dict[str, list[Resource]] = defaultdict(list)
        for resource in resources:
            self.by_name[resource.name].append(resource)
            if resource.kind == "source":
                self.by_name[resource.name.partition(".")[2]].append(resource)

    def find(self, name: str, kind: str | None) -> list[Resource]:
        return [r for r in self.by_name.get(name, ()) if kind in (None, r.kind, _call_of(r))]

    def names(self, kind: str | None) -> list[str]:
        return [name for name in self.by_name if self.find(name, kind)]


class Relations:
    def __init__(
        self, inventory: Inventory, contracts: Sequence[Contract], report: Report, all_read: bool
    ) -> None:
        self.inventory = inventory
        self._all_read = all_read
        self._every = contracts
        self.contracts: dict[Relation, Contract] = {}
        self.new_versions: dict[Relation, str | None] = {}
        """Versions that the YAML does not declare yet, each with a file name if it is unusual."""
        self._by_name: dict[str, list[Contract]] = defaultdict(list)
        self._relations: dict[int, Relation] = {}
        self._misdeclared: set[str] = set()
        """Models for which an error about their versions' entries has been reported."""
        for contract in contracts:
            self._by_name[contract.name].append(contract)
        in_force = [contract for contract in contracts if contract.is_in_force]
        self._plain_names = {
            name.partition(".")[2] if kind == "source" else name
            for kind, name in inventory.resources
        }
        self._declare_versions(in_force, report)
        for model in {relation.resource for relation in self.new_versions}:
            model.held_version = self._version_read(model)
        self._index = _Index(list(inventory.resources.values()))
        for contract in in_force:
            with report.collecting():
                self._bind(contract)

    @cached_property
    def _sensitive_names(self) -> frozenset[str]:
        """In lower case, the sensitive columns of contracts and of what their rules read."""
        names = {c.name.lower() for one in self._every for c in one.all_columns if c.is_sensitive}
        for contract in self.contracts.values():
            for reference in (named for rule in contract.rules for named in relations_read(rule)):
                with suppress(InputError):  # The error is reported when the rule is planned.
                    names |= marked_columns(self.resolve(reference, contract).resource)
        return frozenset(names)

    def secret_from(self, rule: Rule, contract: Contract) -> frozenset[str]:
        """In lower case, the other relations' columns whose values the rule must not show.

        Another project's YAML can't be seen from here, so each of its columns counts as sensitive.
        """
        if not any(self.resolve(named, contract).is_elsewhere for named in relations_read(rule)):
            return self._sensitive_names
        compared = (other.name for _, other in kind_of(rule).compared_columns(rule))
        words = re.findall(r"\w+", vars(rule.parameters).get("sql") or "")
        return self._sensitive_names | {name.lower() for name in (*compared, *words)}

    def relation_of(self, contract: Contract) -> Relation | None:
        return self._relations.get(id(contract))

    def majors_of(self, contract: Contract) -> list[Contract]:
        return [other for other in self._by_name[contract.name] if other.is_in_force]

    def _stated_version(self, contract: Contract) -> str | None:
        """The contract's model version. Majors that run side by side imply it: 2.1.0 covers v2."""
        alike = [other for other in self.majors_of(contract) if other.resource == contract.resource]
        name = contract.relation.name
        # The last major that is left keeps its versioned file, and so keeps its table's name.
        is_last = name not in self._plain_names and f"{name}_v{contract.major}" in self._plain_names
        is_versioned = (len(alike) > 1 or is_last) and contract.major is not None
        implied = str(contract.major) if is_versioned else None
        return contract.model_version or implied

    def _declare_versions(self, contracts: Sequence[Contract], report: Report) -> None:
        resources = self.inventory.resources
        wanted = [
            (contract, contract.relation.name, version)
            for contract in contracts
            if (version := self._stated_version(contract))
            and contract.relation.kind in (None, "model")
        ]
        for contract, name, version in wanted:
            own = resources.get(("model", f"{name}_v{version}"))
            if own and own.entry is not None:
                assert own.file
                report.error(
                    contract.position,
                    f"This contract covers version {version} of `{name}`, but the entry at "
                    f"{own.file.position(own.entry.node)} makes `{own.name}` a model of its own. "
                    f"Make it `v: {version}` under `versions`, in an entry for `{name}`.",
                )
                self._misdeclared.add(name)
            elif own:
                model = Resource("model", name, own.project, own.folders)
                if described := self.inventory.without_code.get(("model", name)):
                    model.file, model.entry = described.file, described.entry
                model = resources.setdefault(("model", name), model)
                self.inventory.claim_version(model, version, own.name)
                self.new_versions[Relation(model, version)] = None
        for _, name, version in wanted:
            plain = resources.get(("model", name))
            unclaimed = plain and plain.code and plain not in plain.versions.values()
            if plain and unclaimed and plain.versions and version not in plain.versions:
                plain.versions[version] = plain
                self.new_versions[Relation(plain, version)] = name

    def entry_on_disk(self, model: Resource) -> dict[str, Any]:
        """The model's entry as the last `generate` left it."""
        files = [model.file] if model.file else self._files_by_stem[model.name]
        return next(filter(None, (file.generated_models.get(model.name) for file in files)), {})

    @cached_property
    def _files_by_stem(self) -> dict[str, list[YamlFile]]:
        """The YAML files by their stems. Accord writes a model's new entry into MODEL.yml."""
        found = defaultdict(list)
        for path, file in self.inventory.files.items():
            found[path.stem].append(file)
        return found

    def _versions_on_disk(self, model: Resource) -> dict[str, dict[str, Any]]:
        versions = map(as_mapping, self.entry_on_disk(model).get("versions") or ())
        return {str(version.get("v")): version for version in versions}

    def version_on_disk(self, relation: Relation) -> dict[str, Any]:
        return self._versions_on_disk(relation.resource).get(str(relation.version), {})

    def _version_read(self, model: Resource) -> str | None:
        """The version that a plain ref() must keep reading, so that a new version moves no reader.

        Readers move when their version is removed, or when the user sets `latest_version`.
        """
        if model.entry is not None and "latest_version" in model.entry:
            return None
        declared = [v for v in model.versions if Relation(model, v) not in self.new_versions]
        highest = max(self._versions_on_disk(model) or declared, key=version_order, default=None)
        before = str(self.entry_on_disk(model).get("latest_version", highest))
        return before if before in model.versions else min(model.versions, key=version_order)

    def _bind(self, contract: Contract) -> None:
        subject = contract.relation
        found = self._resources_of(contract)
        fix = "Say which with `model`, `source`, `seed` or `snapshot`, or with `package`."
        if not found:
            raise self._not_found(subject, _how_to_bind(contract, self._index.names(subject.kind)))
        resource = self._only(found, subject, fix)
        if (
            resource.code
            and resource.versions
            and resource not in resource.versions.values()
            and any(r.resource is resource for r in self.new_versions)
        ):
            raise problem(
                subject.position,
                f"This adds a version to {resource.name}, whose existing file has no version. "
                "Declare both in its YAML entry, as in "
                f"`versions: [{{v: OLD, defined_in: {resource.name}}}, {{v: NEW}}]`.",
            )
        version = self._stated_version(contract)
        if (
            version
            and not resource.versions.get(version)
            and self._has_other_cause(contract, resource)
        ):
            raise InputError
        if resource.kind == "model":
            fix = f"Add the model file {resource.name}_v{version}.sql, or mend the version."
        else:
            fix = f"dbt gives a {resource.kind} no versions, so keep one contract for it."
        relation = self._versioned(resource, version, subject, fix)
        first = self.contracts.setdefault(relation, contract)
        if first is not contract:
            raise problem(
                subject.position,
                f"The {relation.label} already has the contract at {first.position}. "
                "Keep one, or bind each to its own `model_version`.",
            )
        self._relations[id(contract)] = relation

    def _has_other_cause(self, contract: Contract, model: Resource) -> bool:
        """Whether another error explains why the model lacks the contract's version.

        The oldest major needs no file of its own: it gets orders.sql once orders_v2.sql exists.
        """
        if model.name in self._misdeclared:
            return True
        alike = [
            other.major or 0
            for other in self.majors_of(contract)
            if (other.resource, other.package) == (contract.resource, contract.package)
        ]
        is_oldest = min(alike) == contract.major != max(alike) and not contract.model_version
        return is_oldest and bool(model.code) and not model.versions

    def _resources_of(self, contract: Contract) -> list[Resource]:
        subject = contract.relation
        # A physical name may have a schema before it, or be an alias of the contract's name.
        others = [] if subject.kind else [subject.name.rpartition(".")[2], contract.name]
        return self._candidates(contract, [subject.name, *others])

    def kind_covered_by(self, contract: Contract) -> str | None:
        """Model, source, seed or snapshot, if that is sure. The contract need not be in force."""
        if relation := self.relation_of(contract):
            return relation.resource.kind
        kinds = {resource.kind for resource in self._resources_of(contract)}
        return kinds.pop() if len(kinds) == 1 else contract.relation.kind

    def _candidates(self, contract: Contract, names: Sequence[str]) -> list[Resource]:
        """The resources with one of the names: the project's own, or else its packages'.

        The example inside Accord's own package never counts.
        """
        for in_packages in (False, True):
            for name in names:
                index = self._package_index if in_packages else self._index
                found = index.find(name, contract.relation.kind)
                found = [r for r in found if not (in_packages and r.project.name == "accord")]
                if found := [r for r in found if contract.package in (None, r.project.name)]:
                    return found
        return []

    def has_resource(self, contract: Contract) -> bool:
        found = self._candidates(contract, [contract.relation.name])
        return bool(self.relation_of(contract) or (found and not self._stated_version(contract)))

    @cached_property
    def _packages(self) -> dict[str, Inventory]:
        packages = self.inventory.project.packages()
        return {package.name: Inventory(package, Report(), frozenset()) for package in packages}

    @cached_property
    def _package_index(self) -> _Index:
        return _Index([r for each in self._packages.values() for r in each.resources.values()])

    @cached_property
    def groups(self) -> set[str]:
        """The dbt groups that the project or one of its packages declares."""
        inventories = (self.inventory, *self._packages.values())
        files = (file for inventory in inventories for file in inventory.files.values())
        return {name for file in files for name in file.draft.items("groups").names}

    def in_packages(self, name: str) -> list[Resource]:
        return [r for r in self._package_index.by_name.get(name, []) if r.project.name != "accord"]

    def with_parent_kind(self, rule: dict[str, Any]) -> dict[str, Any]:
        """Replaces `ref` in a rule made from a dbt test with a kind, such as `seed`."""
        if name := rule.get("to", {}).pop("ref", None):
            own, (project, _, model) = self.inventory.project, name.partition(".")
            is_shadowed = project in self._packages and self._index.find(model, "ref")
            if model and (project in own.other_projects or is_shadowed):
                rule["to"] |= {"model": model, "project": project}
                return rule
            name = model if model and project in (own.name, *self._packages) else name
            found = self._index.find(name, None) or self._package_index.find(name, None)
            rule["to"][next((r.kind for r in found if r.kind != "source"), "model")] = name
        return rule

    def _is_latest(self, contract: Contract) -> bool:
        relation = self.relation_of(contract)
        return bool(relation and relation.version == relation.resource.latest_version)

    def resolve(self, reference: Reference, holder: Contract | None = None) -> Relation:
        """The relation that a reference names.

        If a contract has several majors, its bare name means `holder`, the contract with the
        reference, or else the version that ref() reads.
        """
        name, kind = reference.name, reference.kind
        if reference.project:
            return self._of_project(reference, reference.project)
        contracts = self._by_name.get(name, []) if kind in (None, "contract") else []
        major = _major(reference)
        contracts = [c for c in contracts if c.is_in_force and major in (None, str(c.major))]
        if contracts:
            contract = max(contracts, key=lambda c: (c is holder, self._is_latest(c), c.major or 0))
            relation = self.relation_of(contract)
            if relation is None:
                raise InputError  # The named contract reports its own error.
            others = self._index.find(name, kind)
            if others and relation.resource not in others and any(r.name == name for r in others):
                fix = f"Write {{contract: {name}}} or {{{others[0].kind}: {name}}}, with `field`."
                message = (
                    f"`{name}` names two relations: the {others[0].kind} of that name, and the "
                    f"{relation.label}, whose contract has that name."
                )
                raise problem(reference.position, f"{message} {fix}")
            return relation
        found = self._index.find(name, kind) or self._package_index.find(name, kind)
        project, dot, _ = name.partition(".")
        if not found and dot and kind in (None, "ref") and project in self._project_names:
            return self._of_project(reference, project)
        if not found and not self._all_read:
            raise InputError  # The name may be of a contract that has errors, which are reported.
        return self._enabled(found, reference)

    @cached_property
    def _project_names(self) -> list[str]:
        own = self.inventory.project
        return [own.name, *own.other_projects, *(n for n in self._packages if n != "accord")]

    def _of_project(self, reference: Reference, project: str) -> Relation:
        """Resolves a name in this project, a package or a project in dependencies.yml."""
        own, name = self.inventory.project, reference.name.removeprefix(f"{project}.")
        if other := own.other_projects.get(project):
            return Relation(Resource("model", name, other), _major(reference))
        if project not in self._project_names:
            close = nearest(project, self._project_names)
            fix = f"Did you mean `{close}`?" if close else "Add it under `projects` there."
            message = f"`{project}` is neither an installed package nor in dependencies.yml."
            raise problem(reference.position, f"{message} {fix}")
        index = self._index if project == own.name else self._package_index
        found = [r for r in index.find(name, reference.kind or "ref") if r.project.name == project]
        if not found:
            own_names = (
                n for n in index.names("ref") if index.by_name[n][0].project.name == project
            )
            fix = suggest(name, own_names, "Name another project.")
            raise problem(reference.position, f"`{project}` has no model called `{name}`. {fix}")
        return self._enabled(found, replace(reference, name=name))

    def _enabled(self, found: list[Resource], reference: Reference) -> Relation:
        if not found:
            contracts = self._by_name if reference.kind in (None, "contract") else ()
            known = self._index.names(reference.kind)
            known += [name for name in contracts if name != reference.name]
            fix = suggest(reference.name, known, "Add it to the project.")
            raise self._not_found(reference, fix, may_be_elsewhere=True)
        resource = self._only(found, reference, "Say which, such as {model: NAME, field: COLUMN}.")
        fix = suggest("", resource.versions, "Remove `version` from the reference.")
        relation = self._versioned(resource, _major(reference), reference, fix)
        if relation.config.get("enabled").value is False:
            message = f"The {relation.label} is disabled, so dbt would drop this test. Enable it."
            raise problem(reference.position, message)
        return relation

    def _not_found(
        self, reference: Reference, fix: str, may_be_elsewhere: bool = False
    ) -> InputError:
        name = reference.name
        several = {None: "model, source, seed or snapshot", "ref": "model, seed or snapshot"}
        what = several.get(reference.kind, reference.kind)
        message = f"The project has no {what} called `{name}`. {fix}"
        if self.inventory.project.lacks_packages:
            message += " If it is a package's, run `dbt deps`."
        others = self.inventory.project.other_projects
        if others and may_be_elsewhere and reference.kind in (None, "ref", "model"):
            spelt = f"{{model: {name}, project: {min(others)}}}"
            spelt = f"{{ref:{min(others)}.{name}}}" if reference.kind == "ref" else spelt
            message += f" If it is another project's, write it like {spelt}."
        return problem(reference.position, message)

    @staticmethod
    def _only(found: list[Resource], reference: Reference, fix: str) -> Resource:
        if len(found) > 1:
            choices = " and ".join(
                f"the {r.kind} {r.name}" + (f" of {r.project.name}" if r.project.parent else "")
                for r in found
            )
            raise problem(reference.position, f"`{reference.name}` matches {choices}. {fix}")
        return found[0]

    @staticmethod
    def _versioned(
        resource: Resource, version: str | None, reference: Reference, fix: str
    ) -> Relation:
        if version and not resource.versions.get(version):
            message = f"The {resource.kind} `{resource.name}` has no version {version}."
            raise problem(reference.position, f"{message} {fix}")
        return Relation(resource, version or resource.latest_version)
