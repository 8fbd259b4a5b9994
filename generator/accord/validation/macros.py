"""Runs the package's own macros without dbt, so that a rule's SQL is written once."""

from __future__ import annotations

import datetime
import hashlib
import json
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import CodeType, SimpleNamespace
from typing import Any, NoReturn
from zoneinfo import ZoneInfo

import jinja2

_DEFINITION = re.compile(r"\{%-? (macro|test) (\w+)(\(.*?\{%-? end)\1( -?%\})", re.DOTALL)
_ENVIRONMENT = jinja2.Environment(extensions=["jinja2.ext.do"], optimized=False)
_USUAL = """listed_rules scope check_rules duckdb__dialect test_expression test_required
test_unique_key test_range test_enum test_pattern test_length""".split()
_DBT = SimpleNamespace(
    type_string=lambda: "text",
    type_int=lambda: "integer",
    type_bigint=lambda: "bigint",
    type_numeric=lambda: "numeric(28, 6)",
    type_timestamp=lambda: "timestamp",
    concat=" || ".join,
)
_MODULES = SimpleNamespace(
    re=re, datetime=datetime, pytz=SimpleNamespace(utc=datetime.timezone.utc, timezone=ZoneInfo)
)


class RefusedError(Exception):
    """A macro has refused a rule."""


class _Returned(Exception):  # noqa: N818
    """Carries a macro's value out of Jinja, as dbt's `return` does."""


def _return(value: Any) -> NoReturn:
    raise _Returned(value)


def _refuse(message: str) -> NoReturn:
    raise RefusedError(message)


@cache
def _sources() -> dict[str, str]:
    """Each macro's source, by name.

    The macros are inside the Python package in a wheel, and at the top of a checkout.
    """
    package = Path(__file__).parents[1]
    folder = package / "macros" if (package / "macros").is_dir() else package.parents[1] / "macros"
    sources = {}
    for file in folder.glob("**/*.sql"):
        for kind, name, body, end in _DEFINITION.findall(file.read_text(encoding="utf-8")):
            name = f"test_{name}" if kind == "test" else name
            sources[name] = f"{{% macro {name}{body}macro{end}"
    return sources


@cache
def _compiled(name: str) -> CodeType:
    """Compiles a macro when it is first needed, since a contract uses only a tenth of them."""
    return _ENVIRONMENT.compile(_sources()[name])


def compile_usual_macros(until: Callable[[], bool]) -> None:
    """Compiles the macros that most contracts need, and those they call, until `until()` holds."""
    names = list(_USUAL)
    for name in names:
        if until():
            return
        _compiled(name)
        called = dict.fromkeys(re.findall(r"accord\.(\w+)", _sources()[name]))
        names += [other for other in called if other in _sources() and other not in names]


class Macros:
    """The `accord` namespace, for DuckDB. Each attribute is a macro."""

    def __init__(self, run_query: Callable[[str], Any], now: datetime.datetime) -> None:
        self._context = {
            **_ENVIRONMENT.globals,
            "accord": self,
            "return": _return,
            "run_query": run_query,
            "var": {"accord_now": now.isoformat()}.get,
            "adapter": SimpleNamespace(
                dispatch=lambda *_: self.duckdb__dialect, type=lambda: "duckdb", quote='"{}"'.format
            ),
            "exceptions": SimpleNamespace(raise_compiler_error=_refuse),
            "dbt": _DBT,
            "modules": _MODULES,
            "zip": zip,
            "fromjson": json.loads,
            "local_md5": lambda text: hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
            "execute": True,
            "dbt_version": "1.",
            "flags": {"WHICH": "validate"},
            "graph": {},
            "target": {},
            "invocation_args_dict": {},
            "invocation_id": "validate",
            "model": {"unique_id": "data", "resource_type": "operation", "config": {}},
        }

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in _sources():
            raise AttributeError(name)
        template = jinja2.Template.from_code(_ENVIRONMENT, _compiled(name), self._context)
        macro = getattr(template.module, name)

        def call(*arguments: Any, **named: Any) -> Any:
            try:
                return macro(*arguments, **named)
            except _Returned as returned:
                return returned.args[0]

        setattr(self, name, call)
        return call
