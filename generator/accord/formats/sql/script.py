"""A `.sql` file as statements of sqlglot's tokens.

sqlglot gives up on a whole statement for one clause that it does not know, and real files have
many. So statements are cut into clauses here, and sqlglot parses those that matter.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from sqlglot import Dialect, exp
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType
from sqlglot.tokens import Tokenizer

from accord.diagnostics import InputError, Position, problem
from accord.yamltree.nodes import Scalar

_QUOTED = r"""--[^\n]*|/\*.*?(?:\*/|\Z)|\be'(?:\\.|[^'\\])*'|'[^']*'|"[^"]*"|`[^`]*`"""
_IN_DOLLARS = r"(?P<tag>\$\w*\$).*?(?:(?P=tag)|\Z)"
# A file's dialect is the first whose pattern matches outside quotes and comments.
_SIGNS = (
    ("postgres", r"::|\bas\s+enum\b|\bsearch_path\b|\bowner\s+to\b|\blanguage\s+plpgsql\b"),
    ("sqlite", r"\bautoincrement\b|\bwithout\s+rowid\b|\bsqlite_\w+\s*\(|^pragma\b|\btable\s+\["),
    (
        "mysql",
        r"\)\s*engine\b|\bauto_increment\b|\benum\s*\(|^#|^delimiter\s|\bmodify\s+\S+\s+\w"
        r"|(?:int|integer|decimal|float|double|\))\s+unsigned\b|int\(\d|\b(?:tiny|medium)int\b"
        r"|,\s*(?:unique\s+)?(?:key|index)\s+(?!geo)[\w`]*\s*\((?!\d)",
    ),
    ("sqlite", r"`|\bcreate\s+trigger\b[^;]{1,999}\bbegin\b"),
)
_FOR_PSQL = re.compile(
    rf"{_QUOTED}|{_IN_DOLLARS}|(?P<command>\\\w*)[^\n]*"
    r"|(?P<rows>^copy\s[^;]{1,9999}\sfrom\s+stdin\b.*?(?:^\\\.|\Z))",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_OWN_DELIMITER = re.compile(
    r"^[ \t]*delimiter[ \t]+(?!;\s)(\S+)(.*?)(?:^[ \t]*delimiter[ \t]+;(?!\S)|\Z)",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_NESTED_TYPES = (TokenType.ARRAY, TokenType.MAP, TokenType.STRUCT)
_DEPTH = {"(": 1, "[": 1, ")": -1, "]": -1}


def likely_dialect(text: str) -> str:
    flags = re.IGNORECASE | re.DOTALL | re.MULTILINE
    bare = re.sub(f"{_QUOTED}|{_IN_DOLLARS}", _without_content, text, flags=flags)
    return next((name for name, sign in _SIGNS if re.search(sign, bare, flags)), "postgres")


def _without_content(quoted: re.Match[str]) -> str:
    return {"`": "`", "-": "", "/": ""}.get(quoted[0][0], "x")


def statements(text: str, file: str, dialect: str) -> Iterator[Fragment]:
    # sqlglot would log each statement that it does not know.
    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
    text = _for_the_server(text, dialect)
    tokenizer = _tokenizer(dialect)
    try:
        tokens = tokenizer.tokenize(text)
    except SqlglotError:
        line = tokenizer.tokens[-1].line if tokenizer.tokens else 1
        message = "Invalid SQL: a quote or a comment is not closed. Mend the syntax."
        raise problem(Position(file, line), message) from None
    start = 0
    for end, token in enumerate([*tokens, None]):
        if token is None or token.token_type is TokenType.SEMICOLON:
            if start < end:
                yield Fragment(file, dialect, text, tokens[start:end], tokens[start].line)
            start = end + 1


def _for_the_server(text: str, dialect: str) -> str:
    """Does what psql or mysql would do to the text first, and keeps each line in its place."""

    def psql(found: re.Match[str]) -> str:
        if found["rows"]:
            return ";" + "\n" * found[0].count("\n")
        return f";{found['command']};" if found["command"] else found[0]

    def mysql(found: re.Match[str]) -> str:
        return ";".join(part.replace(";", " ") for part in found[2].split(found[1]))

    if dialect == "mysql":
        return _OWN_DELIMITER.sub(mysql, re.sub(r"/\*!\d+ (NOT ENFORCED) \*/", r"\1", text))
    return _FOR_PSQL.sub(psql, text) if dialect == "postgres" else text


@cache
def _tokenizer(dialect: str) -> Tokenizer:
    """A tokenizer without commands. sqlglot's own makes one token of all after `rename` or `do`."""
    base = Dialect.get_or_raise(dialect).tokenizer_class
    tokenizer: Tokenizer = type("Plain", (base,), {"COMMANDS": set()})(dialect)
    return tokenizer


@cache
def _tokens(sql: str, dialect: str) -> list[Token]:
    return _tokenizer(dialect).tokenize(sql)


def _word(token: Token) -> str:
    is_quoted = token.token_type is TokenType.IDENTIFIER or "STRING" in token.token_type.name
    return "" if is_quoted else token.text.lower()


@dataclass
class Fragment:
    """A statement or a part of one. Methods such as `take` consume its tokens from the left."""

    file: str
    dialect: str
    source: str
    tokens: list[Token]
    line: int

    def __bool__(self) -> bool:
        return bool(self.tokens)

    def __str__(self) -> str:
        written = self.source[self.tokens[0].start : self.tokens[-1].end + 1] if self else ""
        return " ".join(written.split())

    def at(self, text: str = "") -> Scalar:
        return Scalar(self.file, self.line - 1, 0, text, '"')

    def error(self, message: str) -> InputError:
        return problem(Position(self.file, self.line), message)

    def part(self, tokens: list[Token]) -> Fragment:
        return replace(self, tokens=tokens, line=tokens[0].line if tokens else self.line)

    def copy(self) -> Fragment:
        return replace(self)

    def before(self, rest: Fragment) -> Fragment:
        """The start of this clause that `rest`, a copy of it, has already consumed."""
        return self.part(self.tokens[: len(self.tokens) - len(rest.tokens)])

    def words(self) -> str:
        """What stands outside brackets and quotes, in lower case."""
        return " ".join(_word(token) or "?" for token, depth in self._depths() if not depth)

    def has(self, word: str) -> bool:
        return word in map(_word, self.tokens)

    def starts(self, *phrases: str) -> bool:
        return bool(self.copy().take(*phrases))

    def take(self, *phrases: str) -> str:
        """Removes and gives the first of the phrases that the clause starts with."""
        for phrase in phrases:
            found = ""
            for count, token in enumerate(self.tokens[: phrase.count(" ") + 1], 1):
                found = f"{found} {_word(token) or '?'}".lstrip()
                if found == phrase:
                    self.tokens = self.tokens[count:]
                    return phrase
        return ""

    def skip_to(self, *phrases: str) -> bool:
        while self and not self.starts(*phrases):
            self.tokens = self.tokens[1:]
        return bool(self)

    def name(self) -> str:
        if not self:
            raise self.error("Invalid SQL: a name is missing. Mend the syntax.")
        first, *self.tokens = self.tokens
        return first.text

    def dotted_name(self) -> list[str]:
        parts = [self.name()]
        while self.take("."):
            parts.append(self.name())
        return parts

    def bracketed(self) -> Fragment:
        """Removes and gives what stands in the brackets at the start."""
        end = next((n for n, (_, depth) in enumerate(self._depths()) if n and not depth), None)
        if end is None or not self.starts("("):
            raise self.error("Invalid SQL: a bracket is missing. Mend the syntax.")
        inner, self.tokens = self.tokens[1:end], self.tokens[end + 1 :]
        return self.part(inner)

    def split(self) -> list[Fragment]:
        """The parts of the clause, split at each comma outside brackets."""
        parts: list[list[Token]] = [[]]
        for token, depth in self._depths():
            if token.token_type is TokenType.COMMA and not depth:
                parts.append([])
            else:
                parts[-1].append(token)
        return [self.part(tokens) for tokens in parts if tokens]

    def without(self, *phrases: str) -> Fragment:
        """The clause without the phrases.

        Brackets and the first word, perhaps a name, are left alone.
        """
        kept, skipped = [], 0
        for index, (token, depth) in enumerate(self._depths()):
            if index and not depth and not skipped and _word(token):
                ahead = self.part(self.tokens[index : index + 4])
                skipped = len(ahead.take(*phrases).split())
            kept += [] if skipped else [token]
            skipped = max(skipped - 1, 0)
        return replace(self, tokens=kept)

    def parsed(self, before: str = "", after: str = "") -> exp.Expr | None:
        """sqlglot's tree for the clause with some SQL around it, if it can make one."""
        tokens = [*_tokens(before, self.dialect), *self.tokens, *_tokens(after, self.dialect)]
        try:
            (tree,) = Dialect.get_or_raise(self.dialect).parser().parse(tokens, self.source)
        except (SqlglotError, ValueError):
            return None
        return None if isinstance(tree, exp.Command) else tree

    def _depths(self) -> Iterator[tuple[Token, int]]:
        """Each token with its depth in brackets.

        A bracket itself counts as outside, and the angle brackets of `struct<a int, b int>` count
        too.
        """
        depth, angles, previous = 0, 0, None
        for token in self.tokens:
            word = _word(token)
            step = _DEPTH.get(word, 0)
            if not depth and word == "<" and previous in _NESTED_TYPES:
                angles += 1
            elif not depth and word == ">" and angles:
                angles -= 1
            yield token, min(depth, depth + step) + angles
            depth, previous = depth + step, token.token_type
