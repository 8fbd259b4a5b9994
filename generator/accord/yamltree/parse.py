"""Bytes to trees, through libyaml's events, within limits that stop a hostile file at once."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from yaml import events

from accord.diagnostics import Position, cause_and_fix, display_path, problem
from accord.yamltree.nodes import (
    Alias,
    Anchor,
    Extents,
    Mapping,
    Node,
    Scalar,
    Sequence,
    extent,
    is_null,
    resolve,
)

MAX_CONTRACT_BYTES = 8 * 2**20
MAX_PROJECT_FILE_BYTES = 128 * 2**20
MAX_DEPTH = 64
MAX_ALIASED_NODES = 1_000_000
_JSON_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"|(?<![^\s,{\[])(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_SURROGATES = re.compile(r"\\\\|\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})", re.IGNORECASE)
_TOO_DEEP = f"Nesting is past the limit of {MAX_DEPTH} levels. Flatten it."
_HINTS = {
    "maximum nesting depth": _TOO_DEEP,
    "mapping values are not allowed": "Quote text that contains `: `, and check the indentation.",
    "cannot start any token": "Indent with spaces, not tabs, and quote text that starts with "
    "@, % or a backtick.",
    "unknown escape character": "Put text with backslashes in single quotes.",
    "expected ',' or": "Close the bracket, and quote text that contains brackets or braces.",
}

_SIGNS = {
    r"^(<{7}|={7}|>{7})( |\r?$)": "This is a merge conflict. Resolve it.",
    "^```": "Remove the Markdown fence around the text.",
    r"(^ *|:|-)\xa0": "A no-break space stands where YAML needs a plain one. Retype it.",
    r"^\s*//": "A comment starts with #, not with //.",
}


def read_bytes(path: Path, limit: int) -> bytes:
    place = Position(display_path(path))
    try:
        with path.open("rb") as stream:
            size = path.stat().st_size
            content = stream.read(size + 1) if size <= limit else None
    except OSError as error:
        raise problem(place, f"Can't read the file: {cause_and_fix(error)}") from error
    if content is None:
        raise problem(place, f"The file is over the limit of {limit // 2**20} MB. Split it.")
    return content


def decode(content: bytes, file: str) -> str:
    """Decodes UTF-8, UTF-16 or UTF-32, which JSON and YAML tell apart by the same fixed rule."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        column = error.start - content.rfind(b"\n", 0, error.start)
        message = f"This is not valid {error.encoding.upper()}. Save the file as UTF-8."
        raise problem(Position(file, line, column), message) from error


def load(path: Path) -> list[Node]:
    return load_bytes(read_bytes(path, MAX_CONTRACT_BYTES), display_path(path))


def load_bytes(content: bytes, file: str) -> list[Node]:
    """The documents of a YAML or JSON file, with aliases and merge keys resolved."""
    text = as_yaml(decode(content, file), file.lower().endswith((".avsc", ".json")))
    documents = parse(text, file)
    return [resolve(node) for node in documents] if "*" in text or "<<" in text else documents


def as_yaml(text: str, is_json: bool) -> str:
    if is_json and ("//" in text or "/*" in text):
        # Avro's own parser takes comments. Spaces in their place keep every position.
        text = _JSON_COMMENT.sub(lambda m: re.sub(r"\S", " ", m[0]) if m[1] else m[0], text)
    if text.lstrip().startswith(("{", "[")):
        # JSON may indent with tabs and writes emoji as surrogate pairs. libyaml takes neither.
        text = _SURROGATES.sub(_join_surrogates, text.replace("\t", " "))
    return text


def _join_surrogates(match: re.Match[str]) -> str:
    if not match[1]:
        return match[0]
    return bytes.fromhex(match[1] + match[2]).decode("utf-16-be")


def parse(text: str, file: str) -> list[Node]:
    """The documents that are not empty."""
    try:
        return _Builder(file).build(_Loader(text))
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        place = Position(file, mark.line + 1, mark.column + 1) if mark else Position(file)
        what = error.problem or "syntax error"
        if error.context and error.context_mark:
            what += f", {error.context} from line {error.context_mark.line + 1}"
        nearby = "\n".join(text.split("\n")[max(place.line - 2, 0) : place.line])
        fix = next((fix for sign, fix in _SIGNS.items() if re.search(sign, nearby, re.M)), None)
        fix = fix or next((fix for cause, fix in _HINTS.items() if cause in what), None)
        fix = fix or "Check the indentation and the quotes here."
        raise problem(place, f"Invalid YAML: {what}. {fix}") from error
    except yaml.reader.ReaderError as error:
        bad = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, bad.start() if bad else 0) + 1
        message = "The line holds a control character, which YAML forbids. Remove it."
        raise problem(Position(file, line), message) from error


def is_well_formed(content: bytes) -> bool:
    loader = _Loader(content)
    try:
        if hasattr(loader, "raw_parse"):
            loader.raw_parse()
        else:
            list(iter(loader.get_event, None))
    except yaml.YAMLError:
        return False
    return True


def multiline_quotes(text: str) -> list[range]:
    """The lines of each quoted scalar that has several, as far as the text can be read."""
    spans = []
    with suppress(yaml.YAMLError):
        for token in iter(_Loader(text).get_token, None):
            first, last = token.start_mark.line, token.end_mark.line
            if last > first and getattr(token, "style", None) in ("'", '"'):
                spans.append(range(first, last + 1))
    return spans


class _Builder:
    """Builds the tree in a loop, since libyaml's composer overflows the stack on deep input."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.anchors: dict[str, Node] = {}
        self.extents: Extents = {}
        self.aliased = 0

    def build(self, loader: Any) -> list[Node]:
        file = self.file
        children: list[Node] = []
        open_nodes: list[tuple[Node, list[Node]]] = []
        while (event := loader.get_event()) is not None:
            kind, start, end = type(event), event.start_mark, event.end_mark
            node: Node
            if kind is events.ScalarEvent:
                style = event.style or ('"' if event.tag == "tag:yaml.org,2002:str" else "")
                node = Scalar(file, start.line, start.column, event.value, style)
                if event.anchor:
                    node.anchor = Anchor(event.anchor)
                    self.anchors[event.anchor] = node
            elif kind is events.MappingStartEvent or kind is events.SequenceStartEvent:
                open_nodes.append((self.open(event, len(open_nodes)), children))
                children = []
                continue
            elif kind is events.MappingEndEvent or kind is events.SequenceEndEvent:
                node, siblings = open_nodes.pop()
                self.close(node, children)
                children = siblings
            elif kind is events.AliasEvent:
                node = self.alias(event, len(open_nodes))
            else:
                continue
            node.end_line, node.end_column = end.line, end.column
            children.append(node)
        return [node for node in children if not is_null(node)]

    def open(self, event: Any, depth: int) -> Node:
        kind = Mapping if type(event) is events.MappingStartEvent else Sequence
        node = kind(self.file, event.start_mark.line, event.start_mark.column, [])
        self.check_depth(node, depth + 1)
        node.flow = bool(event.flow_style)
        if event.anchor:
            node.anchor = Anchor(event.anchor)
        return node

    def close(self, node: Node, children: list[Node]) -> None:
        if isinstance(node, Sequence):
            node.items = children
        elif isinstance(node, Mapping):
            for key, value in zip(children[::2], children[1::2], strict=True):
                if isinstance(key, Alias):
                    key = key.target
                if not isinstance(key, Scalar):
                    message = (
                        "YAML reads these brackets or braces as a key. Put the text in quotes."
                    )
                    raise problem(key.position, message)
                node.pairs.append((key, value))
        if node.anchor:
            self.anchors[node.anchor.name] = node

    def alias(self, event: Any, depth: int) -> Node:
        line, column = event.start_mark.line, event.start_mark.column
        target = self.anchors.get(event.anchor)
        node = Alias(self.file, line, column, event.anchor, target or Scalar("", 0, 0, ""))
        if target and target.anchor:
            target.anchor.used = True
        else:
            raise problem(
                node.position,
                f"YAML reads `*{event.anchor}` as an alias, and no `&{event.anchor}` ends above "
                "it. Define that anchor above, or put quotes around text that starts with `*`.",
            )
        size, height = extent(node.target, self.extents)
        self.check_depth(node, depth + height)
        self.aliased += size
        if self.aliased > MAX_ALIASED_NODES:
            message = f"Aliases expand past the limit of {MAX_ALIASED_NODES:,} values. Use fewer."
            raise problem(node.position, message)
        return node

    @staticmethod
    def check_depth(node: Node, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise problem(node.position, _TOO_DEEP)
