"""Imported by the process that dbt runs are forked from. It parses and compiles the macros once."""

import importlib
import tempfile
from pathlib import Path

from dbt.cli.main import dbtRunner
from dbt_common.clients.jinja import template_cache
from dbt_common.tests import enable_test_caching

from harness.engines import CHOSEN, NAMES, engine_class

_REPOSITORY = str(Path(__file__).parents[2])

for name in set(CHOSEN) & set(NAMES):
    importlib.import_module(f"dbt.adapters.{engine_class(name).adapter}")
enable_test_caching()
with tempfile.TemporaryDirectory() as folder:
    places = ["--project-dir", _REPOSITORY, "--profiles-dir", _REPOSITORY, "--target-path", folder]
    # The static parser starts threads, and a fork would wait for them forever.
    flags = ["--quiet", "--no-static-parser", "--log-path", folder]
    manifest = dbtRunner().invoke([*flags, "parse", *places]).result
for macro in manifest.macros.values():
    template_cache.get_node_template(macro)
