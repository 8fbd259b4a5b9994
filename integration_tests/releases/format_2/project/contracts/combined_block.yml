version: 1.0.0
owner: {team: sales, email: sales@example.com}
consumers: [{team: finance, columns: [amount]}]
schema:
  - {name: id, type: integer, unique: true}
  - {name: customer_id, type: integer, references: customers.id}
  - {name: amount, type: "decimal(8,2)", min: 0, multiple_of: 0.5}
  - {name: status, type: string, enum: [paid, "{{ open }}"], pattern: '^[a-z]+$', max_length: 4}
  - {name: email, type: string, format: email, classification: pii}
  - {name: region, type: string, nullable: false}
  - {name: sizes, type: array, items: {type: integer, max: 5}, max_items: 2, unique_items: true}
  - {name: ordered_at, type: timestamp, timezone: Europe/Berlin, max: now}
  - {name: loaded_at, type: timestamp}
quality:
  - {check: range, name: few_large, field: amount, max: 10, tolerance: 60%, severity: warn}
  - {check: expression, name: paid_for, sql: "amount > 0;", where: id < 5}
  - {check: metric, name: lowest, field: amount, sql: "select min({field}) from {model}", min: 0}
  - {check: null_ratio, field: region, max: 1%, severity: monitor}
  - {check: count, of: duplicates, field: id, max: 0}
  - {check: row_count, min: 15}
  - {check: row_count_delta, name: last_run, max_decrease: 10%}
  - {check: row_count_delta, name: median, max_decrease: 3, baseline: {median_of: 3}, where: id > 1}
  - {check: row_count_delta, name: by_region, max_decrease: 20%, baseline: previous_day, group_by: region}
  - {check: drift, name: mean_amount, of: mean, field: amount, max_change: 30%}
sla:
  field: ordered_at
  freshness: 6 hours
  available_by: 07:00 Europe/Berlin
  volume: {min: 6, per: day}
  completeness: 90%
  retention: 1 year
  latency: {from: ordered_at, to: loaded_at, percentile: 95, max: 2 hours}
  uptime: 90%
enforcement: {scan: combined, on_breach: block, constraints: false}
