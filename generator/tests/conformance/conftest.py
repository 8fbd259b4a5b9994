import sys
import textwrap

import pytest

PRELUDE = """\
import datetime as dt
import enum
from dataclasses import dataclass, field
from decimal import Decimal
from typing import *
from uuid import UUID, uuid4

from pydantic import *
from typing_extensions import NotRequired, TypedDict
"""


@pytest.fixture(autouse=True)
def forget_the_producers_modules(tmp_path):
    yield
    for name, module in list(sys.modules.items()):
        places = [vars(module).get("__file__") or "", *vars(module).get("__path__", ())]
        if any(str(place).startswith(str(tmp_path)) for place in places):
            del sys.modules[name]


@pytest.fixture
def check(workspace):
    """The messages of the findings, and those of what is unproven."""

    def check(contract, source, schema="service.py:Order"):
        file = schema.partition(":")[0].partition("#")[0]
        prelude = PRELUDE if file.endswith(".py") else ""
        workspace.write({"c.yml": contract, file: prelude + textwrap.dedent(source)})
        result = workspace.json("check", "c.yml", schema, code=None)
        assert "errors" not in result, result
        assert result["passed"] == (not result["findings"])
        return tuple([f["message"] for f in result[key]] for key in ("findings", "unproven"))

    return check
