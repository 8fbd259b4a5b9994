"""The path of each page in the catalog. Alerts link to these paths, so they must not change."""

from __future__ import annotations

import hashlib
import re

from accord.contract.model import Contract


def _stem(name: str) -> str:
    stem = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:80]
    return stem if stem == name else f"{stem}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def contract_address(contract: Contract) -> str:
    version = "" if contract.major is None else f".v{contract.major}"
    return f"contracts/{_stem(contract.name)}{version}.html"


def dashboard_address(name: str) -> str:
    return f"dashboards/{_stem(name)}.html"
