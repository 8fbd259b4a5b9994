"""Imports point one way, and a macro knows a warehouse only through dispatch."""

import re

import pytest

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
    assert [
        path.name for path in others if re.search(r"postgres|duckdb|target\.type", path.read_text())
    ] == []
