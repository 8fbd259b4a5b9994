name: daily_revenue
version: 1.0.0
description: Revenue per day, without returns.
owner: {team: analytics, email: analytics@example.com}
consumers: [finance]
schema:
  - {name: order_date, type: date, primary_key: true}
  - {name: revenue, type: "decimal(12,2)", unit: EUR, min: 0}
