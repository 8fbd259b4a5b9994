"""Texts that match several patterns at once, and have a length within bounds.

Each pattern becomes an automaton. A text is a path on which all of them reach their end.
"""

from __future__ import annotations

import string
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Any

from accord.rules.regex import PRINTABLE, syntax_tree

_MOST_STATES, _SPARE_LENGTH, _LONGEST = 5000, 64, 2000
_READABLE = string.ascii_lowercase + string.digits
_ALWAYS, _AT_START, _AT_END = "always", "AT_BEGINNING", "AT_END"
_ANY = None


class _Automaton:
    """A pattern's automaton. It starts in state 0, ends in 1, and may be in several at once."""

    def __init__(self, pattern: str) -> None:
        self.steps: dict[int, list[tuple[frozenset[str] | None, int]]] = defaultdict(list)
        self._jumps: dict[int, list[tuple[str, int]]] = defaultdict(list)
        self._size = 2
        # A pattern may match anywhere in a text.
        self.steps[0].append((_ANY, 0))
        self.steps[1].append((_ANY, 1))
        self._jumps[self._add(syntax_tree(pattern), 0)].append((_ALWAYS, 1))

    def _after(self, state: int, condition: str = _ALWAYS) -> int:
        self._jumps[state].append((condition, self._size))
        self._size += 1
        return self._size - 1

    def _joined(self, states: Sequence[int]) -> int:
        end = self._after(states[0])
        for state in states[1:]:
            self._jumps[state].append((_ALWAYS, end))
        return end

    def _add(self, tree: Iterable[tuple[Any, Any]], state: int) -> int:
        """Returns the state in which the tree has matched."""
        for operator, argument in tree:
            if operator.name in ("LITERAL", "IN"):
                codes = [argument] if operator.name == "LITERAL" else [c for _, c in argument]
                self.steps[state].append((frozenset(map(chr, codes)), self._size))
                state, self._size = self._size, self._size + 1
            elif operator.name == "AT":
                state = self._after(state, argument.name)
            elif operator.name == "SUBPATTERN":
                state = self._add(argument[-1], state)
            elif operator.name == "BRANCH":
                state = self._joined([self._add(option, state) for option in argument[1]])
            elif operator.name.endswith("REPEAT"):
                state = self._repeat(state, *argument)
        return state

    def _repeat(self, state: int, least: int, most: int, tree: Any) -> int:
        for _ in range(least):
            state = self._add(tree, state)
        if most > _LONGEST:
            loop = self._after(state)
            self._jumps[self._add(tree, loop)].append((_ALWAYS, loop))
            return self._after(loop)
        ends = [state]
        for _ in range(most - least):
            ends.append(self._add(tree, ends[-1]))
        return self._joined(ends)

    def reached(self, states: Iterable[int], *conditions: str) -> frozenset[int]:
        """Those states, and all that they lead to without a character."""
        waiting = list(states)
        found = set(waiting)
        while waiting:
            for condition, target in self._jumps[waiting.pop()]:
                if target not in found and (condition == _ALWAYS or condition in conditions):
                    found.add(target)
                    waiting.append(target)
        return frozenset(found)

    def after(self, states: frozenset[int], character: str) -> frozenset[int]:
        steps = (step for state in states for step in self.steps[state])
        found = self.reached(to for allowed, to in steps if allowed is _ANY or character in allowed)
        return frozenset((1,)) if 1 in found else found


def _alike_characters(automata: Sequence[_Automaton]) -> list[str]:
    """Groups of characters that no pattern tells apart."""
    sets = list({s for a in automata for steps in a.steps.values() for s, _ in steps if s})
    groups: dict[tuple[bool, ...], str] = defaultdict(str)
    for character in dict.fromkeys([*PRINTABLE, *sorted(frozenset[str]().union(*sets))]):
        groups[tuple(character in members for members in sets)] += character
    return list(groups.values())


class Texts:
    def __init__(self, patterns: Sequence[str], shortest: float, longest: float) -> None:
        automata = list(map(_Automaton, patterns))
        groups = _alike_characters(automata)
        states = [tuple(automaton.reached([0], _AT_START) for automaton in automata)]
        numbers = {states[0]: 0}
        self._steps: list[list[tuple[str, int]]] = []
        for state in states:
            self._steps.append([])
            for group in groups:
                target = tuple(a.after(s, group[0]) for a, s in zip(automata, state, strict=True))
                if target not in numbers and len(states) < _MOST_STATES:
                    numbers[target] = len(states)
                    states.append(target)
                self._steps[-1] += [(group, numbers[target])] if target in numbers else []

        ends = {
            number
            for number, state in enumerate(states)
            if all(1 in a.reached(s, _AT_END) for a, s in zip(automata, state, strict=True))
        }
        self._ending_in = [ends]
        """By a number of characters, the states from which exactly that many lead to an end."""
        self._lengths: list[int] = []
        self._measure(shortest, min(longest, _LONGEST))

    def _measure(self, shortest: float, longest: float) -> None:
        sources = defaultdict(set)
        for number, steps in enumerate(self._steps):
            for _, target in steps:
                sources[target].add(number)
        for length in range(1, int(longest) + 1):
            self._ending_in.append({s for target in self._ending_in[-1] for s in sources[target]})
            if length >= shortest and 0 in self._ending_in[length]:
                self._lengths.append(length)
            if self._lengths and length >= self._lengths[0] + _SPARE_LENGTH:
                break

    def _choices(self, state: int, left: int) -> list[tuple[str, int]]:
        return [step for step in self._steps[state] if step[1] in self._ending_in[left - 1]]

    def one(self, random: Random) -> str | None:
        """A short matching text, made of letters and digits where the patterns allow them."""
        if not self._lengths:
            return None
        text, state = "", 0
        for left in range(random.choice(self._lengths[:12]), 0, -1):
            choices = [(c, target) for group, target in self._choices(state, left) for c in group]
            character, state = random.choice([c for c in choices if c[0] in _READABLE] or choices)
            text += character
        return text

    def every(self) -> Iterator[str]:
        for length in self._lengths:
            waiting = [("", 0)]
            while waiting:
                text, state = waiting.pop()
                if len(text) == length:
                    yield text
                    continue
                choices = self._choices(state, length - len(text))
                waiting += reversed([(text + c, to) for group, to in choices for c in group])
