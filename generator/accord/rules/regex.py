"""A contract's pattern in Python: RE2 to match it, and rstr to make up texts for it."""

from __future__ import annotations

import re
import string
from collections.abc import Callable
from functools import lru_cache
from random import Random

from accord.contract.patterns import parse_pattern
from accord.extras import needed

_ESCAPE = re.compile(r"\\u[0-9a-fA-F]{4}|\\.", re.DOTALL)
_PLAINLY = {r"\A": "^", r"\z": "$", r"\Z": "$", r"\<": "<", r"\>": ">"}
_CODED = re.compile(r"(?P<coded>\\(?:[tnrfv]|x\w{2}|u\w{4}))|\\.", re.DOTALL)
_PIECE = re.compile(
    r"""(?P<skipped>\(\?[ims-]+\)|\\[bBAzZ])
      | (?P<group>\(\?(?:P?<\w+>|[ims-]*:))
      | (?P<set>\[\^?\]?(?:\[:[a-z]+:\]|\\.|[^\]\\])*\]|\\[pP](?:\{[^}]*\}|\w)|\\[dDwWsS]|\.)
      | \\.""",
    re.VERBOSE | re.DOTALL,
)
# From the most to the least readable. A character set is filled from the first of these alphabets
# that has any of its members.
_ALPHABETS = (
    string.ascii_letters + string.digits,
    string.punctuation + " ",
    "".join(map(chr, range(0xA1, 0x600))),
    "".join(map(chr, (*range(0x600, 0x5000), 9, 10, 13))),
)
PRINTABLE = _ALPHABETS[0] + _ALPHABETS[1]


@lru_cache(maxsize=1024)
def matcher(pattern: str) -> Callable[[str], object]:
    """A function whose result is true if the pattern matches anywhere in a text."""

    def re2_escape(escape: re.Match[str]) -> str:
        text = escape[0]
        return f"\\x{{{text[2:]}}}" if len(text) > 2 else {"\\Z": "\\z"}.get(text, text)

    re2 = needed("re2")
    options = re2.Options()
    options.log_errors, options.never_capture = False, True
    try:
        search = re2.compile(_ESCAPE.sub(re2_escape, pattern).encode(), options).search
    except re2.error:
        features = " and ".join(sorted(parse_pattern(pattern).features)) or "what it lacks"
        raise ValueError(f"RE2 can't run this pattern, which uses {features}.") from None
    return lambda text: search(text.encode(errors="surrogatepass"))


@lru_cache(maxsize=1024)
def _for_rstr(pattern: str, alphabets: tuple[str, ...] = _ALPHABETS) -> str:
    """The pattern with each character set spelled out.

    rstr knows only Python's sets, and would pick control characters.
    """

    def spelled(piece: re.Match[str]) -> str:
        if piece.lastgroup != "set":
            return {"skipped": "", "group": "(?:"}.get(piece.lastgroup or "", piece[0])
        members = ("".join(filter(matcher(piece[0]), alphabet)) for alphabet in alphabets)
        return f"[{re.escape(next(filter(None, members), '?'))}]"

    return _PIECE.sub(spelled, pattern)


def text_for(pattern: str, random: Random) -> str:
    """A text that probably matches."""
    longest_repeat = random.choice((3, 8, 8, 8, 8, 8, 40))
    maker = needed("rstr.xeger").Xeger(random, star_plus_limit=longest_repeat)
    return str(maker.xeger(_for_rstr(pattern)))


def spelled_out(pattern: str) -> str:
    """The pattern in Python's syntax, with every character of its sets and escapes written out."""

    def decoded(escape: re.Match[str]) -> str:
        is_coded = escape.lastgroup == "coded"
        return re.escape(escape[0].encode().decode("unicode_escape")) if is_coded else escape[0]

    plain = _ESCAPE.sub(lambda escape: _PLAINLY.get(escape[0], escape[0]), pattern)
    return _CODED.sub(decoded, _for_rstr(plain, (PRINTABLE, *_ALPHABETS[2:])))
