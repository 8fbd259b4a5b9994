version: 1.0.0
owner: {team: sales}
schema:
  - {name: id, type: integer, unique: true}
  - {name: amount, type: "decimal(8,2)", min: 0}
quality:
  - {check: row_count_delta, name: last_run, max_decrease: 10%}
enforcement: {scan: separate, on_breach: block}
