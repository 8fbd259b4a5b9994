"""A pattern as an automaton, with which `sample` makes texts and `check` compares patterns."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence

from accord.formats.shared.patterns import tokens_of

_MOST_STATES = 20_000
_REPEATS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_ANY_CHARACTER = re.compile(".", re.DOTALL)

States = frozenset[int]
_Piece = Callable[[int], int]
"""Adds a part of a pattern after a state, and gives the state at its end."""


class TooHardError(Exception):
    """A pattern uses what an automaton can't, such as a look-ahead, or it grows too large."""


class Automaton:
    """Reads a text one character at a time, and may be in several states at once.

    The pattern is in Python's syntax. With `lets_last_newline`, `$` also matches before a newline
    that ends the text, as it does in Python.
    """

    def __init__(self, pattern: str, lets_last_newline: bool = False) -> None:
        self._tokens, self._flags = deque(tokens_of(pattern)), 0
        self._lets_last_newline = lets_last_newline
        if self._tokens and (flags := re.fullmatch(r"\(\?([is]+)\)", self._tokens[0])):
            self._tokens.popleft()
            self._flags = re.compile(flags[0]).flags
        self._reads: list[list[tuple[re.Pattern[str], int]]] = []
        self._skips: list[list[tuple[str, int]]] = []
        """For each state, where it leads without reading: always, or only at `^` or at `$`."""
        self.sets: set[re.Pattern[str]] = set()
        # A pattern may match anywhere in the text.
        anything = self._repeated(self._reading(_ANY_CHARACTER), 0, None)
        self._end = self._choice()(anything(self._state()))
        self.start = self._reached({0}, "^")

    def _state(self) -> int:
        if len(self._reads) > _MOST_STATES:
            raise TooHardError
        self._reads.append([])
        self._skips.append([])
        return len(self._reads) - 1

    def _joined(self, starts: Iterable[int], only_at: str = "") -> int:
        end = self._state()
        for start in starts:
            self._skips[start].append((only_at, end))
        return end

    def _reading(self, characters: re.Pattern[str]) -> _Piece:
        self.sets.add(characters)

        def add(start: int) -> int:
            self._reads[start].append((characters, end := self._state()))
            return end

        return add

    def _repeated(self, piece: _Piece, least: int, most: int | None) -> _Piece:
        def add(start: int) -> int:
            for _ in range(least):
                start = piece(start)
            ends = [self._joined([start])]
            if most is None:
                self._skips[piece(ends[0])].append(("", ends[0]))
            for _ in range(least, most or 0):
                ends.append(piece(ends[-1]))
            return self._joined(ends)

        return add

    def _choice(self) -> _Piece:
        options: list[list[_Piece]] = [[]]
        while self._tokens and (token := self._tokens.popleft()) != ")":
            if token == "|":
                options.append([])
            else:
                options[-1].append(self._with_repeat(self._atom(token)))

        def add(start: int) -> int:
            ends = []
            for pieces in options:
                ends.append(self._joined([start]))
                for piece in pieces:
                    ends[-1] = piece(ends[-1])
            return self._joined(ends)

        return add

    def _atom(self, token: str) -> _Piece:
        if token in ("(", "(?:") or (token.startswith("(?") and token.endswith(">")):
            return self._choice()
        if token in ("^", r"\A"):
            return lambda start: self._joined([start], "^")
        if token == "$" and self._lets_last_newline:
            newline = self._repeated(self._reading(re.compile("\n")), 0, 1)
            return lambda start: self._joined([newline(start)], "$")
        if token in ("$", r"\z", r"\Z"):
            return lambda start: self._joined([start], "$")
        if token.startswith("(?") or token in (r"\b", r"\B", r"\<", r"\>"):
            raise TooHardError
        try:
            return self._reading(re.compile(token, self._flags))
        except re.error:  # Such as a back-reference, or the `?` that starts a look-ahead.
            raise TooHardError from None

    def _with_repeat(self, piece: _Piece) -> _Piece:
        token = self._tokens[0] if self._tokens else ""
        if counts := re.fullmatch(r"\{(\d+)(,?)(\d*)\}", token):
            most = int(counts[3]) if counts[3] else None if counts[2] else int(counts[1])
            piece = self._repeated(piece, int(counts[1]), most)
        elif token in _REPEATS:
            piece = self._repeated(piece, *_REPEATS[token])
        else:
            return piece
        self._tokens.popleft()
        if self._tokens and self._tokens[0] == "?":  # A lazy repeat matches the same texts.
            self._tokens.popleft()
        return piece

    def _reached(self, states: Iterable[int], at: str) -> States:
        found = set(waiting := list(states))
        while waiting:
            for only_at, state in self._skips[waiting.pop()]:
                if only_at in at and state not in found:
                    found.add(state)
                    waiting.append(state)
        return frozenset(found)

    def step(self, states: States, character: str) -> States:
        if self._end in states:  # No later character undoes a match.
            return frozenset([self._end])
        reads = (read for state in states for read in self._reads[state])
        return self._reached({end for characters, end in reads if characters.match(character)}, "")

    def accepts(self, states: States, is_empty: bool = False) -> bool:
        return self._end in self._reached(states, "^$" if is_empty else "$")


def alike_characters(automata: Sequence[Automaton], alphabet: Iterable[str]) -> list[str]:
    """The alphabet in groups that no pattern tells apart, so one character serves for its group."""
    sets = [characters for automaton in automata for characters in automaton.sets]
    groups: dict[tuple[bool, ...], str] = defaultdict(str)
    for character in dict.fromkeys(alphabet):
        groups[tuple(bool(characters.match(character)) for characters in sets)] += character
    return list(groups.values())
