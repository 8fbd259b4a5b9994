"""What each resource waits for, read from the project's files without running dbt."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from accord.dbt.plan.relations import Relation, Relations
from accord.dbt.project.macros import MacroLibrary
from accord.dbt.project.resources import Resource, read_code
from accord.dbt.project.templates import refs_in, without_comments

_TEXT = r"""\s*(?:'[^'{]*'|"[^"{]*")\s*"""
_COMPUTED_REF = re.compile(
    rf"\bref\s*\((?!{_TEXT}(?:,{_TEXT})?(?:,\s*(?:v|version)\s*=[^()]*)?,?\s*\))"
)
_SOURCE = re.compile(rf"\bsource\s*\(({_TEXT}),({_TEXT})\)")
HOOK_KEYS = ("pre_hook", "pre-hook", "post_hook", "post-hook")


@dataclass
class _Reads:
    names: set[str] = field(default_factory=set)
    """The resources that are read, named as by `Relation.name`."""
    computes_a_ref: bool = False


def texts_of(value: object) -> Iterator[str]:
    """The texts in a setting, at any depth."""
    if isinstance(value, str):
        yield value
    for inner in (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    ):
        yield from texts_of(inner)


class Lineage:
    """The graph of resources. It is keyed by name, so all versions of a model count as one."""

    def __init__(self, relations: Relations) -> None:
        self.relations = relations
        self._inventory = relations.inventory
        self._reads: dict[str, _Reads] = {}
        self._added: dict[str, set[str]] = defaultdict(set)
        self.macros = MacroLibrary(self._inventory.project)

    def add(self, child: str, parent: str) -> None:
        self._added[child].add(parent)

    def ancestors(self, name: str) -> set[str]:
        """The names of the resource itself and of everything upstream of it."""
        found, waiting = {name}, [name]
        while waiting:
            child = waiting.pop()
            parents = (self._reads_of(child).names | self._added[child]) - found
            found |= parents
            waiting += parents
        return found

    def rests_on(self, name: str, other: str) -> bool:
        """Whether `other` is upstream of `name`.

        A model is upstream of itself if one of its versions may read another.
        """
        parents = self._reads_of(name).names | self._added[name]
        return any(other in self.ancestors(parent) for parent in parents)

    def hidden_by(self, name: str) -> str | None:
        """The resource itself or an ancestor that computes a ref(), which only dbt can follow."""
        hiding = (each for each in self.ancestors(name) if self._reads_of(each).computes_a_ref)
        return min(hiding, default=None)

    def readers(self, relation: Relation) -> list[Resource]:
        """The project's own models and snapshots that read the relation."""
        name = relation.resource.name
        return [
            resource
            for resource in self._own
            if name in self._reads_of(resource.name).names and resource.name != name
        ]

    def code_of(self, resource: Resource) -> list[str]:
        """The text of a resource's files and hooks, and of the macros and vars that they use."""
        texts = []
        for version in resource.versions or [None]:
            config = Relation(resource, version).config
            if config.code and config.code.suffix != ".csv":
                texts.append(read_code(config.code))
            texts += texts_of([config.every(key) for key in HOOK_KEYS])
        if resource.entry is not None and "relation" in resource.entry:
            texts.append(str(resource.entry.get("relation")))
        return self.reached(texts)

    def reached(self, texts: Iterable[str]) -> list[str]:
        found = [without_comments(text) for text in texts]
        seen: set[str] = set()
        variables = self._inventory.project.variables
        for text in found:
            jinja = " ".join(re.findall(r"(?s)\{[{%].*?[}%]\}", text))
            for word in set(re.findall(r"\w+", jinja)) - seen:
                seen.add(word)
                found += [*self.macros.called(word), *texts_of(variables.get(word))]
        return found

    @cached_property
    def _own(self) -> list[Resource]:
        return [
            resource
            for resource in self._inventory.resources.values()
            if resource.kind in ("model", "snapshot")
            and resource.code not in self._inventory.generated_files
        ]

    @cached_property
    def _by_name(self) -> dict[str, Resource]:
        return {resource.name: resource for resource in self._own}

    def _reads_of(self, name: str) -> _Reads:
        if name not in self._reads:
            reads = self._reads[name] = _Reads()
            own = self._by_name.get(name)
            is_known = own or "." in name or ("seed", name) in self._inventory.resources
            resources = [own] if own else [] if is_known else self.relations.in_packages(name)
            for text in (text for resource in resources for text in self.code_of(resource)):
                reads.names |= refs_in(text, self._inventory.project.other_projects)
                reads.names |= {
                    ".".join(part.strip()[1:-1] for part in pair) for pair in _SOURCE.findall(text)
                }
                reads.computes_a_ref |= bool(_COMPUTED_REF.search(text))
        return self._reads[name]
