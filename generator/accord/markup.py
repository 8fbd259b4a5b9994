"""Escaping for the places where a terminal or CI shows text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from accord.diagnostics import Position

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_WORD = re.compile(r"(?P<before>\(?)(?:(?P<span>`[^`]+`)|(?P<word>\S+?))(?P<after>[).,:;]*)(?= |$)")
# GitHub makes links of `www.` addresses, of `GH-1` and of commits' hashes.
_PLAIN = re.compile(
    r"(?i)(?!.*(www\.|gh-\d|[0-9a-f]{7}))(->|[.,:;)]|-{0,2}[^\W_]+([-'/.,(][^\W_]+)*%?)"
)


def visible(text: str) -> str:
    """The text with control characters escaped, so that a file's text can't drive the terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def one_line(text: str) -> str:
    """The text on one line, since a second line could pass for a CI command or for a finding."""
    return visible(" ".join(text.split()))


def shortened(items: Sequence[object], most: int) -> list[str]:
    more = len(items) - most
    return [*map(str, items[:most]), *([f"and {more} more"] if more > 0 else [])]


def code_span(text: str) -> str:
    """The text as a Markdown code span, inside which nothing is markup, a link or a mention."""
    text = one_line(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def markdown(text: str) -> str:
    """Text that is safe in Markdown: plain words stay, and every other word becomes a code span."""

    def safe(match: re.Match[str]) -> str:
        if match["span"] or _PLAIN.fullmatch(match["word"]):
            return match[0]
        return f"{match['before']}{code_span(match['word'])}{match['after']}"

    return _WORD.sub(safe, one_line(text))


def annotation(level: str, position: Position | None, message: str, title: str = "") -> str:
    """A GitHub workflow command."""

    def data(text: str) -> str:
        return visible(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

    given = dict(zip(("file", "line", "col"), position or (), strict=False)) | {"title": title}
    properties = (
        f"{k}={data(str(v)).replace(':', '%3A').replace(',', '%2C')}" for k, v in given.items() if v
    )
    return f"::{level} {','.join(properties)}::{data(message)}"


class Case(NamedTuple):
    name: str
    outcome: str | None
    """failure, skipped, or None for a pass."""
    message: str


def junit(name: str, suites: Iterable[tuple[str, Sequence[Case]]]) -> str:
    from xml.etree import ElementTree

    def legal(text: str) -> str:
        return re.sub("[\ud800-\udfff\ufffe\uffff]", "?", visible(text))

    root = ElementTree.Element("testsuites", name=name)
    for title, cases in suites:
        outcomes = [case.outcome for case in cases]
        counts = {
            "tests": len(cases),
            "failures": outcomes.count("failure"),
            "skipped": outcomes.count("skipped"),
        }
        suite = ElementTree.SubElement(
            root, "testsuite", {k: str(v) for k, v in counts.items()}, name=legal(title)
        )
        for case in cases:
            element = ElementTree.SubElement(
                suite, "testcase", name=legal(case.name), classname=legal(title)
            )
            detail = ElementTree.SubElement(element, case.outcome or "system-out")
            detail.text = legal(case.message)
            if case.outcome:
                detail.set("message", one_line(detail.text))
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="us-ascii", xml_declaration=True)
    return document.decode()
