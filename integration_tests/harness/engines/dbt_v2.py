"""dbt v2 on DuckDB. It is a program of its own, which loads DuckDB as a library."""

import functools
import subprocess

from harness.engines.base import installed
from harness.engines.duckdb import DuckDB

HOME = installed("v2")


class DbtV2(DuckDB):
    @classmethod
    def missing(cls):
        return None if (HOME / "duckdb").is_dir() else "dbt v2 and libduckdb"

    @classmethod
    @functools.cache
    def program(cls):
        """Where the system allows it, dbt gets no network at all."""
        offline = ["unshare", "--net"]
        allowed = subprocess.run(["env", *offline, "true"], capture_output=True).returncode == 0
        return [*(offline if allowed else []), str(HOME / "bin/dbt")]

    def environment(self):
        return {"LD_LIBRARY_PATH": str(HOME / "duckdb/lib")}


ENGINE = DbtV2
