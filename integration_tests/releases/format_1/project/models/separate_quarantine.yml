# Lines marked "by accord" come from a contract. Edit that, then run `accord generate`.
models:  # by accord
  - name: separate_quarantine
    config:
      contract:
        enforced: true  # by accord
      meta:
        owner: sales  # by accord
        accord:  # by accord
          contract: separate_quarantine
          version: 1.0.0
          owner: {team: sales, email: sales@example.com}
          consumers:
            - team: finance
              columns: [amount]
    data_tests:
      - accord.range:  # by accord
          name: accord_separate_quarantine__sizes_range_943e0014
          arguments: {column_name: 'sizes[]', max: 5}
          config: {severity: warn, tags: [accord]}
      - accord.expression:  # by accord
          name: accord_separate_quarantine__paid_for
          arguments: {sql: amount > 0;, row_filter: id < 5}
          config: {severity: warn, tags: [accord]}
      - accord.row_count:  # by accord
          name: accord_separate_quarantine__row_count
          arguments: {min: 15}
          config: {tags: [accord, accord_volume]}
      - accord.row_count_delta:  # by accord
          name: accord_separate_quarantine__last_run
          arguments: {max_decrease: 10%}
          config: {tags: [accord, accord_volume]}
      - accord.row_count_delta:  # by accord
          name: accord_separate_quarantine__median
          arguments:
            max_decrease: 3
            baseline: {median_of: 3}
            row_filter: id > 1
          config: {tags: [accord, accord_volume]}
      - accord.row_count_delta:  # by accord
          name: accord_separate_quarantine__by_region
          arguments:
            max_decrease: 20%
            group_by: [region]
            baseline: previous_day
          config: {tags: [accord, accord_volume]}
      - accord.latency:  # by accord
          name: accord_separate_quarantine__sla_latency
          arguments:
            start: {field: ordered_at, timezone: Europe/Berlin}
            end: loaded_at
            percentile: 95
            max: 2 hours
          config: {severity: warn, tags: [accord, accord_sla]}
      - accord.rejected_share:  # by accord
          name: accord_separate_quarantine__max_rejected
          arguments: {valid: ref('separate_quarantine_valid'), max: 0}
          config: {tags: [accord]}
    columns:
      - name: id
        data_type: integer  # by accord
        data_tests:
          - unique:  # by accord
              name: accord_separate_quarantine__id_unique
              config: {tags: [accord]}
          - accord.count:  # by accord
              name: accord_separate_quarantine__id_count
              arguments: {of: duplicates, max: 0}
              config: {tags: [accord]}
      - name: customer_id
        data_type: integer  # by accord
        data_tests:
          - accord.references:  # by accord
              name: accord_separate_quarantine__customer_id_references
              arguments: {to: ref('customers'), to_field: id}
              config: {severity: warn, tags: [accord]}
      - name: amount
        data_type: numeric(8,2)  # by accord
        data_tests:
          - accord.metric:  # by accord
              name: accord_separate_quarantine__lowest
              arguments: {sql: 'select min({field}) from {model}', min: 0}
              config: {tags: [accord]}
          - accord.range:  # by accord
              name: accord_separate_quarantine__amount_range
              arguments: {min: 0, multiple_of: 0.5}
              config: {severity: warn, tags: [accord]}
          - accord.range:  # by accord
              name: accord_separate_quarantine__few_large
              arguments: {max: 10, tolerance: 60%}
              config: {severity: warn, tags: [accord]}
      - name: status
        data_type: text  # by accord
        data_tests:
          - accord.enum:  # by accord
              name: accord_separate_quarantine__status_enum
              arguments: {values: [paid, {json: '"\u007b\u007b open \u007d\u007d"'}]}
              config: {severity: warn, tags: [accord]}
          - accord.length:  # by accord
              name: accord_separate_quarantine__status_length
              arguments: {max: 4}
              config: {severity: warn, tags: [accord]}
          - accord.pattern:  # by accord
              name: accord_separate_quarantine__status_pattern
              arguments: {pattern: '^[a-z]+$'}
              config: {severity: warn, tags: [accord]}
      - name: email
        data_type: text  # by accord
        config:
          meta:
            accord: {classification: pii}  # by accord
        data_tests:
          - accord.format:  # by accord
              name: accord_separate_quarantine__email_format
              arguments: {format: email}
              config: {severity: warn, tags: [accord]}
      - name: region
        data_type: text  # by accord
        data_tests:
          - not_null:  # by accord
              name: accord_separate_quarantine__region_not_null
              config: {severity: warn, tags: [accord]}
          - accord.null_ratio:  # by accord
              name: accord_separate_quarantine__region_null_ratio
              arguments: {max: 1%, monitor: true}
              config: {tags: [accord]}
      - name: sizes
        data_type: integer[]  # by accord
        data_tests:
          - accord.array_items:  # by accord
              name: accord_separate_quarantine__sizes_items
              arguments: {max: 2, distinct: true}
              config: {severity: warn, tags: [accord]}
      - name: ordered_at
        data_type: timestamp  # by accord
        config:
          meta:
            accord: {timezone: Europe/Berlin}  # by accord
        data_tests:
          - accord.range:  # by accord
              name: accord_separate_quarantine__ordered_at_range
              arguments: {max: now, timezone: Europe/Berlin}
              config: {severity: warn, tags: [accord]}
          - accord.available_by:  # by accord
              name: accord_separate_quarantine__sla_available_by
              arguments: {time: '07:00 Europe/Berlin', timezone: Europe/Berlin}
              config: {severity: warn, tags: [accord, accord_sla]}
          - accord.completeness:  # by accord
              name: accord_separate_quarantine__sla_completeness
              arguments: {min: 90%, timezone: Europe/Berlin, expected: 6}
              config: {severity: warn, tags: [accord, accord_sla]}
          - accord.freshness:  # by accord
              name: accord_separate_quarantine__sla_freshness
              arguments: {max_age: 6 hours, timezone: Europe/Berlin}
              config: {severity: warn, tags: [accord, accord_sla]}
          - accord.retention:  # by accord
              name: accord_separate_quarantine__sla_retention
              arguments: {max_age: 365 days, timezone: Europe/Berlin}
              config: {severity: warn, tags: [accord, accord_sla]}
          - accord.volume:  # by accord
              name: accord_separate_quarantine__sla_volume
              arguments: {min: 6, per: day, timezone: Europe/Berlin}
              config: {severity: warn, tags: [accord, accord_sla, accord_volume]}
      - name: loaded_at
        data_type: timestamp  # by accord
