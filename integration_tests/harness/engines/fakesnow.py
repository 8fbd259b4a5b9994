"""Snowflake's adapter and driver against the fakesnow emulator."""

import contextlib
import os
from pathlib import Path

from harness.engines.base import Engine, installed, server
from servers import free_port

# Otherwise the driver probes the addresses of cloud metadata services.
_ENVIRONMENT = {"SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true"}


class Fakesnow(Engine):
    adapter = "snowflake"
    backslash_escapes = True
    runs_whole_suite = False

    @classmethod
    def missing(cls):
        return None if installed("fakesnow").is_dir() else "fakesnow"

    @classmethod
    @contextlib.contextmanager
    def started(cls):
        port = free_port()
        os.environ.update(_ENVIRONMENT)
        script = Path(__file__).parents[1] / "fakesnow_server.py"
        with server([installed("fakesnow") / "bin/python", script, str(port)], port):
            yield cls(port)

    def environment(self):
        return _ENVIRONMENT

    @classmethod
    def unconnected_output(cls):
        return super().unconnected_output() | {"account": "none"}

    def new_output(self, folder):
        login = {"account": "none", "user": "accord", "password": "none"}
        place = {"host": "127.0.0.1", "port": self.port, "protocol": "http"}
        return {
            "type": "snowflake",
            **login,
            **place,
            "database": self.new_name(),
            "schema": "shop",
            "threads": 1,
        }

    def query(self, output, sql):
        import snowflake.connector

        login = {key: value for key, value in output.items() if key not in ("type", "threads")}
        with snowflake.connector.connect(
            **login, session_parameters={"CLIENT_TELEMETRY_ENABLED": False}
        ) as link:
            return link.cursor().execute(sql).fetchall()


ENGINE = Fakesnow
