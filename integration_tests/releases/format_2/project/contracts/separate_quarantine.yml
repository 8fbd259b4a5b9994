version: 1.0.0
owner: {team: sales}
schema:
  - {name: id, type: integer, nullable: false}
  - {name: amount, type: "decimal(8,2)", min: 0}
quality:
  - {check: row_count, min: 10}
enforcement: {scan: separate, on_breach: quarantine, max_rejected: 1}
