"""Files that a contract refers to. They lie inside the project, and never on the network."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from accord.contract.values import text_of
from accord.diagnostics import Diagnostic, InputError, problem, suggest
from accord.yamltree.nodes import Mapping, Node, Sequence
from accord.yamltree.parse import load


class MissingFileError(InputError):
    """A link names a file that does not exist."""


def is_remote(reference: str) -> bool:
    return bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]+://|urn:", reference))


@dataclass
class Links:
    root: Path
    followed: set[str] = field(default_factory=set)
    """The real paths that were followed. Such a file is not read as a contract of its own."""
    is_portable: bool = True
    """False once a path has been followed that would lead nowhere in a copy of the project."""
    _documents: dict[str, Node] = field(default_factory=dict)

    def locate(self, name: str, at: Node) -> Path:
        if is_remote(name):
            fix = "Save the file in the project, and give its relative path."
            raise problem(at.position, f"Accord never reads from the network. {fix}")
        path = Path(os.path.normpath(Path(at.file).absolute().parent / name.replace("\\", "/")))
        if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self.root)):
            raise problem(at.position, f"`{name}` lies outside the project's folder. Move it in.")
        if not path.is_file():
            fix = "Give its path relative to this file."
            raise MissingFileError(Diagnostic(at.position, f"`{name}` does not exist. {fix}"))
        start = os.path.relpath(Path(at.file).absolute().parent, self.root)
        steps = os.path.normpath(os.path.join(start, name.replace("\\", "/")))
        self.is_portable &= start.startswith("..") or not (
            steps.startswith("..") or os.path.isabs(steps)
        )
        if os.path.realpath(path) != os.path.realpath(at.file):
            self.followed.add(os.path.realpath(path))
        return path

    def document(self, path: Path, at: Node) -> Node:
        if str(path) not in self._documents:
            documents = load(path)
            if not documents:
                raise problem(at.position, f"`{path.name}` is empty. Put the schema in it.")
            self._documents[str(path)] = documents[0]
        return self._documents[str(path)]

    def resolve(self, reference: Node, own_root: Node) -> Node:
        """What a `$ref` points to.

        `own_root` is the document for a pointer within the same file.
        """
        name, _, pointer = text_of(reference).removeprefix("file://").partition("#")
        node = own_root
        if name or reference.file != own_root.file:
            path = self.locate(name, reference) if name else Path(reference.file).absolute()
            node = self.document(path, reference)
        for step in filter(None, unquote(pointer).split("/")):
            step = step.replace("~1", "/").replace("~0", "~")
            found = node.get(step) if isinstance(node, Mapping) else None
            if isinstance(node, Sequence) and step.isdecimal() and int(step) < len(node.items):
                found = node.items[int(step)]
            if found is None:
                keys = [key.text for key, _ in node.pairs] if isinstance(node, Mapping) else []
                fix = suggest(step, keys, "Correct the path after the #.")
                raise problem(reference.position, f"There is no `{step}` where this points. {fix}")
            node = found
        return node
