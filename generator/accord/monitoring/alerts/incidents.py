"""The key by which a pager matches an all-clear to its alert."""

from __future__ import annotations

import hashlib

from accord.monitoring.alerts.messages import CALM, Record
from accord.monitoring.history import History


def incident_key(record: Record, destination: str, history: History) -> str:
    """An open incident keeps its key. A new one gets a key that no other dbt target shares."""
    told = history.alerts.get((record.subject, destination))
    if told and told.state != CALM:
        # A row without a key was written when the subject alone made the key.
        return told.incident_key or _key(record.subject)
    return _key(f"{record.subject} {history.target} {history.relations.get(record.node_id or '')}")


def _key(text: str) -> str:
    return "accord-" + hashlib.sha256(text.encode()).hexdigest()[:32]
