"""A project with each kind of rule that an orchestrator could get wrong, and three days' loads."""

import re

from workspace import REPOSITORY

LONG = "amount_in_the_currency_of_the_shop_before_any_discounts"
TABLE = "{{ config(materialized='table') }} "
FILES = {
    "models/sources.yml": """
        sources:
          - {name: raw, schema: raw, tables: [{name: orders}, {name: customers}]}
    """,
    "models/customers.sql": TABLE + "select id from {{ source('raw', 'customers') }}",
    "models/orders.sql": TABLE
    + f"select id, customer_id, amount as {LONG} from {{{{ source('raw', 'orders') }}}}",
    "models/revenue.sql": TABLE + f"select id, {LONG} as amount from {{{{ ref('orders') }}}}",
    "contracts/raw_orders.yml": """
        source: raw.orders
        enforcement: {columns: open}
        schema: [{name: id, type: integer, nullable: false}]
    """,
    "contracts/customers.yml": """
        model: customers
        owner: {team: growth}
        enforcement: {on_breach: block}
        schema: [{name: id, type: integer, unique: true}]
        quality: [{check: row_count_delta, max_decrease: 50%}]
    """,
    "contracts/orders.yml": f"""
        model: orders
        owner: {{team: sales, email: sales@example.com}}
        schema:
          - {{name: id, type: integer, unique: true}}
          - {{name: customer_id, type: integer, references: customers.id}}
          - {{name: {LONG}, type: integer, min: 0}}
        quality:
          - {{check: row_count_delta, max_decrease: 50%}}
          - name: reaches_revenue
            description: Each order reaches revenue.
            check: reconcile
            with: revenue
            of: rows
    """,
    "contracts/revenue.yml": """
        owner: {team: finance}
        enforcement: {on_breach: quarantine}
        schema: [{name: id, type: integer}, {name: amount, type: integer, max: 100}]
        quality: [{check: row_count, min: 4}]
    """,
    "accord.yml": "notify: {routes: [{team: sales, webhook_env: HOOK}]}",
}
# Customers come and go, so yesterday's orders do not fit today's customers.
_LOADS = {
    "good": ([1, 2], [(1, 5), (1, 5), (2, 5), (2, 5)]),
    "bad": ([2, 3, 4], [(2, -5), (3, -5), (9, 5), (3, 5), (4, 5)]),
    "mended": ([3, 4, 5, 6], [(3, 5), (3, 5), (4, 5), (5, 5), (6, 5), (6, 5)]),
}
DAYS = list(_LOADS)


def load(project, day):
    customers, orders = _LOADS[day]
    rows = ", ".join(str((n, *order)) for n, order in enumerate(orders))
    project.query(
        f"""create schema if not exists raw;
        create table if not exists raw.customers (id integer);
        create table if not exists raw.orders (id integer, customer_id integer, amount integer);
        delete from raw.customers; delete from raw.orders;
        insert into raw.customers values ({"), (".join(map(str, customers))});
        insert into raw.orders values {rows}"""
    )


def seen(project, web):
    """What a team sees after a day: each contract's state, and the alerts since the day before."""
    contracts = project.json("status", code=None)["contracts"]
    states = {
        c["name"]: (
            c["status"],
            c["reason"],
            c["uptime"],
            {r["id"]: (r["status"], r["failures"], r["measured"]) for r in c["rules"]},
        )
        for c in contracts
    }
    alerts = sorted(re.sub(r"\d{4}-[\d: -]+UTC|\d+ (s|min)\b", "", a["text"]) for a in web.accepted)
    web.accepted.clear()
    return states, alerts


def assert_same(days, day, found):
    """Keeps what was first seen on a day, and compares the next with it."""
    states, alerts = days.setdefault(day, found)
    for name, state in states.items():
        assert found[0][name] == state, f"{name} on the {day} day: {found[0][name]}, not {state}"
    assert found[1] == alerts, f"{found[1]}, not {alerts}"


def baselines(project):
    """Each count that a rule was compared with, beside the count that it found."""
    return project.query(
        """select distinct contract, measured, baseline from accord_history
        where check_name = 'row_count_delta' and measured is not null order by 1, 2, 3"""
    )


def recipe(name):
    manual = (REPOSITORY / "docs/guides/orchestrators.md").read_text()
    return re.search(rf"```python\n(# {re.escape(name)}\n.*?)```", manual, re.DOTALL)[1]
