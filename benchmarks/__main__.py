from __future__ import annotations

import argparse
import importlib
import os
import tempfile
from pathlib import Path

_SUITES = """generate peer builds one_model idle postgres latency block written_rows new_rows v2
reconcile history catalog gate validate workbook records""".split()

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("suites", nargs="*", default=_SUITES, help=", ".join(_SUITES))
parser.add_argument("--rounds", type=int, default=3)
arguments = parser.parse_args()
os.environ["DO_NOT_TRACK"] = "1"
os.environ["DBT_DISABLE_VERSION_CHECK"] = "1"
os.environ["SODA_CORE_TELEMETRY_ENABLED"] = "false"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
with tempfile.TemporaryDirectory(prefix="accord-bench-") as folder:
    for suite in arguments.suites:
        importlib.import_module(f"benchmarks.{suite}").main(Path(folder), arguments.rounds)
