"""Imports point one way, macros stay few and narrow, and they know a warehouse only by its facts."""

import re

import pytest

from accord.diagnostics import Report
from accord.formats.native.contract import read_contract
from accord.rules import rule_kinds
from accord.rules.base import kind_of
from accord.selfcheck.suite import cases
from accord.warehouses import adapters, warehouse
from accord.yamltree.parse import load_bytes
from workspace import REPOSITORY

SOURCE = REPOSITORY / "generator/accord"
LAYERS = {
    "accord": """diagnostics extras markup network waiting yamltree contract warehouses rules formats
    validation conformance registries dbt changes monitoring selfcheck cli __main__ __init__""".split(),
    "accord.dbt": "editing project known_tests dependents plan drafting offenders __init__".split(),
}
# Only the command line joins these pairs, although the order above would allow it.
APART = {"dbt": {"registries"}, "monitoring": {"changes"}}
MACRO_FILES = sorted(REPOSITORY.glob("macros/**/*.sql"))


def folder_of(package):
    return SOURCE.joinpath(*package.split(".")[1:])


def code_of(folder, layer):
    paths = [*folder.glob(f"{layer}.py"), *folder.glob(f"{layer}/**/*.py")]
    return "".join(path.read_text() for path in paths)


@pytest.mark.parametrize("package", LAYERS)
def test_a_layer_imports_only_those_below_it(package):
    layers, folder = LAYERS[package], folder_of(package)
    assert {path.stem for path in folder.iterdir()} - {"__pycache__", "py"} == set(layers)
    for height, layer in enumerate(layers):
        pattern = rf"^\s*(?:from|import) {package}(?:\.| import )(\w+)"
        imported = set(re.findall(pattern, code_of(folder, layer), re.MULTILINE))
        assert imported <= set(layers[: height + 1]) - APART.get(layer, set()), layer


def test_macros_are_few_and_their_lines_short():
    """dbt binds every macro of every package for each node, whether it has a contract or not."""
    text = "".join(path.read_text() for path in MACRO_FILES)
    assert len(re.findall(r"{%-? (?:macro|test) ", text)) < 300
    assert [line for line in text.splitlines() if len(line) > 120] == []


def switches_on_a_rule(code):
    """Comparisons with a rule's name, tables by name, and tests for a rule's class."""
    names = "|".join(rule_kinds())
    imported = re.findall(r"from accord\.rules\.\w+ import (\([^)]*\)|.*)", code)
    classes = {kind.__name__ for kind in rule_kinds().values()}
    classes &= set(re.findall(r"\w+", " ".join(imported)))
    patterns = [
        rf'\bcheck(?:"])? (?:==|!=|in|not in) [(\[{{]?\s*(?:"(?:{names})"|_?[A-Z])',
        r'}\.get\(\s*[\w.]+(?:\.check|\["check"])',
    ]
    if classes:
        patterns.append(rf"(?:isinstance\(.*?|case )\b(?:{'|'.join(classes)})\b")
    return re.findall("|".join(patterns), code)


def test_code_outside_rules_asks_a_rule_for_facts_and_not_for_its_name():
    """If this fails, add a fact to RuleKind. Lower the limit whenever a switch goes."""
    assert len(switches_on_a_rule('rule.check == "enum" or rule.check in ("range", "items")')) == 2
    found = [
        f"{path.relative_to(SOURCE)}: {switch}"
        for path in sorted(SOURCE.glob("**/*.py"))
        if path.parent != SOURCE / "rules"
        for switch in switches_on_a_rule(path.read_text())
    ]
    assert len(found) <= 14, "\n".join(found)


def test_only_adapter_macros_name_a_warehouse():
    others = [path for path in MACRO_FILES if path.parent.name != "adapters"]
    assert others
    names = "|".join([*adapters(), r"target\.type"])
    assert [path.name for path in others if re.search(names, path.read_text())] == []


def test_a_warehouse_is_one_macro_file_one_module_and_a_test_profile():
    macro_files = {path.stem for path in REPOSITORY.glob("macros/adapters/*.sql")}
    assert macro_files - {"default", "dialect"} == set(adapters())
    described, _, default = (REPOSITORY / "macros/adapters/default.sql").read_text().partition("#}")
    facts = set(re.findall(r"^    '(\w+)':", default, re.MULTILINE))
    assert facts - {"own_macros"} == set(re.findall(r"^    (\w+)  ", described, re.MULTILINE))
    for adapter in adapters():
        text = (REPOSITORY / f"macros/adapters/{adapter}.sql").read_text()
        assert re.findall(r"macro (\w+?__\w+)", text) == [f"{adapter}__dialect"]
        assert set(re.findall(r"^    '?(\w+)(?:':|=)", text, re.MULTILINE)) <= facts
        if stated := re.search(r"'hook_after_commit': (\w+)", text):
            assert stated[1] == str(warehouse(adapter).hook_after_commit).lower()
    profiles = {path.stem for path in REPOSITORY.glob("integration_tests/harness/engines/*.py")}
    assert set(adapters()) <= profiles


def test_a_tests_comment_describes_just_its_arguments():
    """The signature is the one list. An unknown argument's error is made from it too."""
    tests = [path.read_text() for path in REPOSITORY.glob("macros/tests/*.sql")]
    assert tests
    shared = {"column_name", "row_filter", "tolerance", "monitor"}  # rule.sql describes these.
    for text in tests:
        comment, name, listed = re.match(
            r"(.*?){% test (\w+)\((.*?)\) %}", text, re.DOTALL
        ).groups()
        arguments = set(re.findall(r"(\w+)=", listed)) - shared
        rows = re.findall(r"^  (\w+(?:, \w+)*)  ", comment, re.MULTILINE)
        assert {word for row in rows for word in row.split(", ")} == arguments, name


def test_each_rules_call_gives_only_arguments_that_its_test_takes():
    contracts = [case.contract for case in cases()]
    called = set()
    for text in contracts:
        contract = read_contract(load_bytes(text.encode(), "case")[0], "case", Report())
        for rule in (rule for rule in contract.rules if not kind_of(rule).checked_by):
            for call in kind_of(rule).calls(rule, contract):
                macro = (REPOSITORY / f"macros/tests/{call.name}.sql").read_text()
                listed = re.search(r"{% test \w+\((.*?)\) %}", macro, re.DOTALL)[1]
                assert set(call.arguments) <= set(re.findall(r"(\w+)=", listed)), call
                called.add(call.name)
    assert len(called) > 15
