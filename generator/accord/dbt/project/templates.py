"""The little of dbt's Jinja that must be understood without dbt. SQL is parsed, never run."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from jinja2 import nodes
    from jinja2.sandbox import SandboxedEnvironment


class _Unknown:
    """A value that only dbt can work out, and that may differ between targets."""

    def __repr__(self) -> str:
        return "set by Jinja"


UNKNOWN = _Unknown()
_OPENING = re.compile(r"\{(?=[{%#])")
# dbt's own tags, which Jinja's parser does not know.
_BLOCKS = re.compile(r"(?s)\{%[-+]?\s*(?:end)?(?:snapshot|test|data_test|materialization)\b.*?%\}")
_BARE_REF = re.compile(r"\bref\([^()]*\)")
_SNAPSHOT = re.compile(
    r"\{%[-+]?\s*snapshot\s+(\w+)\s*[-+]?%\}(.*?)\{%[-+]?\s*endsnapshot", re.DOTALL
)


def has_jinja(value: Any) -> bool:
    return isinstance(value, str) and "{" in value and bool(_OPENING.search(value))


def without_comments(code: str) -> str:
    """The code without Jinja's comments. The lines keep their numbers."""
    return re.sub(r"(?s)\{#.*?#\}", lambda found: "\n" * found[0].count("\n"), code)


def escape(text: str, passes: int = 1) -> str:
    """Text that comes out unchanged after dbt has rendered it that many times."""
    for _ in range(passes if "{" in text else 0):
        text = _OPENING.sub("{{ '{' }}", text)
    return text


@cache
def _environment() -> SandboxedEnvironment:
    from jinja2.sandbox import SandboxedEnvironment

    environment = SandboxedEnvironment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
    for name in ("as_text", "as_native", "as_bool", "as_number"):
        environment.filters[name] = lambda value: value
    return environment


def render(value: Any, target: Mapping[str, Any]) -> Any:
    """A setting such as a path, which may use env_var, var and target."""
    if not has_jinja(value):
        return value

    def env_var(name: str, *default: str) -> str:
        return os.environ.get(name, default[0]) if default else os.environ[name]

    try:
        template = _environment().from_string(value)
        return template.render(env_var=env_var, var=lambda _, default: default, target=target)
    except Exception:  # A template can raise anything.
        return UNKNOWN


def parse_template(code: str) -> nodes.Template | None:
    from jinja2 import TemplateSyntaxError

    try:
        return _environment().parse(_BLOCKS.sub("", code))
    except (TemplateSyntaxError, RecursionError):
        return None


def _calls(tree: nodes.Node) -> list[tuple[str, nodes.Call]]:
    """Each call with the name that it calls: `ref` for both ref() and builtins.ref()."""
    from jinja2 import nodes

    calls = tree.find_all(nodes.Call)
    return [(str(getattr(c.node, "name", "") or getattr(c.node, "attr", "")), c) for c in calls]


def names_called(code: str) -> set[str]:
    """The names that a template calls. If it can't be parsed, every word counts."""
    tree = parse_template(code)
    return {name for name, _ in _calls(tree)} if tree else set(re.findall(r"\w+", code))


def refs_in(code: str, other_projects: Collection[str] = ()) -> set[str]:
    """The models that ref() calls name, in a hook's text too. Another project's is PROJECT.NAME."""
    if not re.search(r"\bref\s*\(", code):
        return set()
    from jinja2 import nodes

    # A Python model, or a snapshot's `relation`, has its calls outside any braces.
    tree = parse_template(code) if has_jinja(code) else None
    if tree is None:
        bare = (parse_template("{{" + call + "}}") for call in _BARE_REF.findall(code))
        tree = nodes.Template(list(filter(None, bare)))
    names = set()
    for call in (call for name, call in _calls(tree) if name == "ref" and call.args):
        first, last = literal_value(call.args[0]), literal_value(call.args[-1])
        if isinstance(last, str):
            is_outside = len(call.args) > 1 and str(first) in other_projects
            names.add(f"{first}.{last}" if is_outside else last)
    hooks = (text.value for text in tree.find_all(nodes.Const) if has_jinja(text.value))
    return names.union(*(refs_in(hook, other_projects) for hook in hooks))


class Macro(NamedTuple):
    logic: str
    """The macro's whole code, without its comments."""
    settings: set[str]
    """The words that it may give to config() as settings."""


@lru_cache(maxsize=1024)
def macros_in(code: str) -> dict[str, Macro]:
    """A file's macros by name. If it can't be parsed, each macro stands for the whole file."""
    from jinja2 import nodes

    if (tree := parse_template(code)) is None:
        whole = Macro(code, names_called(code))
        return dict.fromkeys(re.findall(r"\bmacro\s+(\w+)", code), whole)
    found = {}
    for macro in tree.find_all(nodes.Macro):
        keys = {keyword.key for keyword in macro.find_all(nodes.Keyword)}
        keys |= {str(literal_value(pair.key)) for pair in macro.find_all(nodes.Pair)}
        is_config = any(name == "config" for name, _ in _calls(macro))
        found[macro.name] = Macro(_outline(macro), keys if is_config else set())
    return found


def _outline(part: Any) -> str:
    """A Jinja tree as text. Unlike repr(), it has no field names that could pass for vars."""
    if hasattr(part, "iter_fields"):
        return type(part).__name__ + _outline([v for _, v in part.iter_fields(exclude=("ctx",))])
    return f"({' '.join(map(_outline, part))})" if isinstance(part, list) else str(part)


def snapshot_blocks(sql: str) -> dict[str, str]:
    return dict(_SNAPSHOT.findall(without_comments(sql)))


def config_calls(sql: str) -> dict[str, tuple[Any, int]]:
    """Each setting of a file's config() calls, with its line. `*` stands for unnamed settings."""
    if not re.search(r"\bconfig\s*\(", sql):
        return {}
    from jinja2 import nodes

    if (tree := parse_template(sql)) is None:
        return {"*": (UNKNOWN, 1)}
    conditional = {id(c) for branch in tree.find_all(nodes.If) for c in branch.find_all(nodes.Call)}
    settings: dict[str, tuple[Any, int]] = {}
    for call in tree.find_all(nodes.Call):
        if isinstance(call.node, nodes.Name) and call.node.name == "config":
            given = {keyword.key: literal_value(keyword.value) for keyword in call.kwargs}
            for value in map(literal_value, filter(None, [*call.args, call.dyn_kwargs])):
                given |= value if isinstance(value, dict) else {"*": UNKNOWN}
            for key, value in given.items():
                settings[key] = (UNKNOWN if id(call) in conditional else value, call.lineno)
    return settings


def config_expression(sql: str, key: str) -> str | None:
    """The Jinja of a setting in a file's config(), if it would mean the same in another file."""
    from jinja2 import nodes

    tree, code = parse_template(sql), without_comments(sql)
    calls = [call for name, call in _calls(tree) if name == "config"] if tree else []
    stated = [keyword for call in calls for keyword in call.kwargs if keyword.key == key]
    if tree is None or len(stated) != 1:
        return None
    is_conditional = any(
        keyword is stated[0]
        for branch in tree.find_all(nodes.If)
        for keyword in branch.find_all(nodes.Keyword)
    )
    local = {name.name for name in tree.find_all(nodes.Name) if name.ctx == "store"}
    names = {name.name for name in stated[0].find_all(nodes.Name)}
    if is_conditional or names & (local | {"this", "model"}):
        return None
    wanted = _outline(stated[0].value)
    for start in re.finditer(rf"\b{key}\s*=", code):
        for end in re.compile(r"[,)]").finditer(code, start.end()):
            text = code[start.end() : end.start()].strip()
            alone = parse_template("{{ " + text + " }}")
            if alone and _outline(next(alone.find_all(nodes.Output)).nodes[0]) == wanted:
                return text
    return None


def config_logic(sql: str, key: str) -> tuple[str, dict[str, str]]:
    """The Jinja that gives a setting in a file, and that of each variable which it sets."""
    from jinja2 import nodes

    if (tree := parse_template(sql)) is None:
        return sql, {}
    conditions: dict[int, list[nodes.Node]] = {}
    for branch in tree.find_all(nodes.If):
        for inner in branch.find_all((nodes.Call, nodes.Assign)):
            conditions.setdefault(id(inner), []).append(branch.test)
    stated: list[Any] = []
    for call in tree.find_all(nodes.Call):
        named = (keyword for keyword in call.kwargs if keyword.key == key)
        given = [*named, *call.args, *filter(None, [call.dyn_kwargs])]
        if getattr(call.node, "name", None) == "config" and given:
            stated += [given, conditions.get(id(call))]
    local: dict[str, str] = {}
    for assignment in (*tree.find_all(nodes.Assign), *tree.find_all(nodes.AssignBlock)):
        name = getattr(next(assignment.iter_child_nodes(only=["target"])), "name", "")
        local[name] = f"{local.get(name, '')}{assignment!r}{conditions.get(id(assignment))}"
    return repr(stated), local


def texts_in(code: str) -> tuple[list[str], list[str]]:
    """The pieces of SQL in a template, and the texts in its Jinja that are not for dbt itself."""
    from jinja2 import nodes

    if (tree := parse_template(code)) is None:
        return [code], []
    named = ((getattr(call.node, "name", ""), call) for call in tree.find_all(nodes.Call))
    calls = (call for name, call in named if name in ("ref", "source", "config"))
    dbts = {id(text) for call in calls for text in call.find_all(nodes.Const)}
    quoted = (str(text.value) for text in tree.find_all(nodes.Const) if id(text) not in dbts)
    return [piece.data for piece in tree.find_all(nodes.TemplateData)], list(quoted)


def literal_value(node: nodes.Node) -> Any:
    from jinja2 import nodes

    if isinstance(node, nodes.Dict):
        return {str(literal_value(pair.key)): literal_value(pair.value) for pair in node.items}
    if isinstance(node, nodes.List | nodes.Tuple):
        return [literal_value(item) for item in node.items]
    if isinstance(node, nodes.Call) and getattr(node.node, "name", None) == "before_begin":
        return {"sql": UNKNOWN, "transaction": False}
    return node.value if isinstance(node, nodes.Const) else UNKNOWN
