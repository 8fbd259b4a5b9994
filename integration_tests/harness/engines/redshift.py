from typing import ClassVar

from harness.engines.stand_in import StandIn
from harness.translation import call


class Redshift(StandIn):
    adapter = "redshift"
    driver_tells_sizes = False
    login: ClassVar = {"host": "127.0.0.1", "port": 9, "user": "accord", "password": "none"}
    type_names: ClassVar = {
        r"^varchar.*": "character varying(65535)",
        r"^decimal\((\d+), ?": r"numeric(\1,",
        r"^timestamp$": "timestamp without time zone",
        r"^array.*": "super",
    }

    @classmethod
    def rewrite(cls, node):
        from sqlglot import exp

        if isinstance(node, exp.RegexpInstr):
            assert node.args["parameters"].name == "p"
            return exp.cast(call("perl_search", node.this, node.expression), "int")
        if isinstance(node, exp.Mul) and isinstance(node.expression, exp.Interval):
            assert node.expression.sql("redshift") == "INTERVAL '1 MILLISECOND'"
            return call("to_microseconds", node.this * 1000)
        return node

    @classmethod
    def patch(cls, adapter, database):
        super().patch(adapter, database)
        adapter._link_cached_relations = lambda *_: None
        adapter.get_columns_in_relation = lambda self, relation: [
            self.Column.from_description(*column)
            for column in database.types(f"select * from {relation}")
        ]


ENGINE = Redshift
