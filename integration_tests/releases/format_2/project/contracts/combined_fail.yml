version: 1.0.0
owner: {team: sales}
schema:
  - {name: id, type: integer, nullable: false, unique: true}
  - {name: amount, type: "decimal(8,2)", min: 0}
quality:
  - {check: row_count_delta, name: last_run, max_decrease: 10%}
  - {check: drift, name: total, of: sum, field: amount, baseline: accepted, max_change: 50%}
enforcement: {scan: combined, on_breach: fail, stamp: true}
