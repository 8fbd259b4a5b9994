"""The catalog's files."""

from __future__ import annotations

from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from accord.dbt.project.writing import FileChange
from accord.diagnostics import display_path, limit_to_show, problem
from accord.formats.native.display import shown
from accord.monitoring import wording
from accord.monitoring.catalog import charts, prose
from accord.monitoring.catalog.results import REASON_TITLES
from accord.monitoring.catalog.search import search_index
from accord.monitoring.catalog.site import Site
from accord.monitoring.contacts import contacts
from accord.monitoring.rules import Reason
from accord.monitoring.status import STATES

_SIGNATURE = b"Written by accord report"
_MAY_BE_LEFT_OVER = ("contracts/*.html", "dashboards/*.html")
_ASSETS = ("catalog.css", "catalog.js", "overview.js", "search.js")


def catalog(site: Site, folder: Path) -> list[FileChange]:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "when": wording.when,
        "span": wording.span,
        "shown": shown,
        "limit": limit_to_show,
        "figure": prose.figure,
        "count": prose.counted,
        "prose": prose.prose,
        "advice": prose.advice,
        "sentence": prose.sentence,
        "tags": prose.tags_of,
        "contacts": contacts,
    }
    environment.globals |= {
        "site": site,
        "signature": _SIGNATURE.decode(),
        "charts": charts,
        "wording": wording,
        "Reason": Reason,
        "reason_titles": REASON_TITLES,
    }
    index, contract, dashboard = (
        environment.get_template(f"{name}.html") for name in ("index", "contract", "dashboard")
    )
    texts = {"index.html": index.render(states=STATES, root="", checked_at=site.checked_at)}
    for page in site.pages:
        checked_at = page.status and page.status.checked_at
        texts[page.address] = contract.render(page=page, root="../", checked_at=checked_at)
    for board in site.dashboards:
        texts[board.address] = dashboard.render(
            board=board, root="../", checked_at=board.checked_at
        )
    assets = {"search-index.js": search_index(site)}
    for name in _ASSETS:
        assets[name] = (files(__package__) / "templates" / name).read_text(encoding="utf-8")
    texts |= {name: f"/* {_SIGNATURE.decode()} */\n{text}" for name, text in assets.items()}
    contents = {folder / name: text.encode(errors="replace") for name, text in texts.items()}
    return _changes(contents, folder)


def _changes(contents: dict[Path, bytes], folder: Path) -> list[FileChange]:
    """Overwrites or deletes only the files that an earlier `accord report` wrote."""
    changes = []
    earlier = (path for pattern in _MAY_BE_LEFT_OVER for path in folder.glob(pattern))
    for path in {*contents, *earlier}:
        old = path.read_bytes() if path.exists() else None
        if old is None or _SIGNATURE in old[:200]:
            changes.append(FileChange(path, old, contents.get(path)))
        elif path in contents:
            raise problem(
                None, f"{display_path(path)} is not from a catalog. Use another --output."
            )
    return changes
