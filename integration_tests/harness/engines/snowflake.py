import re
from typing import ClassVar

from harness.engines.stand_in import StandIn
from harness.translation import call


class Snowflake(StandIn):
    adapter = "snowflake"
    driver_tells_sizes = False
    login: ClassVar = {"account": "none", "user": "accord", "password": "none", "host": "127.0.0.1"}
    functions = (
        """variant_type(x) as case typeof(x) when 'TIMESTAMP' then 'TIMESTAMP_NTZ'
        when 'TIMESTAMP WITH TIME ZONE' then 'TIMESTAMP_TZ' else typeof(x) end""",
    )
    type_names: ClassVar = {
        r"^(tiny|small|big)?int$": "number(38,0)",
        r"^decimal\((\d+), ?": r"number(\1,",
        r"^double$": "float",
        r"^timestamp(ntz)?$": "timestamp_ntz(9)",
        r"^timestamptz$": "timestamp_tz(9)",
        r"^varchar$": "varchar(16777216)",
        r"^array.*": "array",
    }

    @classmethod
    def rewrite(cls, node):
        from sqlglot import exp

        if isinstance(node, exp.Identifier) and not node.quoted:
            node.set("this", node.name.upper())
        if isinstance(node, exp.Typeof):
            return call("variant_type", node.this.this)
        if isinstance(node, exp.Collate):
            assert node.expression.name == ""
            return node.this
        if isinstance(node, exp.Table) and node.db.upper() == "INFORMATION_SCHEMA":
            node.set("catalog", None)
        if isinstance(node, exp.RegexpLike | exp.RegexpFullMatch):
            flags = (node.args.get("flag") or node.args["options"]).name
            pattern = exp.Literal.string(f"(?{flags}){node.expression.name}")
            return call("regexp_full_match", node.this, pattern)
        return node

    @classmethod
    def answer(cls, database, sql):
        if table := re.fullmatch(r"describe table (\S+)", sql):
            return ["name", "type"], database.types(f"select * from {table[1]}")
        return None

    @classmethod
    def relation(cls, adapter, schema, name, kind):
        return adapter.Relation.create("WAREHOUSE", schema.schema.upper(), name.upper(), kind)


ENGINE = Snowflake
