"""Each export is loaded by its own tool, judges rows as Accord does, and can be read back."""

import itertools
import json
import os
import re
from dataclasses import replace
from datetime import datetime

import pytest
import yaml
from hypothesis import given, settings

from accord.contract.model import ARRAY_ITEM, Column
from accord.contract.types import Family
from accord.diagnostics import Report
from accord.formats.files import read_contracts
from accord.formats.native.writer import plain
from accord.rules.base import kind_of
from accord.rules.bounds import BOUNDS, bounds_of, whole_bounds
from accord.rules.moments import to_moment, zone_of
from accord.selfcheck.suite import NOW
from accord.warehouses import adapters
from export_judges import JUDGES, SUFFIXES
from random_contracts import contracts
from random_exports import awkward_contract
from workspace import Workspace

SEEDS = range(9)


def contract_in(path):
    report = Report()
    (contract,) = read_contracts([path], report) or [report.errors]
    assert report.errors + report.warnings == []
    return contract


def export(workspace, to, *options, adapter="duckdb"):
    """The text, and the clauses that are listed as not held."""
    options += ("--adapter", adapter) if to == "sql" else ()
    result = workspace.accord("export", "c.yml", "--to", to, *options)
    return result.stdout, set(re.findall(r": not held: (.*?): ", result.stderr))


@pytest.mark.long
@pytest.mark.parametrize("seed", SEEDS if os.environ.get("ACCORD_EXHAUSTIVE") else SEEDS[:5])
def test_each_tool_judges_samples_as_accord_does(workspace, seed):
    workspace.write({"c.yml": json.dumps(awkward_contract(seed))})
    contract = contract_in(workspace.root / "c.yml")
    exports = {to: export(workspace, to) for to in JUDGES}
    judges = {to: JUDGES[to](text, contract, workspace.root) for to, (text, _) in exports.items()}
    reals = [column.name for column in contract.columns if column.type.kind == "real"]

    def sample(*options):
        made = workspace.accord("sample", "c.yml", "--rows", 12, "--now", NOW, *options, code=None)
        rows = [json.loads(line) for line in made.stdout.splitlines()]
        # A real 0.1 is written with a double's digits, which are above a bound of 0.1.
        for row, name in itertools.product(rows, reals):
            row[name] = float(f"{row[name]:.7g}") if isinstance(row[name], float) else row[name]
        return rows, made.exit_code

    rows, code = sample()
    assert code == 0 and [to for to, accepts in judges.items() if not accepts(rows)] == []

    claims = {rule.id: {clause.name for clause in rule.clauses} for rule in contract.rules}
    claims |= {f"{c.name}.type": {f"schema.{c.name}.type"} for c in contract.columns}
    refused = 0
    for rule, clauses in claims.items():
        claiming = [to for to, (_, listed) in exports.items() if not clauses & listed]
        rows, code = sample("--breaking", rule) if claiming else ([], 2)
        for to in claiming if code != 2 else ():
            # A database converts what it is given: a number to text, or any text to bytes.
            column = contract.column(rule[:-5]) if rule.endswith(".type") else None
            if not (to == "sql" and column and column.type.kind in ("string", "binary")):
                assert not judges[to](rows), (to, rule, exports[to][0], rows)
                refused += 1
    assert refused > 20


def promises(contract):
    """Each key of each rule, with its clauses, wherever the rule is written."""
    found = {}
    for rule in contract.rules:
        labels = tuple(column.label for column in rule.columns)
        about = (rule.check, labels, rule.severity, rule.where, str(rule.tolerance))
        has_keys = rule.check in ("range", "length", "items", "not_null", "enum")
        whole = whole_bounds(bounds_of(rule.parameters)) if rule.check == "row_count" else None
        for key, value in (
            kind_of(rule).keywords()
            if has_keys
            else {"all": str(whole or plain(rule.parameters.stated()))}
        ).items():
            if isinstance(value, datetime):
                value = to_moment(value, zone_of(rule.columns[0]))
            if key in BOUNDS and rule.columns[0].type.family is Family.WHOLE:
                low, high = whole_bounds({key: value})
                key, value = ("min", low) if "min" in key else ("max", high)
            found.setdefault((*about, key, value), set()).update(c.name for c in rule.clauses)
    return found


def shape(column):
    children = column.children
    if column.type.items and not children:
        children = (Column((*column.path, ARRAY_ITEM), column.position, column.type.items),)
    if children and column.type.kind == "array" and children[0].type.kind == "any":
        children = ()
    kind = replace(column.type, items=None)
    return replace(column, type=kind, primary_key=False, children=tuple(map(shape, children)))


def assert_reads_back(workspace, to, adapter="duckdb"):
    text, listed = export(workspace, to, adapter=adapter)
    file = f"export.{SUFFIXES.get(to, 'json')}"
    workspace.write({file: text.encode()})
    original, back = (contract_in(workspace.root / name) for name in ("c.yml", file))
    assert list(map(shape, back.columns)) == list(map(shape, original.columns)), text
    assert replace(back, columns=(), rules=()) == replace(original, columns=(), rules=()), text
    before, after = promises(original), promises(back)
    sized = {("max_length", column.type.size) for column in original.columns}
    assert [new for new in after if new not in before and new[-2:] not in sized] == [], text
    lost = [clauses for promise, clauses in before.items() if promise not in after]
    assert [clauses for clauses in lost if not clauses & listed] == [], text
    assert export(workspace, to, adapter=adapter)[0] == text


@pytest.mark.parametrize("to", JUDGES)
@pytest.mark.parametrize("seed", SEEDS)
def test_an_export_reads_back_less_what_was_listed(workspace, seed, to):
    assert_reads_back(workspace.write({"c.yml": json.dumps(awkward_contract(seed))}), to)


@pytest.mark.parametrize("adapter", adapters())
def test_each_warehouses_table_reads_back(workspace, adapter):
    for seed in SEEDS:
        workspace.write({"c.yml": json.dumps(awkward_contract(seed))})
        assert_reads_back(workspace, "sql", adapter)


@settings(max_examples=25)
@given(contracts())
def test_any_contract_loads_in_each_tool_and_reads_back(tmp_path_factory, contract):
    workspace = Workspace(tmp_path_factory.mktemp("export"))
    workspace.write({"c.yml": yaml.safe_dump(contract).encode()})
    for to in JUDGES:
        assert_reads_back(workspace, to)
        if to != "great-expectations":
            JUDGES[to](
                export(workspace, to)[0], contract_in(workspace.root / "c.yml"), workspace.root
            )([])
