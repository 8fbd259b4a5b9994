name: raw_orders
version: 1.0.0
description: Every order, as the shop's application exports it.
source: shop.orders
owner: {team: checkout, email: checkout@example.com}
consumers: [analytics]
schema:
  - {name: id, type: bigint, primary_key: true}
  - {name: customer_id, type: bigint, references: shop.customers.id}
  - {name: status, type: string, enum: [placed, shipped, delivered, returned]}
  - {name: amount_cents, type: bigint, min: 0}
  - {name: ordered_at, type: timestamp}
quality:
  - {check: row_count_delta, max_decrease: 10%}
