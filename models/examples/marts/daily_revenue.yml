# Lines marked "by accord" come from a contract. Edit that, then run `accord generate`.
models:  # by accord
  - name: daily_revenue
    description: Revenue per day, without returns.  # by accord
    config:
      contract:
        enforced: true  # by accord
      meta:
        owner: analytics  # by accord
        accord:  # by accord
          contract: daily_revenue
          version: 1.0.0
          owner: {team: analytics, email: analytics@example.com}
          consumers: [finance]
          fingerprints: |-
            accord_daily_revenue__order_date_not_null: f995b9fb63
            accord_daily_revenue__order_date_unique: ffee9d89f5
            accord_daily_revenue__revenue_range: f8074320dc
            build: fec10a192a
    columns:
      - name: order_date
        data_type: date  # by accord
        data_tests:
          - not_null:  # by accord
              name: accord_daily_revenue__order_date_not_null
              config: {severity: error, tags: [accord]}
          - unique:  # by accord
              name: accord_daily_revenue__order_date_unique
              config: {severity: error, tags: [accord]}
      - name: revenue
        data_type: numeric(12,2)  # by accord
        config:
          meta:
            accord: {unit: EUR}  # by accord
        data_tests:
          - accord.range:  # by accord
              name: accord_daily_revenue__revenue_range
              arguments: {min: 0}
              config: {severity: error, tags: [accord]}
