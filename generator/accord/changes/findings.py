"""Every kind of finding, with its verdict under each compatibility and its remedy."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

from accord.diagnostics import Position
from accord.formats.native.display import shown
from accord.formats.native.writer import plain

BREAKING, RISKY, SAFE, DOCUMENTATION, BLOCKER = (
    "breaking",
    "warning",
    "fine",
    "documentation",
    "blocker",
)
"""The verdicts, as JSON gives them."""


def verdict_name(verdict: str) -> str:
    """A verdict as people read it. JSON keeps `warning` for risky, and `fine` for safe."""
    return {RISKY: "risky", SAFE: "safe"}.get(verdict, verdict)


class Verdicts(Enum):
    """Each value has the verdicts under `backward`, `forward` and `full`, in that order."""

    BREAKS = (BREAKING, BREAKING, BREAKING)
    TIGHTENS = (BREAKING, SAFE, BREAKING)
    DEMANDS = (RISKY, SAFE, RISKY)
    LOOSENS = (RISKY, BREAKING, BREAKING)
    WARNS = (RISKY, RISKY, RISKY)
    HARMLESS = (SAFE, SAFE, SAFE)
    DESCRIBES = (DOCUMENTATION, DOCUMENTATION, DOCUMENTATION)
    BLOCKS = (BLOCKER, BLOCKER, BLOCKER)

    def under(self, compatibility: str) -> str:
        return self.value[{"forward": 1, "full": 2}.get(compatibility, 0)]


class Kind(NamedTuple):
    verdicts: Verdicts
    advice: str = ""
    """The next step. For a breaking finding, it continues the words "To avoid the break,"."""
    if_breaking: str = ""
    """Replaces `advice` under a compatibility that makes the finding breaking."""

    def remedy(self, verdict: str) -> str:
        return (verdict == BREAKING and self.if_breaking) or self.advice


def _kinds(
    verdicts: Verdicts, ids: str, advice: str = "", if_breaking: str = ""
) -> dict[str, Kind]:
    return dict.fromkeys(ids.split(), Kind(verdicts, advice, if_breaking))


_TELL = "Tell the consumers, who may rely on the old promise."
KINDS = {
    **_kinds(
        Verdicts.BREAKS,
        "contract-removed contract-retired",
        "Keep the contract in force until its sunset.",
    ),
    **_kinds(
        Verdicts.BREAKS,
        "column-removed",
        "Keep it, and mark it `deprecated` with a `sunset` first.",
    ),
    **_kinds(
        Verdicts.BREAKS,
        "column-now-optional",
        "Remove `optional`. If the column is going away, mark it `deprecated` with a `sunset`.",
    ),
    **_kinds(
        Verdicts.BREAKS,
        "contract-renamed contract-rebound",
        "Keep the old contract and deprecate it, and add another for the new name or relation.",
    ),
    **_kinds(
        Verdicts.BREAKS,
        "relation-removed",
        "Keep building the relation until its contract's sunset.",
    ),
    **_kinds(
        Verdicts.BREAKS,
        "relation-moved",
        "Keep the relation where it is. A renamed model keeps its table if you give it the old "
        "name as its `alias`.",
    ),
    **_kinds(
        Verdicts.BREAKS,
        "relation-uncertain",
        "Undo that change, since the gate can't tell whether dbt still builds the relation in "
        "the same place.",
    ),
    **_kinds(
        Verdicts.BREAKS,
        "public-access-removed",
        "Keep the model public. To withdraw it, give its contract `status: deprecated` and a "
        "`sunset`, and remove the contract from that day on.",
    ),
    **_kinds(
        Verdicts.BREAKS,
        "project-renamed",
        "Keep the dbt project's name, since other projects give it in each ref() of this model.",
    ),
    **_kinds(
        Verdicts.WARNS, "model-made-private", "Check that only models of its group read the model."
    ),
    **_kinds(Verdicts.WARNS, "naming-macro-changed", "Check that the relation stays where it is."),
    **_kinds(
        Verdicts.WARNS,
        "consumer-weakened",
        "Check that the consumer no longer needs this, since the gate will stop protecting it.",
    ),
    **_kinds(
        Verdicts.WARNS,
        "team-changed",
        "Check the new list, since each member can approve a change for the whole team.",
    ),
    **_kinds(
        Verdicts.WARNS,
        "style-changed",
        "Check that this is meant, since `accord lint` will stop asking for the old style.",
    ),
    **_kinds(
        Verdicts.WARNS,
        "replacement-promises-less",
        "Give the new column those rules too, or readers who move to it will lose them.",
    ),
    **_kinds(Verdicts.WARNS, "dbt-state-refused"),
    **_kinds(
        Verdicts.WARNS,
        "column-only-in-sql",
        "Run `accord import --update` to add it to the contract, or else the build will fail.",
    ),
    **_kinds(
        Verdicts.BLOCKS,
        "column-missing-in-sql",
        "Select the column again under that name. Or, to rename it, change its name in the "
        "contract too. The gate will then give you the steps.",
    ),
    **_kinds(
        Verdicts.WARNS,
        "enforcement-postponed",
        "Tell the consumers that offending rows may reach them until that day.",
    ),
    **_kinds(
        Verdicts.WARNS,
        "development-target-added",
        "Make sure that nobody depends on what dbt builds on that target, since any later change "
        "may relax rules there.",
    ),
    **_kinds(
        Verdicts.BREAKS,
        "column-renamed",
        "Keep the old column beside the new one. Mark the old column `deprecated`, with "
        "`replaced_by` and a `sunset`, and drop it from that day on.",
    ),
    **_kinds(
        Verdicts.BREAKS,
        "type-changed unit-changed timezone-changed",
        "Keep the column as it was, add a new column beside it, and deprecate the old one.",
    ),
    **_kinds(
        Verdicts.BREAKS,
        "primary-key-changed",
        "Keep the old key, and state any new key as a `unique` rule.",
    ),
    **_kinds(
        Verdicts.BREAKS,
        "protection-removed",
        "Keep the column sensitive. Otherwise its values can reach logs, alerts and the catalog.",
    ),
    **_kinds(
        Verdicts.TIGHTENS,
        "required-column-added",
        "Make the column nullable, or give it a `default`.",
    ),
    **_kinds(
        Verdicts.TIGHTENS,
        "column-now-required",
        "Keep the column nullable, and try a `not_null` rule with `severity: warn`.",
    ),
    **_kinds(
        Verdicts.TIGHTENS,
        "enum-value-removed range-narrowed size-narrowed rule-tightened",
        "Keep the old limit, and try the new one as a rule with `severity: warn`.",
    ),
    **_kinds(
        Verdicts.TIGHTENS,
        "type-narrowed",
        "Keep the column as it was, and add a column of the new type beside it.",
    ),
    **_kinds(
        Verdicts.DEMANDS,
        "rule-added severity-raised tolerance-lowered",
        "Check that today's data passes.",
    ),
    **_kinds(
        Verdicts.LOOSENS,
        "range-widened rule-loosened rule-removed severity-lowered tolerance-raised",
        _TELL,
        "Keep the rule as it was. `targets` can relax it in development only, and `warn_until` "
        "can let a known breach through until a date.",
    ),
    **_kinds(
        Verdicts.LOOSENS,
        "pattern-changed sql-changed where-changed rule-changed",
        _TELL,
        "Keep the old rule and add the new one beside it, since the gate can't tell whether the "
        "new rule allows more.",
    ),
    **_kinds(
        Verdicts.LOOSENS,
        """column-now-nullable enum-value-added size-widened default-changed
        classification-changed service-level-weakened read-access-removed""",
        _TELL,
        "Keep this as it was, since readers may rely on it.",
    ),
    **_kinds(
        Verdicts.LOOSENS,
        "policy-weakened",
        "Tell the consumers, since the gate will protect them less from later changes.",
        "Keep the policy as it was, since it protects the readers from later changes.",
    ),
    **_kinds(
        Verdicts.LOOSENS,
        "enforcement-weakened",
        "Tell the consumers, since bad data can now reach them more easily.",
        "Keep the setting as it was, since it keeps bad data from the readers.",
    ),
    **_kinds(
        Verdicts.HARMLESS,
        """contract-added contract-activated column-added column-now-present warning-rule-added
        warning-rule-tightened service-level-strengthened policy-strengthened
        enforcement-strengthened read-access-added protection-added primary-key-added unit-added
        model-access-widened""",
    ),
    **_kinds(Verdicts.DESCRIBES, "documentation-changed deprecation-changed model-renamed"),
    **_kinds(
        Verdicts.BLOCKS,
        """version-lowered minor-not-raised major-not-raised waiver-needed notice-not-given
        sunset-too-soon sunset-not-passed contract-still-pinned approval-missing
        expectation-broken style-departed""",
    ),
}


@dataclass
class Finding:
    id: str
    position: Position
    subject: str
    field: str | None = None
    old: Any = None
    new: Any = None
    verdict: str = ""
    remedy: str = ""
    waived: str | None = None
    """The reason that its waiver gives, or None if the finding is not waived."""
    is_from_settings: bool = False
    """Whether the change was made in accord.yml, and not in the contract's own file."""
    wording: str | None = None
    """Replaces the summary where the old and the new value would not explain the finding."""

    @property
    def summary(self) -> str:
        """Such as `range on amount: min: 0 -> min: 1`, or `range on amount gains max: 9`."""
        old, new = _stated(self.old), _stated(self.new)
        if self.wording or (old is None and new is None):
            return self.wording or self.subject
        if old is None:
            verb = "gains" if isinstance(new, dict | list) else "is set to"
            return f"{self.subject} {verb} {shown(new)}"
        if new is None:
            verb = "loses" if isinstance(old, dict | list) else "is removed, and was"
            return f"{self.subject} {verb} {shown(old)}"
        return f"{self.subject}: {shown(old)} -> {shown(new)}"


def _stated(value: Any) -> Any:
    """One side of a finding as plain data, or None if that side states nothing."""
    data = plain(value)
    if isinstance(data, dict):
        data = {key: inner for key, inner in data.items() if inner is not None}
    return None if data in ({}, []) else data
