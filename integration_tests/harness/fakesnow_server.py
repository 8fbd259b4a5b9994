"""Starts fakesnow, in its own environment, with the features that Accord uses and it lacks."""

import sys

from fakesnow.cli import main
from fakesnow.cursor import FakeSnowflakeCursor
from sqlglot import exp, parse_one

_VARIANT_TYPE = """case typeof(:value) when 'TIMESTAMP' then 'TIMESTAMP_NTZ'
when 'TIMESTAMP WITH TIME ZONE' then 'TIMESTAMP_TZ' else typeof(:value) end"""
_transform = FakeSnowflakeCursor._transform


def _mend(node):
    if isinstance(node, exp.TemporaryProperty):
        return None
    # It would take this for a 64-bit integer.
    if isinstance(node, exp.TryCast) and node.to.sql() == "DECIMAL(38, 0)":
        node.set("to", exp.DataType.build("decimal(37, 0)"))
    if isinstance(node, exp.Collate):
        return node.this
    if isinstance(node, exp.Typeof) and isinstance(node.this, exp.Cast):
        return exp.replace_placeholders(parse_one(_VARIANT_TYPE), value=node.this.this)
    return node


FakeSnowflakeCursor._transform = lambda self, expression, *rest: _transform(
    self, expression.transform(_mend), *rest
)
sys.exit(main(["--server", "--host", "127.0.0.1", "--port", sys.argv[1]]))
