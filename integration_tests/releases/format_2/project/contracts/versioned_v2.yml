name: versioned
version: 2.0.0
schema:
  - {name: id, type: integer}
  - {name: total, type: "decimal(8,2)", min: 0}
quality:
  - {check: row_count_delta, name: last_run, max_decrease: 10%}
