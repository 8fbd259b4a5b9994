name: customers
version: 1.0.0
model: customers
owner: {team: analytics, email: analytics@example.com}
schema:
  - {name: customer_id, type: bigint, primary_key: true}
  - {name: email, type: string, format: email, classification: pii}
  - {name: country, type: string, enum: [DE, FR, NO]}
  - {name: order_count, type: bigint, min: 0}
