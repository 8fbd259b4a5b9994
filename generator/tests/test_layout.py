"""Imports point one way, and a macro knows a warehouse only through dispatch."""

import re

import pytest

from accord.warehouses import adapters
from workspace import REPOSITORY

SOURCE = REPOSITORY / "generator/accord"
LAYERS = """diagnostics contract yamltree values warehouses rules formats editing project plan changes
drafting monitoring reports cli __main__ __init__""".split()


@pytest.mark.parametrize(
    "layer",
    sorted(path.stem for path in SOURCE.iterdir() if path.name not in ("__pycache__", "py.typed")),
)
def test_a_layer_imports_only_those_below_it(layer):
    code = "".join(
        path.read_text() for path in [*SOURCE.glob(f"{layer}.py"), *SOURCE.glob(f"{layer}/**/*.py")]
    )
    assert set(re.findall(r"^\s*(?:from|import) accord\.(\w+)", code, re.MULTILINE)) <= set(
        LAYERS[: LAYERS.index(layer) + 1]
    )


def test_only_adapter_macros_name_a_warehouse():
    others = [path for path in REPOSITORY.glob("macros/*/*.sql") if path.parent.name != "adapters"]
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
