"""Makes permanent edits, without ownership comments. All other text keeps its bytes."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

from accord.dbt.editing.render import in_flow
from accord.dbt.editing.splice import dash_of, end_of, past_comments
from accord.yamltree.nodes import Alias, Mapping, Node, Scalar, Sequence, plain_value, resolve, walk
from accord.yamltree.parse import as_yaml, parse

Collection = Mapping | Sequence
# The parser gets stand-ins of the same length for two things: the comma of `decimal(8,2)`, where
# it would split the type inside braces, and JSON's surrogates, which `as_yaml` would shorten.
_SIZED, _COMMA = re.compile(r"(\w *\( *\d+ *),(?= *\d+ *\))"), "\N{FULLWIDTH COMMA}"
_SURROGATE = re.compile(r"(?i)(?<=\\u)d(?=[89a-f])")
_COMMENT = re.compile(r"(?:#|//).*|/\*(?s:.*?)\*/")
_BESIDE = re.compile(r" *?,?( +(?:#|//).*)")
_QUOTED = re.compile(r'"(\w(?:[\w ()]*[\w)])?)"|"(?:[^"\\]|\\.)*"')


class Editor:
    """Indexes are those of a collection as it was read. `result` carries out all the edits."""

    def __init__(self, text: str, is_json: bool) -> None:
        self._text, self._is_json = text, is_json
        self._lines = text.splitlines(keepends=True)
        self._offsets = [0, *accumulate(map(len, self._lines))]
        masked = as_yaml(_SIZED.sub(rf"\1{_COMMA}", _SURROGATE.sub("e", text)), is_json)
        self.nodes = [node for document in parse(masked, "") for node in walk(document)]
        self._edits: list[tuple[int, int, str]] = []
        self.removed: dict[Node, set[int]] = defaultdict(set)
        """The indexes of the entries to remove. Their comments stay, as they may cover others."""
        self.added: dict[tuple[Node, int], list[dict[str, Any]]] = defaultdict(list)
        """New entries, by the index that they go before. A mapping's entry is a one-key dict."""
        # With its values blotted out, the text has a `#` only where a comment starts.
        bare, self._has_paragraphs = list(text), False
        for node in (node for node in self.nodes if isinstance(node, Scalar)):
            start, stop = self._span(node)
            if node.style in ("|", ">"):
                start, self._has_paragraphs = self._offsets[node.line + 1], True
            bare[start:stop] = re.sub(r"\S", "x", text[start:stop])
        self._bare = "".join(bare)

    def replace(self, node: Node, value: Any) -> None:
        start, stop = self._span(node)
        old, new = self._text[start:stop].rstrip(), self._inline(value)
        if old.startswith(("'", '"')) and isinstance(value, str) and not re.search("['\"]", value):
            new = old[0] + value + old[0]
        self._edits.append((start, start + len(old), new if old else f" {new}"))

    def result(self) -> str:
        changed = {*self.removed, *(node for node, _ in self.added)}
        # The innermost collection goes first, so that its new lines come before its parent's.
        for node in reversed(self.nodes):
            if isinstance(node, Collection) and node in changed:
                self._edits += self._in_brackets(node) if node.flow else self._in_block(node)
        # If an edit removes an anchor, each of its aliases becomes a copy of the old value.
        for alias in (node for node in self.nodes if isinstance(node, Alias)):
            if any(start <= self._span(alias.target)[0] < stop for start, stop, _ in self._edits):
                copy = in_flow(resolve(alias), False).replace(_COMMA, ",")
                self._edits.append((*self._span(alias), copy))
        result, done = "", 0
        for start, stop, text in sorted(self._edits, key=lambda e: (e[0], e[0] < e[1], -e[1])):
            if start >= done:  # An edit that starts earlier lies inside an entry that was removed.
                result, done = result + self._text[done:start] + text, stop
        return result + self._text[done:]

    def _span(self, node: Node) -> tuple[int, int]:
        offsets = self._offsets
        return offsets[node.line] + node.column, offsets[node.end_line] + node.end_column

    def _in_block(self, node: Collection) -> Iterator[tuple[int, int, str]]:
        lines, is_list = self._lines, isinstance(node, Sequence)
        for index, (first, last) in enumerate(entries(node)):
            line, indent = dash_of(first, lines) if is_list else (first.line, first.column)
            end = past_comments(end_of(last, lines), indent, lines)
            start, stop = self._offsets[line], self._offsets[end]
            for slot, place in [(0, start), (1, stop)] if index == 0 else [(index + 1, stop)]:
                new = (self._block(node, entry, indent) for entry in self.added[node, slot])
                yield place, place, "".join(new)
            if index in self.removed[node]:
                if lines[line - 1].isspace() and "".join(lines[end : end + 1]).isspace():
                    stop = self._offsets[end + 1]  # One of the two blank lines around it goes too.
                left = [dash] if (dash := lines[line][:indent].rstrip()) else []
                for pad, comment in re.findall(r"(?m)^( *).*?(#.*)", self._bare[start:stop]):
                    # A comment that is indented further could become part of a `|` text above it.
                    left.append((" " * indent if self._has_paragraphs else pad) + comment)
                yield start, stop, "".join(f"{text}\n" for text in left)

    def _block(self, node: Collection, entry: dict[str, Any], indent: int) -> str:
        """A new entry, laid out as the collection's first is."""
        model, is_list = entries(node)[0][1], isinstance(node, Sequence)
        key, value = (None, entry) if is_list else next(iter(entry.items()))
        head = " " * indent + (
            "-".ljust(model.column - indent) if is_list else f"{self._inline(key)}: "
        )
        if not isinstance(model, Mapping) or model.flow or not isinstance(value, dict):
            return f"{head}{self._inline(value)}\n"
        pad = " " * model.pairs[0][0].column
        body = "".join(f"{pad}{self._inline({k: v})[1:-1]}\n" for k, v in value.items())
        return head + body.lstrip() if is_list else f"{head[:-1]}\n{body}"

    def _in_brackets(self, node: Collection) -> Iterator[tuple[int, int, str]]:
        """The edits for a collection in brackets.

        Each changed gap between kept entries is rewritten.
        """
        spans = [(self._span(first)[0], self._span(last)[1]) for first, last in entries(node)]
        first, model = entries(node)[0]
        before, count = self._lines[first.line][: first.column], len(spans)
        newline = "\n" + re.sub(r"\S", " ", before)
        gap = " " if before.strip() else newline
        # In JSON, a new entry is spread over lines if the first is.
        is_spread = self._is_json and model.end_line > model.line
        step = found[1] if is_spread and (found := re.search(r"\n([ \t]+)", self._text)) else None
        for left, right in pairwise([-1, *sorted({*range(count)} - self.removed[node]), count]):
            new = [entry for slot in range(left + 1, right + 1) for entry in self.added[node, slot]]
            if not new and right == left + 1:
                continue
            items = [self._inline(entry, step) for entry in new]
            if isinstance(node, Mapping):
                items = [item[1:-1].strip().replace(f"\n{step}", "\n") for item in items]
            items = [item.replace("\n", newline) for item in items]
            start, stop = spans[left][1] if left >= 0 else spans[0][0], spans[-1][1]
            if right < count:
                items, stop = [*items, ""], spans[right][0]
            elif beside := _BESIDE.match(self._bare, stop):
                stop = beside.end()
            comments = [newline + comment for comment in _COMMENT.findall(self._bare, start, stop)]
            if beside := _BESIDE.match(self._bare, start, stop):
                comments[0] = beside[1]
            text = ("," if left >= 0 and items else "") + "".join(comments)
            if text and (items or self._text[stop] != "\n"):
                text += newline if comments else gap
            text += f",{gap}".join(items)
            yield start, stop, text.lstrip() if left < 0 and gap == newline else text

    def _inline(self, value: Any, step: str | None = None) -> str:
        """JSON. In a YAML file, without the quotes that YAML is sure not to need."""
        text = json.dumps(value, indent=step, ensure_ascii=False)
        if self._is_json:
            return text
        return _QUOTED.sub(lambda m: m[1] if m[1] and plain_value(m[1]) == m[1] else m[0], text)


def entries(node: Collection) -> list[tuple[Node, Node]]:
    """The first and last node of each entry: a key and its value, or a list's item twice."""
    return [(item, item) for item in node.items] if isinstance(node, Sequence) else [*node.pairs]
