"""Finds a text that some patterns match and another does not, or proves that there is none.

Each pattern becomes an automaton, and the search walks all of them at once, shortest text first.
"""

from __future__ import annotations

import re
import string
from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from accord.contract.patterns import parse_pattern
from accord.formats.shared.patterns import for_engine, tokens_of
from accord.validation.automata import Automaton, TooHardError, alike_characters

PLAIN = string.ascii_letters + string.digits + string.punctuation + " "
# Adds samples from outside ASCII: a letter, a digit, a space, a symbol, and two letters whose other
# case is in ASCII.
EVERY_KIND = PLAIN + "\u00e9\u0660\u00a0\u20ac\u212a\u017f" + "".join(map(chr, [*range(32), 127]))
_MOST_STEPS = 50_000


class Regex(NamedTuple):
    text: str
    engine: str = "re2"
    """`re2` for a contract. In `rust`, `python` and `postgres`, \\d, \\w and \\s also match outside
    ASCII. In `postgres`, a dot also matches a newline."""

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
        dot = r"[\s\S]" if regex.engine == "postgres" else "."
        tokens = (dot if token == "." else token for token in tokens_of(regex.text))
        written = None if has_set_operators else "".join(tokens)
    if written is None or pattern.features:
        raise TooHardError
    return written


@lru_cache(maxsize=256)
def _automaton(regex: Regex) -> Automaton:
    return Automaton(_in_python(regex), lets_last_newline=regex.engine == "python")


def text_matching(
    wanted: Sequence[Regex], unwanted: Regex | None, lengths: tuple[float, float], alphabet: str
) -> str | None:
    """The shortest text within `lengths` that matches all of `wanted`, and not `unwanted`."""
    regexes = [*wanted, *([unwanted] if unwanted else [])]
    automata, (shortest, longest) = list(map(_automaton, regexes)), lengths
    verdicts = [number < len(wanted) for number in range(len(regexes))]
    characters = [group[0] for group in alike_characters(automata, alphabet)]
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
