import contextlib
import functools
import os

import pytest

from harness.dbt_process import stream_from_fork
from harness.engines import CHOSEN, EVERY, EXHAUSTIVE, IS_EXHAUSTIVE, NAMES, USUAL, engine_class
from harness.project import Project

os.environ["DO_NOT_TRACK"] = "1"
os.environ["DBT_SEND_ANONYMOUS_USAGE_STATS"] = "false"
os.environ["DBT_DISABLE_VERSION_CHECK"] = "1"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# What CI runs on Spark and Trino, where a test takes several times as long.
_ON_HEAVY_ENGINES = "adapters block block_strategies dialects exported_tables rules".split()


def pytest_generate_tests(metafunc):
    stated = (mark.args[0] for mark in metafunc.definition.iter_markers("parametrize"))
    if "engine" in metafunc.fixturenames and not any("engine" in names for names in stated):
        mark = metafunc.definition.get_closest_marker("engines")
        names = (mark.args or EVERY) if mark else USUAL
        excepted = mark.kwargs.get("but", ()) if mark else ()
        metafunc.parametrize(
            "engine", [n for n in names if n not in excepted], indirect=True, scope="session"
        )


@pytest.fixture(scope="session")
def start_engine():
    """Each engine starts when a test first needs it, and stops when the tests end."""
    with contextlib.ExitStack() as running:
        yield functools.cache(lambda name: running.enter_context(engine_class(name).started()))


@pytest.fixture(scope="session")
def engine(request, start_engine):
    if missing := engine_class(request.param).missing():
        stop = pytest.fail if os.environ.get("ACCORD_REQUIRE_ENGINES") else pytest.skip
        stop(f"{request.param} is not tested. It needs {missing}.")
    if engine_class(request.param).is_heavy:
        with engine_class(request.param).started() as running:
            yield running
    else:
        yield start_engine(request.param)


@pytest.fixture
def project(tmp_path, engine, request, monkeypatch):
    if not request.node.get_closest_marker("dbt_executable"):
        monkeypatch.setattr(
            "accord.dbt.project.process.stream", functools.partial(stream_from_fork, engine)
        )
    return Project(tmp_path, engine)


def _belongs_in_this_run(item, variant, is_heavy):
    if variant in EXHAUSTIVE:
        return IS_EXHAUSTIVE
    if any(variant in mark.args for mark in item.iter_markers("shortened")):
        return True
    mark = item.get_closest_marker("exhaustive")
    is_marked = bool(mark and (not mark.args or variant in mark.args))
    is_slow = is_heavy and item.path.stem.removeprefix("test_") not in _ON_HEAVY_ENGINES
    return (is_marked or is_slow) == IS_EXHAUSTIVE


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keeps the chosen engines' tests. Those that share a build or a JVM go to one worker."""
    kept = []
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        engine = parameters.get(
            "engine", "dbt_versions" if "dbt_version" in parameters else "duckdb"
        )
        is_heavy = engine in NAMES and engine_class(engine).is_heavy
        if is_heavy:
            item.add_marker(pytest.mark.xdist_group(engine))
        elif "built" in getattr(item, "fixturenames", ()):
            group = [item.path.stem, engine, parameters.get("built", "")]
            item.add_marker(pytest.mark.xdist_group("-".join(group)))
        if engine == "postgres" and item.path.stem != "test_rules":
            item.add_marker(pytest.mark.long)
        variant = parameters.get("dbt_version", engine)
        if engine in CHOSEN and _belongs_in_this_run(item, variant, is_heavy):
            kept.append(item)
    items[:] = kept
