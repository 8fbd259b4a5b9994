"""Imported by the process that dbt runs are forked from. It parses and compiles the macros once."""

import gc
import json
import tempfile
from pathlib import Path

from dbt.cli.main import dbtRunner
from dbt.deprecations import reset_deprecations
from dbt_common.clients.jinja import template_cache
from dbt_common.tests import enable_test_caching

from harness.engines import CHOSEN, NAMES, engine_class

_REPOSITORY = str(Path(__file__).parents[2])


def _warm(engine, folder):
    """Parsing opens no connection."""
    profile = {"target": "dev", "outputs": {"dev": engine.unconnected_output()}}
    Path(folder, "profiles.yml").write_text(json.dumps({"accord_example_shop": profile}))
    places = ["--project-dir", _REPOSITORY, "--profiles-dir", folder, "--target-path", folder]
    # The static parser starts threads, and a fork would wait for them forever.
    flags = ["--quiet", "--no-static-parser", "--log-path", folder]
    parsed = dbtRunner().invoke([*flags, "parse", *places])
    assert parsed.success, parsed.exception
    for macro in parsed.result.macros.values():
        template_cache.get_node_template(macro)


enable_test_caching()
_ENGINES = [engine_class(name) for name in CHOSEN if name in NAMES]
for _engine in {engine.adapter: engine for engine in _ENGINES}.values():
    with tempfile.TemporaryDirectory() as _folder:
        _warm(_engine, _folder)
reset_deprecations()
# Each fork ends within seconds, so collecting its garbage only costs time.
gc.freeze()
gc.set_threshold(200_000)
