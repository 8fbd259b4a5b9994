import os

import pytest

from harness.dbt_process import stream_from_fork
from harness.engines import DuckDB, Postgres, postgres_binaries
from harness.project import Project

os.environ["DO_NOT_TRACK"] = "1"
os.environ["DBT_SEND_ANONYMOUS_USAGE_STATS"] = "false"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(scope="session")
def duckdb():
    return DuckDB()


@pytest.fixture(scope="session")
def postgres():
    if postgres_binaries() is None:
        stop = pytest.fail if os.environ.get("ACCORD_REQUIRE_ENGINES") else pytest.skip
        stop("PostgreSQL's initdb and pg_ctl are not installed, so it is not tested.")
    with Postgres.throwaway() as server:
        yield server


@pytest.fixture(scope="session", params=["duckdb", "postgres"])
def engine(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def project(tmp_path, engine, request, monkeypatch):
    if not request.node.get_closest_marker("dbt_executable"):
        monkeypatch.setattr("accord.project.dbt.stream", stream_from_fork)
    return Project(tmp_path, engine)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a module's build go to one worker, so that it is built once."""
    for item in items:
        if "built" in getattr(item, "fixturenames", ()):
            shared = getattr(item, "callspec", None)
            parts = [shared.params.get(name, "") for name in ("engine", "built")] if shared else []
            item.add_marker(pytest.mark.xdist_group("-".join([item.path.stem, *parts])))
