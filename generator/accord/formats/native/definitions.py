"""`definitions`, and what a `use` of them stands for. `spellings/` merges their keys."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from accord.contract.values import NAME, items_of, squash
from accord.diagnostics import Diagnostic, InputError, Position, Report, Span, problem, suggest
from accord.formats.shared.building import key_at, lookup, pairs_of
from accord.yamltree.nodes import Extents, Mapping, Node, Scalar, extent, is_null, with_pairs
from accord.yamltree.parse import MAX_ALIASED_NODES, MAX_DEPTH

USE, DEFINITIONS = "use", "definitions"
MAX_DEFINITION_VALUES = 100_000
MAX_CHAIN = 100
_TOO_DEEP = (
    f"This definition and those in it nest past the limit of {MAX_DEPTH} levels. Flatten it."
)
_TOO_LARGE = "With the definitions that it uses, this is past the limit of {:,} values. Use fewer."


@dataclass(frozen=True)
class UseFault(Diagnostic):
    """An error that a change to a definition can cause or mend."""


@dataclass(eq=False)
class Definition:
    key: Scalar
    body: Node

    @property
    def name(self) -> str:
        return self.key.text.strip()

    @cached_property
    def own(self) -> Mapping:
        """The definition's keys other than `use`, positioned at its name."""
        pairs = [pair for pair in pairs_of(self.body) if squash(pair[0].text) != USE]
        return Mapping(self.key.file, self.key.line, self.key.column, pairs)

    @cached_property
    def span(self) -> Span:
        end = Position(self.key.file, self.body.end_line + 1, self.body.end_column + 1)
        return Span(self.key.position, end)


@dataclass
class Shelf:
    """The definitions of some files, among which a name may be defined only once."""

    by_name: dict[str, Definition] = field(default_factory=dict)
    repeats: dict[str, list[Diagnostic]] = field(default_factory=dict)
    unreadable: list[Diagnostic] = field(default_factory=list)
    """Why files that may hold definitions could not be read."""

    def add(self, definition: Definition) -> None:
        name = definition.name
        if (first := self.by_name.setdefault(name, definition)) is not definition:
            message = f"`{name}` is also defined at {first.key.position}. Rename or delete one."
            self.repeats.setdefault(name, []).append(Diagnostic(definition.key.position, message))


class Layer(NamedTuple):
    use: Scalar
    """The name under `use` that brought the definition in, perhaps through other definitions."""
    definition: Definition


class _Column(NamedTuple):
    keys: Mapping
    used: dict[str, Definition]
    errors: list[Diagnostic]


RespellColumn = Callable[[Mapping, "Uses", Report], Mapping]


class Definitions:
    """The definitions that a contract can use. A shelf is read only if nearer ones lack a name."""

    def __init__(
        self,
        shelves: Callable[[], list[Callable[[], Shelf]]] = list,
        check: Callable[[Definition], None] = lambda definition: None,
    ) -> None:
        self._shelves = cache(shelves)
        self._check = check
        self._chains: dict[Definition, tuple[Definition, ...] | InputError] = {}
        self._by_name: dict[str, tuple[Definition, ...]] = {}
        self.repeats: dict[Definition, list[Diagnostic]] = {}
        self.columns: dict[Definition, _Column] = {}
        self.extents: Extents = {}

    def find(self, use: Node) -> Definition:
        name = NAME.read(use)
        for shelf in (read() for read in self._shelves()):
            if found := shelf.by_name.get(name):
                self.repeats[found] = shelf.repeats.get(name, [])
                return found
            if shelf.unreadable:
                raise InputError(*shelf.unreadable)
        names = [name for read in self._shelves() for name in read().by_name]
        add = f"Define it under `{DEFINITIONS}`, in a file among the contracts."
        message = f"There is no definition `{name}`. {suggest(name, names) if names else add}"
        raise InputError(UseFault(use.position, message))

    def named(self, use: Node, path: tuple[Definition, ...] = ()) -> list[Layer]:
        """The definitions that a `use` brings in, the weakest first.

        A definition that comes twice takes the later place.
        """
        if isinstance(use, Scalar) and (known := self._by_name.get(use.text)):
            return [Layer(use, definition) for definition in known]
        if is_null(use) or isinstance(use, Mapping):
            message = f"`{USE}` takes a definition's name, or a list of names."
            raise problem(use.position, f"{message} Write it like `{USE}: money`.")
        layers: dict[Definition, Layer] = {}
        for name in items_of(use):
            found = self.find(name)
            refuse_cycle(found, path, name)
            chain = self._by_name[found.name] = self.chain(found, path)
            for definition in chain:
                layers.pop(definition, None)
                layers[definition] = Layer(key_at(name, found.name), definition)
        return list(layers.values())

    def chain(
        self, definition: Definition, path: tuple[Definition, ...] = ()
    ) -> tuple[Definition, ...]:
        """The definitions that a definition builds on, followed by the definition itself."""
        if definition not in self._chains:
            try:
                self._chains[definition] = self._chain(definition, path)
            except InputError as error:
                self._chains[definition] = error
        if isinstance(found := self._chains[definition], InputError):
            raise InputError(*found.diagnostics)
        return found

    def _chain(
        self, definition: Definition, path: tuple[Definition, ...]
    ) -> tuple[Definition, ...]:
        self._check(definition)
        use = lookup(definition.body, USE)
        is_short = len(path) <= MAX_CHAIN
        layers = self.named(use, (*path, definition)) if use and is_short else []
        if not is_short or len(layers) > MAX_CHAIN:
            longest = definition if is_short else path[0]
            message = f"`{longest.name}` builds on more than {MAX_CHAIN} definitions. Use fewer."
            raise problem(longest.key.position, message)
        return (*(layer.definition for layer in layers), definition)


def refuse_cycle(definition: Definition, path: tuple[Definition, ...], use: Node) -> None:
    if definition in path:
        names = " -> ".join(step.name for step in (*path[path.index(definition) :], definition))
        message = f"These definitions form a cycle: {names}. Remove one `{USE}`."
        raise InputError(UseFault(use.position, message))


class Uses:
    """Tracks the definitions that one contract uses, or that a definition's nested columns use."""

    def __init__(self, definitions: Definitions, inside: tuple[Definition, ...] = ()) -> None:
        self.used: dict[str, Definition] = {}
        self.assembled: dict[Position, Definition] = {}
        """By position, the rules that use definitions, each with the last definition that it uses.
        """
        self.has_failed = False
        """Whether a `use` has failed.

        Keys are then missing, and reading on would repeat the error.
        """
        self._definitions = definitions
        self._inside = inside
        self._limit = MAX_DEFINITION_VALUES if inside else MAX_ALIASED_NODES
        self._values = 0

    @property
    def repeats(self) -> list[Diagnostic]:
        """The errors for used names that are defined twice.

        The first definition still applies, so that the gate can read a base branch with that error.
        """
        known = self._definitions.repeats
        return [error for used in self.used.values() for error in known.get(used, ())]

    def layers(self, node: Mapping, report: Report) -> tuple[list[Layer], Mapping]:
        """The definitions that a mapping uses, the weakest first, and its own keys."""
        own = [pair for pair in node.pairs if squash(pair[0].text) != USE]
        if len(own) == len(node.pairs):
            return [], node
        first, *others = (pair for pair in node.pairs if squash(pair[0].text) == USE)
        layers = []
        try:
            for key, _ in others:
                message = f"`{USE}` is already given on line {first[0].line + 1}. Write one list."
                raise problem(key.position, message)
            layers = self._definitions.named(first[1])
        except InputError as error:
            self._fail(error.diagnostics, report)
        self.used |= {layer.definition.name: layer.definition for layer in layers}
        layers = [layer for layer in layers if self._affords(layer, layer.definition.own, report)]
        return layers, with_pairs(node, own)

    def suits(
        self, layer: Layer, keys: Mapping, what: str, takes: Callable[[str], bool], report: Report
    ) -> bool:
        for key, _ in keys.pairs:
            if not takes(key.text) and not key.text.lower().startswith("x-"):
                message = (
                    f"The definition `{layer.use.text}` does not suit {what}, "
                    f"which takes no `{key.text}` "
                    f"({key.position}). Move that key to a definition of its own."
                )
                self._fail([UseFault(layer.use.position, message)], report)
                return False
        return True

    def as_column(self, layer: Layer, respell: RespellColumn, report: Report) -> Mapping:
        """A definition's own keys, with the definitions that its nested columns use."""
        definition, known = layer.definition, self._definitions.columns
        nothing = with_pairs(definition.own, [])
        try:
            refuse_cycle(definition, self._inside, layer.use)
            if len(self._inside) > MAX_DEPTH:
                raise InputError(UseFault(self._inside[0].key.position, _TOO_DEEP))
        except InputError as error:
            self._fail(error.diagnostics, report)
            return nothing
        if definition not in known:
            inner, faults = Uses(self._definitions, (*self._inside, definition)), Report()
            keys = respell(definition.own, inner, faults)
            if extent(keys, self._definitions.extents)[1] > MAX_DEPTH:
                faults.errors.append(UseFault(definition.key.position, _TOO_DEEP))
            known[definition] = _Column(keys, inner.used, list(dict.fromkeys(faults.errors)))
        keys, used, errors = known[definition]
        self.used |= used
        if errors:
            self._fail(errors, report)
        return keys if not errors and (not used or self._affords(layer, keys, report)) else nothing

    def _affords(self, layer: Layer, keys: Mapping, report: Report) -> bool:
        """Whether the definition fits within the size limit.

        It is counted before any merge, so that a huge result is never built.
        """
        if self._values <= self._limit:
            self._values += extent(keys, self._definitions.extents)[0]
            if self._values > self._limit:
                self._fail([UseFault(layer.use.position, _TOO_LARGE.format(self._limit))], report)
        return self._values <= self._limit

    def _fail(self, errors: Iterable[Diagnostic], report: Report) -> None:
        self.has_failed = True
        report.errors += errors
