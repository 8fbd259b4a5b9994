"""`scan: separate`: a hook measures a model's rules in one pass, and each test takes its result."""

from __future__ import annotations

from accord.dbt.plan.calls import call
from accord.dbt.plan.entry import Entry
from accord.dbt.project.templates import UNKNOWN


def write_shared_pass(entry: Entry, tests: int) -> None:
    """Call it after all other hooks are written, since the pass must come last."""
    has_table = entry.materialized in ("table", "incremental", "python", UNKNOWN)
    if tests < 2 or not has_table or entry.setting("scan") != "separate":
        return
    if entry.contract.new_rows:  # Reading the marks could raise an error, and so fail the model.
        return
    # dbt v2 commits each statement as it goes. An unknown warehouse gives None, and gets no hook.
    commits = {w.hook_after_commit and not entry.settings.dbt_v2 for w in entry.warehouses}
    if False in commits:
        entry.add_hook("post", call("accord.share_pass"))
    if True in commits:
        hook = "{{ accord.share_pass(after_commit=true) }}"
        entry.add_hook("post", hook, in_transaction=False)
