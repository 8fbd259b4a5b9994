import json

import pytest

from histories import Warehouse

CONTRACT = """
    owner: {team: Sales Ops, slack_channel: "#sales"}
    consumers: [{team: bi, columns: [at]}]
    schema: [{name: at, type: timestamp, nullable: false}, {name: n, type: integer, min: 0}]
    quality: [{check: range, name: small, field: n, max: 9, severity: warn}]
    sla: {volume: {min: 5}}
"""
REVENUE = "owner: finance\nschema: [{name: total, type: int, min: 0}]"
GOOD = dict.fromkeys(("at_not_null", "n_range", "small", "sla_volume"), "pass")


def node(kind, name, *parents, **more):
    unique_id = f"{kind}.shop.{name}"
    about = {"unique_id": unique_id, "name": name, "resource_type": kind}
    waits_for = {"nodes": [f"model.shop.{parent}" for parent in parents]}
    return {
        unique_id: about | {"depends_on": waits_for, "config": {"materialized": "table"}} | more
    }


class Shop:
    """`orders` rests on a model without a contract. `revenue` and a dashboard rest on it."""

    def __init__(self, workspace, warehouse):
        self.workspace, self.warehouse = workspace, warehouse
        models = node("model", "staged") | node("model", "orders", "staged")
        models |= node("model", "between", "orders") | node("model", "revenue", "between")
        board = node("exposure", "board", "revenue", label="Board pack", owner={"name": "cfo"})
        workspace.write(
            {
                **{f"models/{name}.sql": "" for name in ("orders", "revenue")},
                "contracts/orders.yml": CONTRACT,
                "contracts/revenue.yml": REVENUE,
                "target/manifest.json": json.dumps(
                    {"nodes": models, "sources": {}, "exposures": board}
                ),
            }
        )

    def build(self, day, **statuses):
        self.warehouse.run(day, "orders", **GOOD | statuses)
        self.warehouse.run(day, "revenue", total_range="pass")

    def edit(self, old, new):
        text = self.workspace.text("contracts/orders.yml")
        assert old in text
        self.workspace.write({"contracts/orders.yml": text.replace(old, new)})

    def status(self, name="orders"):
        return self.workspace.json("status", name, code=None)["contracts"][0]


@pytest.fixture
def shop(workspace, monkeypatch):
    return Shop(workspace, Warehouse(monkeypatch))
