"""The catalog's files."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from accord.changes.findings import shown
from accord.contract.model import Column, Contract
from accord.dbt.plan.planner import ContractPlan
from accord.dbt.project.writing import FileChange
from accord.diagnostics import display_path, problem
from accord.monitoring.catalog import charts
from accord.monitoring.history import History
from accord.monitoring.report import span, when
from accord.monitoring.status import BROKEN, STATES, UNKNOWN, WARNING, ContractStatus

_SIGNATURE = b"Written by accord report"
_VALUES = ("examples", "default")


@dataclass(frozen=True)
class Page:
    plan: ContractPlan
    status: ContractStatus | None

    @property
    def contract(self) -> Contract:
        return self.plan.contract

    @property
    def state(self) -> str:
        return self.status.status if self.status else self.contract.status.value

    @property
    def file(self) -> str:
        name, major = self.contract.name, self.contract.major
        stem = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:80]
        stem += "" if stem == name else "-" + hashlib.sha256(name.encode()).hexdigest()[:8]
        return f"{stem}{'' if major is None else f'.v{major}'}.html"

    @property
    def columns(self) -> list[Column]:
        return [inner for column in self.contract.columns for inner in column.walk()]

    def promises(self, column: Column) -> Iterator[str]:
        for rule in self.contract.rules:
            if rule.section == "schema" and column in rule.columns:
                label = {"not_null": "required"}.get(rule.check, rule.check)
                hidden = column.is_sensitive and rule.check == "enum"
                parameters = {} if hidden else rule.parameters.stated()
                yield (
                    f"{label} {shown(parameters).removeprefix('values: ')}" if parameters else label
                )

    @staticmethod
    def meaning(column: Column) -> dict[str, Any]:
        return {
            k: v for k, v in column.meaning.items() if not (column.is_sensitive and k in _VALUES)
        }


def catalog(
    plans: Sequence[ContractPlan],
    statuses: Sequence[ContractStatus],
    history: History,
    folder: Path,
) -> list[FileChange]:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"when": when, "span": span, "shown": shown}
    environment.globals |= {"now": history.now, "signature": _SIGNATURE.decode(), "charts": charts}
    by_plan = {id(status.plan): status for status in statuses}
    urgency = {BROKEN: 0, WARNING: 1, UNKNOWN: 2}
    pages = [Page(plan, by_plan.get(id(plan))) for plan in plans]
    pages.sort(key=lambda page: (urgency.get(page.state, 3), page.contract.name, page.file))

    texts = {
        "index.html": environment.get_template("index.html").render(
            pages=pages, states=STATES, root=""
        )
    }
    for page in pages:
        relation = page.plan.relation
        texts[f"contracts/{page.file}"] = environment.get_template("contract.html").render(
            page=page,
            days=history.days(relation.node_id) if relation else [],
            versions=[other for other in pages if other.contract.name == page.contract.name],
            root="../",
        )
    for asset in ("catalog.css", "search.js"):
        source = (files(__package__) / "templates" / asset).read_text(encoding="utf-8")
        texts[asset] = f"/* {_SIGNATURE.decode()} */\n{source}"
    return _changes({folder / name: text.encode() for name, text in texts.items()}, folder)


def _changes(contents: dict[Path, bytes], folder: Path) -> list[FileChange]:
    """Replaces an earlier catalog, and nothing else."""
    changes = []
    for path in {*contents, *folder.glob("contracts/*.html")}:
        old = path.read_bytes() if path.exists() else None
        if old is None or _SIGNATURE in old[:200]:
            changes.append(FileChange(path, old, contents.get(path)))
        elif path in contents:
            raise problem(
                None, f"{display_path(path)} is not from a catalog. Use another --output."
            )
    return changes
