"""Each cell of the change table, and each condition of the gate."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.changes.compare import compare
from accord.changes.findings import KINDS
from accord.dbt.drafting.contract import read_draft
from random_contracts import contracts
from workspace import REPOSITORY

BASE = """name: orders
version: 1.0.0
model: orders
description: Orders.
schema:
  - {name: id, type: integer, primary_key: true}
  - {name: state, type: varchar(9), enum: [a, b], pattern: x, default: a}
  - {name: amount, type: "decimal(8,2)", unit: EUR, min: 0, nullable: false}
  - {name: at, type: timestamp, timezone: UTC, classification: internal}
quality:
  - {check: unique, field: at, tolerance: 5, severity: error}
  - {check: expression, sql: id > 0, where: id < 9, severity: warn}
  - {check: row_count_delta, max_decrease: 10%, baseline: last_run}
sla: {freshness: 2 hours}
access: {read: [reporter]}
enforcement: {constraints: true}
changes: {compatibility: MODE, approval_required_from: []}
"""
AT = "  - {name: at,"
B, W, F, D = "breaking", "warning", "fine", "documentation"
TABLE = {
    (B, B, B): [
        ("name: orders", "name: sales", "contract-renamed", 1),
        ("model: orders", "model: sales", "contract-rebound", 3),
        ("description", "status: retired\ndescription", "contract-retired", 4),
        ("description", "status: draft\ndescription", "contract-retired", 4),
        ("  - {name: amount", "# ", "column-removed", 8),
        ("name: amount", "name: total", "column-renamed", 8),
        ("type: integer", "type: bigint", "type-changed", 6),
        ("type: integer", "type: integer, physical_type: int8", "type-changed", 6),
        ("(8,2)", "(8,3)", "type-changed", 8),
        ("unit: EUR", "unit: EUR, optional: true", "column-now-optional", 8),
        ("EUR", "USD", "unit-changed", 8),
        ("UTC", "Europe/Berlin", "timezone-changed", 9),
        ("default: a", "default: a, primary_key: true", "primary-key-changed", 7),
    ],
    (F, F, F): [
        (AT, "  - {name: note, enum: [a]}\n" + AT, "column-added", 9),
        (AT, "  - {name: note, nullable: false, default: x}\n" + AT, "column-added", 9),
        ("internal", "pii", "protection-added", 9),
        ("2 hours", "1 hour", "service-level-strengthened", 14),
        ("sla:", "  - {check: row_count, min: 1, severity: warn}\nsla:", "warning-rule-added", 14),
        ("[reporter]", "[reporter, bi]", "read-access-added", 15),
        ("from: []", "from: [bi]", "policy-strengthened", 17),
        ("constraints: true", "on_breach: block", "enforcement-strengthened", 16),
    ],
    (B, F, B): [
        (AT, "  - {name: note, nullable: false}\n" + AT, "required-column-added", 9),
        ("default: a", "default: a, nullable: false", "column-now-required", 7),
        ("[a, b]", "[a]", "enum-value-removed", 7),
        ("min: 0", "min: 1", "range-narrowed", 8),
        ("min: 0", "exclusive_min: 0", "range-narrowed", 8),
        ("min: 0", "min: 0, max: 9", "range-narrowed", 8),
        ("varchar(9)", "varchar(5)", "size-narrowed", 7),
        ("(8,2)", "(6,2)", "size-narrowed", 8),
        ("10%", "5%", "rule-tightened", 13),
    ],
    (W, F, W): [
        ("sla:", "  - {check: row_count, min: 1}\nsla:", "rule-added", 14),
        ("severity: warn", "severity: error", "severity-raised", 12),
        ("tolerance: 5", "tolerance: 1", "tolerance-lowered", 11),
    ],
    (W, B, B): [
        ("nullable: false", "nullable: true", "column-now-nullable", 8),
        ("[a, b]", "[a, b, c]", "enum-value-added", 7),
        ("min: 0", "min: -1", "range-widened", 8),
        ("varchar(9)", "string", "size-widened", 7),
        ("(8,2)", "(10,3)", "size-widened", 8),
        ("10%", "20%", "rule-loosened", 13),
        ("pattern: x, ", "", "rule-removed", 7),
        ("severity: error", "severity: warn", "severity-lowered", 11),
        ("tolerance: 5", "tolerance: 6", "tolerance-raised", 11),
        ("pattern: x", "pattern: y", "pattern-changed", 7),
        ("id > 0", "id > 1", "sql-changed", 12),
        ("id < 9", "id < 8", "where-changed", 12),
        ("last_run", "previous_day", "rule-changed", 13),
        ("default: a", "default: b", "default-changed", 7),
        ("internal", "public", "classification-changed", 9),
        ("2 hours", "3 hours", "service-level-weakened", 14),
        ("MODE", "none", "policy-weakened", 17),
        ("constraints: true", "constraints: false", "enforcement-weakened", 16),
        ("[reporter]", "[]", "read-access-removed", 15),
    ],
    (D, D, D): [
        ("Orders.", "All orders.", "documentation-changed", 4),
        ("description", "owner: sales\ndescription", "documentation-changed", 4),
        ("unit: EUR", "unit: EUR, deprecated: true", "deprecation-changed", 8),
    ],
}
CELLS = [
    pytest.param(*edit, mode, verdict, id=f"{edit[2]}-{mode}")
    for verdicts, edits in TABLE.items()
    for edit in edits
    for mode, verdict in zip(("backward", "forward", "full"), verdicts, strict=True)
]


def diff(workspace, old, new, *flags, code):
    for side, files in (("old", old), ("new", new)):
        (workspace.root / side).mkdir(exist_ok=True)
        workspace.write({f"{side}/{n}.yml": text for n, text in enumerate(files)})
    result = workspace.json("diff", "old", "new", "--today", "2030-01-01", *flags, code=code)
    return [finding for contract in result["contracts"] for finding in contract["findings"]]


@pytest.mark.parametrize(("was", "now", "finding", "line", "mode", "verdict"), CELLS)
def test_each_cell(workspace, was, now, finding, line, mode, verdict):
    new = BASE.replace(was, now, 1).replace("1.0.0", "1.0.0" if verdict == D else "1.1.0")
    old, new = ([text.replace("MODE", mode)] for text in (BASE, new))
    found = [
        f for f in diff(workspace, old, new, code=int(verdict == B)) if f["verdict"] != "blocker"
    ]
    assert [(f["id"], f["line"], f["verdict"]) for f in found] == [(finding, line, verdict)]


def contract(version="1.0.0", more="", column="{name: b}", notice=""):
    head = f"name: c\nversion: {version}\n" if version else "name: c\n#\n"
    return f"{head}schema:\n  - {{name: a, type: date}}\n  {column and '- ' + column}\n{notice}\n{more}"


NOTICE = "changes: {breaking_change_notice: 14 days, deprecation_notice: 30 days}"
WAIVER = "changes: {waivers: [{change: column-removed, field: b, reason: Unused.}]}"
APPROVAL = "changes: {approval_required_from: [finance, bi]}"
ENDS = "status: deprecated\nsunset: {}".format
GOING = "{{name: b, deprecated: {{sunset: {}}}}}".format
GATE = {
    "contract added": ([], [contract()], []),
    "version down": ([contract("1.1.0")], [contract()], [("version-lowered", 2)]),
    "major down": ([contract("2.0.0")], [contract()], [("version-lowered", 2)]),
    "version dropped": ([contract()], [contract(None)], [("version-lowered", 1)]),
    "only a patch": ([contract(column="")], [contract("1.0.1")], [("minor-not-raised", 2)]),
    "only a minor": ([contract()], [contract("1.1.0", column="")], [("major-not-raised", 2)]),
    "a major": ([contract()], [contract("2.0.0", column="")], []),
    "no version, harmless": ([contract(None, column="")], [contract(None)], []),
    "no version, breaking": ([contract(None)], [contract(None, column="")], [("waiver-needed", 5)]),
    "new waiver": ([contract(None)], [contract(None, WAIVER, "")], []),
    "old waiver": ([contract(None, WAIVER)], [contract(None, WAIVER, "")], [("waiver-needed", 5)]),
    "waiver for another": (
        [contract(None)],
        [contract(None, WAIVER.replace("b,", "a,"), "")],
        [("waiver-needed", 5)],
    ),
    "none": ([contract(more="compatibility: none")], [contract(column="")], []),
    "was a draft": ([contract(more="status: draft")], [contract(column="")], []),
    "switches its own gate off": (
        [contract()],
        [contract("1.1.0", "compatibility: none", "")],
        [("major-not-raised", 2)],
    ),
    "no notice": (
        [contract(notice=NOTICE)],
        [contract("2.0.0", column="", notice=NOTICE)],
        [("notice-not-given", 5)],
    ),
    "side by side": (
        [contract(notice=NOTICE)],
        [
            contract(more=ENDS("2030-01-31"), notice=NOTICE),
            contract("2.0.0", column="", notice=NOTICE),
        ],
        [],
    ),
    "side by side, briefly": (
        [contract(notice=NOTICE)],
        [
            contract(more=ENDS("2030-01-14"), notice=NOTICE),
            contract("2.0.0", column="", notice=NOTICE),
        ],
        [("sunset-too-soon", 8), ("notice-not-given", 5)],
    ),
    "after the column's sunset": (
        [contract(column=GOING("2029-12-31"), notice=NOTICE)],
        [contract("2.0.0", column="", notice=NOTICE)],
        [],
    ),
    "before the column's sunset": (
        [contract(column=GOING("2030-01-02"), notice=NOTICE)],
        [contract("2.0.0", column="", notice=NOTICE)],
        [("notice-not-given", 5)],
    ),
    "sunset a day short": (
        [contract(notice=NOTICE)],
        [contract(column=GOING("2030-01-30"), notice=NOTICE)],
        [("sunset-too-soon", 5)],
    ),
    "sunset shortened": (
        [contract(more=ENDS("2030-01-20"), notice=NOTICE)],
        [contract(more=ENDS("2030-01-19"), notice=NOTICE)],
        [("sunset-too-soon", 8)],
    ),
    "sunset put off": (
        [contract(more=ENDS("2030-01-20"), notice=NOTICE)],
        [contract(more=ENDS("2030-01-21"), notice=NOTICE)],
        [],
    ),
    "removed without a sunset": ([contract()], [], [("sunset-not-passed", 2)]),
    "removed early": ([contract(more=ENDS("2030-01-02"))], [], [("sunset-not-passed", 2)]),
    "removed in time": ([contract(more=ENDS("2029-12-31"))], [], []),
    "retired in time": (
        [contract(more=ENDS("2029-12-31"))],
        [contract(more="status: retired")],
        [],
    ),
    "removed while pinned": (
        [
            contract(more=ENDS("2029-12-31")),
            contract("2.0.0", "consumers: [{team: bi, version: 1}]"),
        ],
        [contract("2.0.0", "consumers: [{team: bi, version: 1}]")],
        [("contract-still-pinned", 2)],
    ),
    "not approved": (
        [contract(more=APPROVAL)],
        [contract("2.0.0", APPROVAL, "")],
        [("approval-missing", 2)],
    ),
}


@pytest.mark.parametrize("name", GATE)
def test_each_condition(workspace, name):
    old, new, blockers = GATE[name]
    found = diff(workspace, old, new, code=int(bool(blockers)))
    assert found
    assert [(f["id"], f["line"]) for f in found if f["verdict"] == "blocker"] == blockers


@pytest.mark.parametrize(("teams", "code"), [("finance", 1), ("Finance,@acme/bi", 0)])
def test_each_team_must_approve(workspace, teams, code):
    old, new, _ = GATE["not approved"]
    found = diff(workspace, old, new, "--approved-by", teams, code=code)
    assert ("approval-missing" in [finding["id"] for finding in found]) == bool(code)


def test_the_remedy_gives_the_version(workspace):
    blocker, removed = diff(workspace, *GATE["only a minor"][:2], code=1)
    assert blocker["remedy"].startswith("Set `version: 2.0.0`.")
    assert "2.0.0" not in removed["remedy"]


def test_another_format_or_spelling_is_no_change(workspace):
    old = BASE.replace("MODE", "full")
    odcs = workspace.write({"c.yml": old}).accord("export", "c.yml", "--to", "odcs").stdout
    moved = old.replace("min: 0, nullable: false", "required: yes").replace(
        "quality:", "quality:\n  - {check: range, column: amount, minimum: 0.0}"
    )
    assert diff(workspace, [old], [odcs], code=0) == diff(workspace, [old], [moved], code=0) == []


@given(contracts())
def test_a_contract_never_differs_from_itself(data):
    assert compare(read_draft(data), read_draft(data)) == []


REVERSES = {
    "range-narrowed": "range-widened",
    "size-narrowed": "size-widened",
    "enum-value-removed": "enum-value-added",
}
REVERSES |= {looser: tighter for tighter, looser in REVERSES.items()}
LIMITS = st.fixed_dictionaries(
    {
        "enum": st.lists(st.integers(0, 3), min_size=1),
        "multiple_of": st.sampled_from([1, 2, 4]),
        "type": st.sampled_from(["decimal(8,2)", "decimal(9,2)", "decimal(12,4)"]),
    },
    optional={
        "min": st.integers(-3, 0),
        "exclusive_min": st.integers(-3, 0),
        "max": st.integers(1, 3),
        "exclusive_max": st.integers(1, 3),
    },
)


@given(LIMITS, LIMITS)
def test_a_tightening_reversed_is_a_loosening(one, other):
    old, new = (read_draft({"schema": [{"name": "a", **limits}]}) for limits in (one, other))
    assert sorted(REVERSES[f.id] for f in compare(old, new)) == sorted(
        f.id for f in compare(new, old)
    )


def test_the_manual_lists_every_finding():
    manual = (REPOSITORY / "docs/reference/gate.md").read_text()
    assert [finding for finding in KINDS if f"`{finding}`" not in manual] == []


def test_the_manual_gives_each_finding_its_verdicts():
    manual = (REPOSITORY / "docs/reference/gate.md").read_text()
    in_json = dict(re.findall(r"^\| (\w+) \|.*\| `(\w+)` \|$", manual, re.MULTILINE))
    assert in_json == {"breaking": B, "risky": W, "safe": F, "documentation": D}
    rows = re.findall(r"^\| (`.*?) \|.*?\| (\w+) \| (\w+) \| (\w+) \|", manual, re.MULTILINE)
    shown = {
        finding: [in_json[verdict] for verdict in verdicts]
        for findings, *verdicts in rows
        for finding in re.findall(r"`(.*?)`", findings)
    }
    judged = {
        finding: [kind.verdicts.under(each) for each in ("backward", "forward", "full")]
        for finding, kind in KINDS.items()
    }
    assert shown == {finding: row for finding, row in judged.items() if "blocker" not in row}


MARKS = ["classification: gdpr", "x-pii: true", "pii: true", "tags: [PII]", "meta: {contains_pii: true}"]  # fmt: skip


@pytest.mark.parametrize("mark", MARKS)
@pytest.mark.parametrize("mode", ["backward", "forward", "full", "none"])
def test_a_sensitive_mark_may_come_but_not_go(workspace, mark, mode):
    def written(version, column):
        return [contract(version, f"changes: {{compatibility: {mode}}}", f"{{name: b{column}}}")]

    def graver(findings):
        return [(f["id"], f["verdict"]) for f in findings if f["verdict"] not in (D, "blocker")]

    added = diff(workspace, written("1.0.0", ""), written("1.1.0", f", {mark}"), code=0)
    assert graver(added) == [("protection-added", F)]
    sides = written("1.0.0", f", {mark}"), written("1.1.0", "")
    assert graver(diff(workspace, *sides, code=int(mode != "none"))) == [("protection-removed", B)]


@pytest.mark.parametrize(
    ("old", "new", "unmarked"),
    [
        ("{name: email, pii: true}", "{name: emails}", ["emails"]),
        ("{name: b, pii: true, fields: [{name: x}, {name: y}]}", "{name: b, fields: [{name: x, pii: true}, {name: y}]}", ["b.y"]),
        ("{name: b, pii: true}", "{name: b, classification: pii}", []),
    ],
)  # fmt: skip
def test_a_mark_is_followed_through_a_rename_a_struct_and_another_spelling(
    workspace, old, new, unmarked
):
    sides = [contract(column=old)], [contract("1.1.0", column=new)]
    found = diff(workspace, *sides, code=int(bool(unmarked)))
    assert [f["field"] for f in found if f["id"] == "protection-removed"] == unmarked


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("max_change: 10%", "max_increase: 10%, max_decrease: 10%", []),
        ("max_change: 10%", "max_decrease: 10%", ["rule-loosened"]),
        ("max_increase: 9", "max_increase: 8", ["rule-tightened"]),
        ("deviations: 3", "deviations: 3, min_change: 1%", ["rule-loosened"]),
        ("deviations: 3, min_change: 5", "deviations: 3", ["rule-tightened"]),
        ("deviations: 3", "deviations: 3, group_by: b", ["rule-changed"]),
    ],
)
def test_the_limits_of_drift_are_compared_by_their_effect(workspace, old, new, expected):
    rule = "quality: [{{check: drift, name: d, of: rows, {}}}]".format
    found = diff(workspace, [contract(more=rule(old))], [contract("1.1.0", rule(new))], code=None)
    assert [f["id"] for f in found if f["verdict"] not in (D, "blocker")] == expected
