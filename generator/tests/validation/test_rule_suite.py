"""The cases that every warehouse must pass give the same verdicts and counts without dbt."""

from datetime import datetime

import pytest

import accord
from accord.selfcheck.suite import NOW, cases
from data_forms import FORMS, NULL, broken, in_form, json_records, record_counts, select

CASES = {case.name: case for case in cases()}
CLOCK = datetime.fromisoformat(NOW)


class Table:
    def __init__(self, folder, name):
        self.case, self.name, self.folder = CASES[name.removesuffix("_empty")], name, folder
        (folder / f"{name}.yml").write_text(self.case.contract)
        self.contract = accord.load(folder / f"{name}.yml")
        self.promised = self.contract._promised
        self.rows = [] if name.endswith("_empty") else self.case.rows

    def data(self, form, rows, name="data"):
        return in_form(form, select(self.promised, rows), self.folder / name)

    def validate(self, form, rows):
        name = self.case.name
        wanted = {
            "keys": {name: self.case.rows, f"{name}_empty": []},
            "pairs": {name: self.case.rows, f"{name}_empty": []},
            "levels": {name: self.case.rows},
        }
        parents = {n: self.data(form, r, n) for n, r in wanted.get(name, {}).items()}
        return self.contract.validate(self.data(form, rows), parents=parents, now=CLOCK, null=NULL)


def outcome(rule):
    return f"{rule.status} {rule.failures}" if rule.status in ("fail", "warn") else rule.status


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", [name + end for name in CASES for end in ("", "_empty")])
def test_verdicts_and_counts(tmp_path, name, form):
    table = Table(tmp_path, name)
    lost = {"csv": "", "pandas_objects": "NaN"}.get(form, "nothing")
    if any(lost in row for row in table.rows):
        # CSV has no empty text, and pandas no NaN, so each stands for NULL there.
        rows = [[None if text == lost else text for text in row] for row in table.rows]
        assert broken(table.validate(form, table.rows)) == broken(table.validate("arrow", rows))
        return

    result = table.validate(form, table.rows)
    assert result.rows == len(table.rows)
    found = {rule.id: rule for rule in result.rules}
    for expected in table.case.expectations():
        if expected.table == name:
            rule = next(r for r in table.promised.rules if r.position.line == expected.line)
            usual = f"{rule.id}_expected"
            own = found.pop(rule.id if rule.id in found else usual)
            assert outcome(own) == expected.outcome, (expected, own)
    assert [rule for rule in found.values() if rule.status != "pass"] == []


@pytest.mark.parametrize("as_json", [False, True])
@pytest.mark.parametrize("name", sorted(set(CASES) - {"levels", "pairs"}))
def test_single_records_give_the_same_counts(tmp_path, name, as_json):
    table = Table(tmp_path, name)
    query = select(table.promised, table.rows)
    records = json_records(query, tmp_path / "a") if as_json else in_form("dicts", query, None)
    counts = record_counts(table.promised, records, CLOCK)
    measured = {rule.id: rule.measured for rule in table.validate("arrow", table.rows).rules}
    assert sum(counts.values()) > 0
    assert counts == {rule_id: measured[rule_id] for rule_id in counts}
