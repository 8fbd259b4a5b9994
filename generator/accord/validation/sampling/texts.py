"""Texts that match several patterns at once, and have a length within bounds.

Each pattern becomes an automaton. A text is a path on which all of them reach their end.
"""

from __future__ import annotations

import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from accord.rules.regex import PRINTABLE, spelled_out
from accord.validation.automata import Automaton, alike_characters

_MOST_STATES, _SPARE_LENGTH, _LONGEST = 5000, 64, 2000
_READABLE = string.ascii_lowercase + string.digits


class Texts:
    def __init__(self, patterns: Sequence[str], shortest: float, longest: float) -> None:
        """Raises TooHardError for a pattern that no automaton can read."""
        spelled = list(map(spelled_out, patterns))
        automata = list(map(Automaton, spelled))
        groups = alike_characters(automata, [*PRINTABLE, *sorted("".join(spelled))])
        states = [tuple(automaton.start for automaton in automata)]
        numbers = {states[0]: 0}
        self._steps: list[list[tuple[str, int]]] = []
        for state in states:
            self._steps.append([])
            for group in groups:
                target = tuple(a.step(s, group[0]) for a, s in zip(automata, state, strict=True))
                if target not in numbers and len(states) < _MOST_STATES:
                    numbers[target] = len(states)
                    states.append(target)
                self._steps[-1] += [(group, numbers[target])] if target in numbers else []

        ends = {
            number
            for number, state in enumerate(states)
            if all(a.accepts(s) for a, s in zip(automata, state, strict=True))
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
