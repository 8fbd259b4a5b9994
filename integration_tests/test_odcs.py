"""One ODCS contract with every enforceable feature, and a planted breach of each."""

import re

import pytest

from accord.selfcheck.suite import NOW

CONTRACT = """
apiVersion: v3.2.0
kind: DataContract
id: shop
version: 1.0.0
status: active
customProperties: [{property: accord.constraints, value: false}]
slaProperties:
  - {property: latency, value: 1, unit: d, element: Orders.at}  # breached
schema:
  - name: Customers
    physicalName: dim_customers
    properties:
      - {id: key, name: Customer, physicalName: id, logicalType: integer}
      - {name: region, logicalType: string}
  - name: Orders
    physicalName: fct_orders
    relationships:
      - {from: [Orders.customer, Orders.region], to: [Customers.Customer, Customers.region]}  # breached
    quality:
      - {metric: rowCount, mustBeBetween: [0, 3]}  # breached
      - {metric: rowCount, mustNotBe: 3}  # breached
      - {metric: duplicateValues, arguments: {properties: [id, region]}, mustBe: 0}  # breached
      - {type: sql, query: 'select count(*) from Orders where Orders.id = 2', mustBe: 0}  # breached
      - {type: sql, query: 'select max(id) = 1 from {object}', mustBe: true}  # breached
      - {type: custom, engine: accord, implementation: {check: expression, sql: id = 1}}  # breached
    properties:
      - name: id
        physicalType: int
        primaryKey: true  # breached
      - name: customer
        logicalType: integer
        relationships:
          - to: Customers.Customer  # breached
          - to: schema/Customers/properties/key  # breached
      - name: region
        logicalType: string
        unique: true  # breached
        enum: [{value: eu}]  # breached
        logicalTypeOptions:
          maxLength: 2  # breached
          pattern: ^e  # breached
        quality:
          - {metric: invalidValues, arguments: {validValues: [eu], pattern: u$}, mustBe: 0}  # breached
          - {metric: missingValues, arguments: {missingValues: [n/a]}, mustBeLessThan: 50, unit: percent}  # breached
          - {metric: duplicateValues, mustNotBeBetween: [0, 2]}  # breached
      - name: email
        logicalType: string
        required: true  # breached
        logicalTypeOptions: {format: email}  # breached
        quality:
          - {metric: nullValues, mustBeLessThan: 10, unit: percent}  # breached
      - name: amount
        physicalType: decimal(8,2)
        logicalTypeOptions: {exclusiveMinimum: 0, multipleOf: 0.5}  # breached
        quality:
          - {type: sql, query: 'select min({property}) from {object}', mustBeGreaterThan: 0}  # breached
      - name: at
        logicalType: timestamp
      - name: tags
        logicalType: array
        logicalTypeOptions: {uniqueItems: true, maxItems: 5}  # breached
        items:
          logicalType: string
          logicalTypeOptions: {minLength: 2}  # breached
"""
STRUCTS = """
      - name: ship_to
        logicalType: object
        properties:
          - {name: zip, logicalType: string, required: true}  # breached
      - name: lines
        logicalType: array
        items:
          logicalType: object
          properties:
            - {name: qty, physicalType: int, logicalTypeOptions: {minimum: 1}}  # breached
"""
ORDERS = """
    {{ config(materialized='table') }}
    {% set sql = {
      'duckdb': ("[A, B]", "{'zip': email}", "[{'qty': 1}, {'qty': 2 - id}]"),
      'postgres': ("array[A, B]",),
      'trino': ("array[A, B]", "cast(row(email) as row(zip varchar))", "cast(array[row(1), row(2 - id)] as array(row(qty int)))"),
      'bigquery': ("[A, B]", "struct(email as zip)", "[struct(1 as qty), struct(2 - id as qty)]"),
    }.get(target.type, ("array(A, B)", "named_struct('zip', email)", "array(named_struct('qty', 1), named_struct('qty', 2 - id))")) %}
    select id, customer, region, email, cast(amount as {{ api.Column.numeric_type('decimal', 8, 2) }}) as amount,
      cast('{{ var("at") }}' as timestamp) as {{ adapter.quote('at') }},
      case when first_tag is not null then {{ sql[0].replace('A', text('first_tag')).replace('B', 'last_tag') }} end as tags
      {% if sql[1:] %}, {{ sql[1] }} as ship_to, {{ sql[2] }} as lines{% endif %}
    from (
      select 1 as id, 1 as customer, {{ text("'eu'") }} as region, {{ text("'a@example.com'") }} as email,
        1.5 as amount, 'ab' as first_tag, 'cd' as last_tag
      {% if var('bad') %}
      union all select 2, 9, 'n/a', 'nope', 0, 'x', 'x' union all select 2, 9, 'n/a', null, 0.3, null, null
      {% endif %}
    ) t
"""


@pytest.mark.engines(but=("snowflake", "redshift"))
def test_each_feature_catches_its_breach(project):
    contract = CONTRACT.strip() + STRUCTS * (project.engine.name != "postgres")
    if project.engine.adapter == "bigquery":
        contract = contract.replace("decimal(8,2)", "numeric")
    project.write(
        {
            "contracts/shop.odcs.yaml": contract,
            "models/dim_customers.sql": "select 1 as id, {{ text(\"'eu'\") }} as region",
            "models/fct_orders.sql": ORDERS,
        }
    ).accord("generate", "--strict")
    assert project.dbt("build", bad=False, at=NOW, accord_now=NOW).problems == {}
    broken = project.dbt("build", code=1, bad=True, at="2020-01-01", accord_now=NOW).problems
    assert all(outcome.startswith(("fail", "warn")) for outcome in broken.values()), broken
    (orders,) = project.json("explain", "Orders")["contracts"]
    caught = {
        clause["line"]
        for clause in orders["clauses"]
        if broken.keys() & set(re.findall(r"accord_\w+", str(clause["enforced_by"])))
    }
    assert caught == {
        n for n, line in enumerate(contract.split("\n"), 1) if line.endswith("# breached")
    }
