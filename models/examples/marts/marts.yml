version: 2

models:
  - name: customers
    # Lines without a mark, like these, are hand-written. Accord leaves them alone.
    description: One row per customer, whether or not they have ordered.
    config:  # by accord
      contract:
        enforced: true  # by accord
      meta:
        owner: analytics  # by accord
        accord:  # by accord
          contract: customers
          version: 1.0.0
          owner: {team: analytics, email: analytics@example.com}
          fingerprints: |-
            accord_customers__customer_id_not_null: f4a2f6a4b8
            accord_customers__customer_id_unique: ff9afcb343
            accord_customers__email_format: f41a0a041a
            accord_customers__country_enum: f4f0baee12
            accord_customers__order_count_range: f456cd3963
            build: f05b28d807
          own_tests: {unique customer_id: accord_customers__customer_id_unique}
    columns:
      - name: customer_id
        data_type: bigint  # by accord
        constraints:  # by accord
          - type: not_null  # by accord
          - type: primary_key  # by accord
        data_tests:
          - unique
          - not_null:  # by accord
              name: accord_customers__customer_id_not_null
              config: {severity: error, tags: [accord]}
      - name: email  # by accord
        data_type: text  # by accord
        config:
          meta:
            accord: {classification: pii}  # by accord
        data_tests:
          - accord.format:  # by accord
              name: accord_customers__email_format
              arguments: {format: email}
              config: {severity: error, tags: [accord]}
      - name: country  # by accord
        data_type: text  # by accord
        data_tests:
          - accord.enum:  # by accord
              name: accord_customers__country_enum
              arguments: {values: [DE, FR, 'NO']}
              config: {severity: error, tags: [accord]}
      - name: order_count  # by accord
        data_type: bigint  # by accord
        data_tests:
          - accord.range:  # by accord
              name: accord_customers__order_count_range
              arguments: {min: 0}
              config: {severity: error, tags: [accord]}

exposures:
  - name: revenue_dashboard
    type: dashboard
    owner: {name: finance, email: finance@example.com}
    depends_on:
      - ref('daily_revenue')
