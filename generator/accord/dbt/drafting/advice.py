"""Adds suggestions to contracts that exist, as comments. No other byte of a file changes."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from accord.contract.model import Contract
from accord.dbt.drafting.rewriting import UneditableError
from accord.dbt.drafting.suggestions import HEADING, Profile, Suggestion, as_comments
from accord.dbt.drafting.survey import Survey, why_absent
from accord.dbt.editing.in_place import Editor
from accord.dbt.editing.splice import dash_of, end_of, past_comments
from accord.dbt.project.writing import FileChange
from accord.yamltree.nodes import Mapping, Sequence, is_null
from accord.yamltree.parse import decode


@dataclass
class Adviser:
    survey: Survey
    changes: list[FileChange] = field(default_factory=list)
    suggested: list[tuple[Contract, list[Suggestion]]] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)

    def run(self) -> None:
        contracts = {i: self.survey.covered[i] for i in self.survey.ids if i in self.survey.covered}
        by_file: dict[str, list[tuple[Contract, list[Suggestion]]]] = {}
        for answer in self.survey.described(list(contracts), profile=True):
            contract = contracts[answer["id"]]
            if not answer["columns"]:
                self.skipped[contract.title] = why_absent(self.survey.manifest.nodes[answer["id"]])
            elif ideas := Profile(contract, answer["profile"]).suggestions():
                by_file.setdefault(contract.position.file, []).append((contract, ideas))
        for file, found in by_file.items():
            self._add(Path(file), found)

    def _add(self, path: Path, found: list[tuple[Contract, list[Suggestion]]]) -> None:
        content = path.read_bytes()
        old = text = decode(content, str(path))
        # Edit from the bottom of the file, so that the line numbers above stay right.
        for contract, ideas in sorted(found, key=lambda pair: -pair[0].position.line):
            try:
                if path.suffix not in (".yml", ".yaml") or contract.is_foreign:
                    raise UneditableError("it is not YAML in Accord's own format")
                text, ideas = with_suggestions(text, contract, ideas)
            except UneditableError as reason:
                self.skipped[contract.title] = f"add its suggestions by hand: {reason}"
            self.suggested += [(contract, ideas)] if ideas else []
        if text != old:
            new = text.encode(json.detect_encoding(content))
            self.changes.append(FileChange(path, content, new))


def with_suggestions(
    text: str, contract: Contract, ideas: list[Suggestion]
) -> tuple[str, list[Suggestion]]:
    """Gives the text with the suggestions added, and those suggestions that were not there yet.

    Each suggestion is a comment, placed so that deleting its `# ` makes it a rule.
    """
    plain = text.replace("\r\n", "\n").removesuffix("\n") + "\n"
    lines, nodes = plain.splitlines(keepends=True), Editor(plain, is_json=False).nodes
    roots = [node for node in nodes if isinstance(node, Mapping) and node.column == 0]
    root = next((node for node in roots[::-1] if node.line < contract.position.line), None)
    if root is None or root.flow:
        raise UneditableError("the contract is not a whole YAML document in block style")
    following = roots[roots.index(root) + 1 :]
    own = "".join(lines[root.line : following[0].line if following else None])
    ideas = [idea for idea in ideas if not _is_suggested(idea, own)]
    if not ideas:
        return text, []

    quality, indent = root.get("quality"), 2
    last = root.pairs[-1][1] if quality is None else quality
    if isinstance(quality, Sequence) and not quality.flow:
        indent = dash_of(quality.items[0], lines)[1]
    elif quality is not None and not is_null(quality):
        raise UneditableError("its `quality` is not a list with one rule on each line")
    elif any(rule.section == "quality" for rule in contract.rules):
        raise UneditableError("a new `quality` key would replace the rules that it inherits")
    place, opening = past_comments(end_of(last, lines), 0, lines), HEADING + "\n"
    if lines[place : place + 1] == [opening]:
        while "".join(lines[place : place + 1]).startswith((HEADING, "# quality:", "# -", "#  ")):
            place += 1
        opening = ""
    elif quality is None:
        opening += "# quality:\n"
    newline, kept = "\r\n" if "\r\n" in text else "\n", text.splitlines(keepends=True)
    before = "".join(kept[:place])
    added = ("" if before.endswith("\n") else "\n") + opening + as_comments(ideas, indent)
    return before + added.replace("\n", newline) + "".join(kept[place:]), ideas


def _is_suggested(idea: Suggestion, text: str) -> bool:
    column = (
        rf", field: ['\"]?{re.escape(name)}['\"]?[,}}]" if (name := idea.rule.get("field")) else ""
    )
    return bool(re.search(rf"(?m)^# *- {{check: {idea.rule['check']}\b{column}", text))
