name: versioned
version: 1.0.0
status: deprecated
sunset: 2099-01-01
schema:
  - {name: id, type: integer}
  - {name: amount, type: "decimal(8,2)", min: 0}
