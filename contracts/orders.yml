name: orders
version: 1.2.0
description: One row per order.
model: orders
owner: {team: analytics, email: analytics@example.com}
consumers:
  - {team: finance, columns: [amount, ordered_at]}
schema:
  - {name: order_id, type: bigint, primary_key: true}
  - {name: customer_id, type: bigint, nullable: false, references: customers.customer_id}
  - {name: status, type: string, enum: [placed, shipped, delivered, returned]}
  - {name: amount, type: "decimal(10,2)", unit: EUR, min: 0, max: 10000}
  - {name: ordered_at, type: timestamp, timezone: UTC}
quality:
  - {check: row_count_delta, max_decrease: 0, max_increase: 100%}
