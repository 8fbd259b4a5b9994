"""A model's SQL, as far as it can be worked out without running its Jinja."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from accord.dbt.project.templates import literal_value, parse_template

if TYPE_CHECKING:
    from jinja2 import nodes

HOLE = "accord_hole"
"""Stands for what only dbt can work out."""
PARENT = "accord_parent_"
"""The prefix of a name such as accord_parent_0, which stands for a ref()."""
_MOST_FORMS = 8


class Sketch:
    def __init__(self, code: str) -> None:
        from jinja2 import nodes

        self.parents: list[str] = []
        """The models that the PARENT names stand for, each as `orders` or `orders.v2`."""
        self.holes: list[str] = []
        """The Jinja behind each HOLE."""
        self.texts: list[str] = []
        """The SQL with the first branch of each `if`, then with the second, and so on."""
        if tree := parse_template(code):
            forms = max((len(branch.elif_) + 2 for branch in tree.find_all(nodes.If)), default=1)
            numbers = range(forms if forms <= _MOST_FORMS else 0)
            self.texts = list(dict.fromkeys(self._text(tree.body, form) for form in numbers))

    def _text(self, body: Sequence[nodes.Node], form: int | None) -> str:
        """The SQL with branch number `form` of each `if`. A nested `if` becomes a HOLE."""
        from jinja2 import nodes

        parts: list[str] = []
        for node in body:
            if isinstance(node, nodes.Output):
                parts += map(self._output, node.nodes)
            elif isinstance(node, nodes.If) and form is not None:
                branches = [node.body, *(other.body for other in node.elif_), node.else_]
                parts.append(self._text(branches[min(form, len(branches) - 1)], None))
            elif isinstance(node, nodes.Assign | nodes.AssignBlock | nodes.ExprStmt):
                # A `set` or `do` prints nothing, but may affect what is printed.
                self.holes.append(repr(node))
            else:
                parts.append(self._hole(node))
        return "".join(parts)

    def _output(self, node: nodes.Node) -> str:
        from jinja2 import nodes

        if isinstance(node, nodes.TemplateData):
            return node.data
        if not isinstance(node, nodes.Call):
            return self._hole(node)
        called = getattr(node.node, "name", None)
        name = literal_value(node.args[0]) if called == "ref" and len(node.args) == 1 else None
        if not isinstance(name, str):
            return "" if called == "config" else self._hole(node)
        name += "".join(f".v{literal_value(keyword.value)}" for keyword in node.kwargs)
        self.parents += [] if name in self.parents else [name]
        return f"{PARENT}{self.parents.index(name)}"

    def _hole(self, node: nodes.Node) -> str:
        self.holes.append(repr(node))
        return HOLE
