version: 2

models:
  - name: customers
    # Lines without a mark, like these, are hand-written. Accord leaves them alone.
    description: One row per customer, whether or not they have ordered.
    config:  # by accord
      contract:
        enforced: true  # by accord
      post_hook:
        - '{{ accord.share_pass() }}'  # by accord
      meta:
        owner: analytics  # by accord
        dagster: {owners: ['team:analytics', analytics@example.com]}  # by accord
        accord:  # by accord
          contract: customers
          version: 1.0.0
          owner: {team: analytics, email: analytics@example.com}
          yaml_format: 3
          build: f05b28d807
          tests: 5
          own_tests:
            unique customer_id:
              name: accord_customers__customer_id_unique
              demand: no repeated value
              fingerprint: ff9afcb343
    columns:
      - name: customer_id
        data_type: bigint  # by accord
        constraints:  # by accord
          - type: not_null  # by accord
          - type: primary_key  # by accord
        data_tests:
          - unique
          - accord.required:  # by accord
              name: accord_customers__customer_id_not_null
              description: Each value of customer_id must be given.
              config: {severity: error, tags: [accord], meta: {accord: {fingerprint: f4a2f6a4b8}}}
      - name: email  # by accord
        data_type: text  # by accord
        config:
          meta:
            accord: {classification: pii}  # by accord
        data_tests:
          - accord.format:  # by accord
              name: accord_customers__email_format
              description: Each value of email must have the format email.
              arguments: {format: email}
              config: {severity: error, tags: [accord], meta: {accord: {fingerprint: f41a0a041a}}}
      - name: country  # by accord
        data_type: text  # by accord
        data_tests:
          - accord.enum:  # by accord
              name: accord_customers__country_enum
              description: Each value of country must be one of DE, FR, NO.
              arguments: {values: [DE, FR, 'NO']}
              config: {severity: error, tags: [accord], meta: {accord: {fingerprint: f4f0baee12}}}
      - name: order_count  # by accord
        data_type: bigint  # by accord
        data_tests:
          - accord.range:  # by accord
              name: accord_customers__order_count_range
              description: Each value of order_count must be at least 0.
              arguments: {min: 0}
              config: {severity: error, tags: [accord], meta: {accord: {fingerprint: f456cd3963}}}

exposures:
  - name: revenue_dashboard
    type: dashboard
    owner: {name: finance, email: finance@example.com}
    depends_on:
      - ref('daily_revenue')
