"""Finds a text that some patterns match and another does not, or proves that there is none.

Each pattern becomes an automaton, and the search walks all of them at once, shortest text first.
"""

from __future__ import annotations

import re
import string
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from accord.contract.patterns import parse_pattern
from accord.formats.shared.patterns import for_engine, tokens_of

PLAIN = string.ascii_letters + string.digits + string.punctuation + " "
# Adds samples from outside ASCII: a letter, a digit, a space, a symbol, and two letters whose other
# case is in ASCII.
EVERY_KIND = PLAIN + "\u00e9\u0660\u00a0\u20ac\u212a\u017f" + "".join(map(chr, [*range(32), 127]))
_MOST_STATES, _MOST_STEPS = 20_000, 50_000
_REPEATS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_ANY_CHARACTER = re.compile(".", re.DOTALL)

_States = frozenset[int]
_Piece = Callable[[int], int]
"""Adds a part of a pattern after a state, and gives the state at its end."""


class TooHardError(Exception):
    """A pattern uses what an automaton can't, such as a look-ahead, or it grows too large."""


class Regex(NamedTuple):
    text: str
    engine: str = "re2"
    """`re2` for a contract. In `rust` and `python`, \\d, \\w and \\s also match outside ASCII."""

    def matches(self, text: str) -> bool:
        automaton = _automaton(self)
        states = automaton.start
        for character in text:
            states = automaton.step(states, character)
        return automaton.accepts(states, is_empty=not text)

    @property
    def is_bounded(self) -> bool:
        """Whether the pattern seems meant to limit the length, as `^[A-Z]{2}$` does."""
        tokens = tokens_of(self.text)
        is_endless = any(token in ("*", "+") or token.endswith(",}") for token in tokens)
        return not is_endless and "^" in tokens and "$" in tokens


def _in_python(regex: Regex) -> str:
    try:
        pattern = parse_pattern(regex.text)
    except ValueError:
        raise TooHardError from None
    if regex.engine == "re2":
        written = for_engine(pattern, "python")
    else:
        sets = (token[1:] for token in tokens_of(regex.text) if token.startswith("["))
        has_set_operators = any(re.search(r"(?<!\\)\[|&&|--|~~", inside) for inside in sets)
        written = None if has_set_operators else regex.text
    if written is None or pattern.features:
        raise TooHardError
    return written


class _Automaton:
    def __init__(self, regex: Regex) -> None:
        self._tokens, self._flags = deque(tokens_of(_in_python(regex))), 0
        self._lets_last_newline = regex.engine == "python"
        if self._tokens and (flags := re.fullmatch(r"\(\?([is]+)\)", self._tokens[0])):
            self._tokens.popleft()
            self._flags = re.compile(flags[0]).flags
        self._reads: list[list[tuple[re.Pattern[str], int]]] = []
        self._skips: list[list[tuple[str, int]]] = []
        """For each state, where it leads without reading: always, or only at `^` or at `$`."""
        self.sets: set[re.Pattern[str]] = set()
        # A pattern may match anywhere in the text.
        anything = self._repeated(self._reading(_ANY_CHARACTER), 0, None)
        self._end = anything(self._choice()(anything(self._state())))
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
        if token.startswith("(?") or token in (r"\b", r"\B", r"\<", r"\>", r"\x", r"\u"):
            raise TooHardError
        return self._reading(re.compile(token, self._flags))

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

    def _reached(self, states: Iterable[int], at: str) -> _States:
        found = set(waiting := list(states))
        while waiting:
            for only_at, state in self._skips[waiting.pop()]:
                if only_at in at and state not in found:
                    found.add(state)
                    waiting.append(state)
        return frozenset(found)

    def step(self, states: _States, character: str) -> _States:
        reads = (read for state in states for read in self._reads[state])
        return self._reached({end for characters, end in reads if characters.match(character)}, "")

    def accepts(self, states: _States, is_empty: bool) -> bool:
        return self._end in self._reached(states, "^$" if is_empty else "$")


_automaton = lru_cache(maxsize=256)(_Automaton)


def text_matching(
    wanted: Sequence[Regex], unwanted: Regex | None, lengths: tuple[float, float], alphabet: str
) -> str | None:
    """The shortest text within `lengths` that matches all of `wanted`, and not `unwanted`."""
    regexes = [*wanted, *([unwanted] if unwanted else [])]
    automata, (shortest, longest) = list(map(_automaton, regexes)), lengths
    verdicts = [number < len(wanted) for number in range(len(regexes))]
    sets = [characters for automaton in automata for characters in automaton.sets]
    # Characters that no set tells apart lead to the same states, so one serves for all.
    alike = {tuple(bool(s.match(c)) for s in sets): c for c in reversed(alphabet)}
    characters = sorted(alike.values(), key=alphabet.index)
    waiting, seen = deque([("", tuple(automaton.start for automaton in automata))]), set()
    while waiting:
        text, places = waiting.popleft()
        pairs = list(zip(automata, places, strict=True))
        is_match = [automaton.accepts(states, not text) for automaton, states in pairs] == verdicts
        if is_match and shortest <= len(text) <= longest:
            return text
        for character in characters if len(text) < longest else ():
            after = tuple(automaton.step(states, character) for automaton, states in pairs)
            if (key := (after, min(len(text) + 1, shortest))) not in seen:
                seen.add(key)
                waiting.append((text + character, after))
        if len(seen) * len(characters) > _MOST_STEPS:
            raise TooHardError
    if alphabet == EVERY_KIND and not all(regex.text.isascii() for regex in regexes):
        raise TooHardError
    return None
