"""Imports point one way, macros stay few and narrow, and they know a warehouse only by dispatch."""

import re

import pytest

from accord.rules import rule_kinds
from accord.warehouses import adapters
from workspace import REPOSITORY

SOURCE = REPOSITORY / "generator/accord"
LAYERS = {
    "accord": """diagnostics extras markup network yamltree contract warehouses rules formats validation
    registries dbt changes monitoring selfcheck cli __main__ __init__""".split(),
    "accord.dbt": "editing known_tests project dependents plan drafting offenders __init__".split(),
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
    assert 200 < len(re.findall(r"{%-? (?:macro|test) ", text)) < 340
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
    assert len(found) <= 18, "\n".join(found)


def test_only_adapter_macros_name_a_warehouse():
    others = [path for path in MACRO_FILES if path.parent.name != "adapters"]
    assert others
    names = "|".join([*adapters(), r"target\.type"])
    assert [path.name for path in others if re.search(names, path.read_text())] == []


def test_a_warehouse_is_one_macro_file_one_module_and_a_test_profile():
    macro_files = {path.stem for path in REPOSITORY.glob("macros/adapters/*.sql")}
    assert macro_files - {"default", "dispatch"} == set(adapters())
    dispatched = re.findall(
        r"dispatch\('(\w+)'", (REPOSITORY / "macros/adapters/dispatch.sql").read_text()
    )
    for adapter in ("default", *adapters()):
        text = (REPOSITORY / f"macros/adapters/{adapter}.sql").read_text()
        defined = re.findall(r"macro (\w+?__\w+)", text)
        expected = {f"{adapter}__{name}" for name in dispatched}
        assert set(defined) == expected if adapter == "default" else set(defined) <= expected
    profiles = {path.stem for path in REPOSITORY.glob("integration_tests/harness/engines/*.py")}
    assert set(adapters()) <= profiles
