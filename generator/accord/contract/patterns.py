"""Regular expressions: whether one is valid, and which features it asks of a warehouse."""

from __future__ import annotations

import re
import warnings
from dataclasses import dataclass, field
from functools import lru_cache

LOOK_AROUND = "look-ahead or look-behind"
BACK_REFERENCE = "a back-reference"
UNICODE_CLASS = r"a Unicode class such as \p{L}"
INNER_FLAGS = "flags that are not at its start"
TEXT_ANCHOR_AMONG_LINES = r"\A or \z together with (?m)"

_TOKEN = re.compile(
    r"""(?P<unicode>\\[pP](?:\{\^?\w+\}|\w))
      | (?P<escape>\\.)
      | (?P<posix>\[:[a-z]+:\])
      | (?P<look>\(\?<?[=!])
      | (?P<named>\(\?P?<\w+>)
      | (?P<flags>\(\?[ims-]+[:)])
      | (?P<foreign>\(\?[^:]|[*+?}]\+|\{,\d+\})
      | \{(?P<repeat>\d+(?:,\d*)?)\}(?!\+)
      | (?P<open>\[\^?\]?)
      | .""",
    re.VERBOSE | re.DOTALL,
)
_IN_BRACKETS = re.compile(
    r"(?P<unicode>\\[pP](?:\{\^?\w+\}|\w))|(?P<escape>\\.)|(?P<posix>\[:[a-z]+:\])|.", re.DOTALL
)
_ESCAPE_LETTERS = "dDwWsStnrfvxu"
_ANCHOR_LETTERS = "bBAzZ"
_POSIX = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit"


@dataclass(frozen=True)
class Pattern:
    text: str
    features: frozenset[str] = field(compare=False)
    largest_repeat: int = field(compare=False)

    def __str__(self) -> str:
        return self.text


@lru_cache(maxsize=1024)
def parse_pattern(text: str) -> Pattern:
    scan = _Scan(text)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            re.compile(scan.as_python())
    except (re.error, OverflowError, RecursionError) as error:
        what = getattr(error, "msg", "it is too large")
        fix = "Correct it, and keep it in single quotes, so that YAML leaves its backslashes alone."
        raise ValueError(f"The pattern is not valid: {what}. {fix}") from error
    return Pattern(text, frozenset(scan.features), scan.largest_repeat)


def _not_portable(text: str) -> ValueError:
    if text.startswith("\\"):
        fix = "List the characters that you mean in brackets, as in [a-f]."
    elif text.startswith("("):
        fix = "Use a plain group, as in (abc)."
    elif text.endswith("+"):
        fix = "Remove its last `+`."
    else:
        fix = f"Write `{{0{text[1:]}`."
    return ValueError(f"Warehouses disagree on `{text}` in a pattern. {fix}")


class _Scan:
    def __init__(self, text: str) -> None:
        self.text = text
        self.features: set[str] = set()
        self.largest_repeat = 0
        self.in_brackets = False

    def as_python(self) -> str:
        """The pattern with stand-ins for what Python spells differently, to check its syntax."""
        parts, start = [], 0
        while token := (_IN_BRACKETS if self.in_brackets else _TOKEN).match(self.text, start):
            parts.append(self.read(token))
            start = token.end()
        return "".join(parts)

    def read(self, token: re.Match[str]) -> str:
        kind, text = token.lastgroup, token[0]
        if kind == "escape":
            return self.escape(text)
        if kind == "foreign":
            raise _not_portable(text)
        if kind == "posix":
            if not self.in_brackets or text[2:-2] not in _POSIX.split():
                fix = "Write it like [[:alpha:]]."
                raise ValueError(f"`{text}` is not a known class inside brackets. {fix}")
            return "a"
        if kind == "unicode":
            self.features.add(UNICODE_CLASS)
            return "a"
        if kind == "flags":
            if token.start() or "-" in text or text.endswith(":"):
                self.features.add(INNER_FLAGS)
            return "(?:" if text.endswith(":") else ""
        if kind == "look":
            self.features.add(LOOK_AROUND)
        elif kind == "repeat":
            self.largest_repeat = max(self.largest_repeat, *map(int, re.findall(r"\d+", text)))
        self.in_brackets = text != "]" if self.in_brackets else kind == "open"
        return "(" if kind == "named" else text

    def escape(self, text: str) -> str:
        letter = text[1]
        if letter in "123456789" and not self.in_brackets:
            self.features.add(BACK_REFERENCE)
        elif letter in _ANCHOR_LETTERS and not self.in_brackets:
            if letter in "AzZ" and re.match(r"\(\?[is]*m", self.text):
                self.features.add(TEXT_ANCHOR_AMONG_LINES)
            return r"\b"
        elif (letter.isalnum() or not letter.isascii()) and letter not in _ESCAPE_LETTERS:
            raise _not_portable(text)
        return text
