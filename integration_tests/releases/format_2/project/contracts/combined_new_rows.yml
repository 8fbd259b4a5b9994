version: 1.0.0
schema:
  - {name: id, type: integer, unique: true}
  - {name: amount, type: integer, min: 0}
  - {name: loaded_at, type: timestamp}
enforcement: {scan: combined, new_rows: {field: loaded_at, lookback: 1 hour}}
