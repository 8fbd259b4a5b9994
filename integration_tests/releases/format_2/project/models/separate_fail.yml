# Lines marked "by accord" come from a contract. Edit that, then run `accord generate`.
models:  # by accord
  - name: separate_fail
    config:
      meta:
        owner: sales  # by accord
        accord:  # by accord
          contract: separate_fail
          version: 1.0.0
          owner: {team: sales, email: sales@example.com}
          consumers:
            - team: finance
              columns: [amount]
          fingerprints: |-
            accord_separate_fail__schema: fe1072ed87
            accord_separate_fail__id_unique: f31143de1b
            accord_separate_fail__id_count: f3b4713bfd
            accord_separate_fail__customer_id_references: ff98290149
            accord_separate_fail__mean_amount: ff79ea1dc8
            accord_separate_fail__lowest: fe1a6fcc60
            accord_separate_fail__amount_range: fe2332197b
            accord_separate_fail__few_large: f655d19d58
            accord_separate_fail__status_enum: f19c3a8aa6
            accord_separate_fail__status_length: f4470d8cf5
            accord_separate_fail__status_pattern: ffd8e694d3
            accord_separate_fail__email_format: f41a0a041a
            accord_separate_fail__region_not_null: fc06752314
            accord_separate_fail__region_null_ratio: fdb17ab057
            accord_separate_fail__sizes_items: f215b90603
            accord_separate_fail__sizes_range_c24ec368: fa64df62af
            accord_separate_fail__ordered_at_range: fd07357b79
            accord_separate_fail__paid_for: f087dad100
            accord_separate_fail__row_count: f4b9a82522
            accord_separate_fail__last_run: f63c666e2f
            accord_separate_fail__median: f22b53aa9d
            accord_separate_fail__by_region: f29441c838
            accord_separate_fail__sla_available_by: fa851d0fc7
            accord_separate_fail__sla_completeness: f71458a8c5
            accord_separate_fail__sla_freshness: f88530db87
            accord_separate_fail__sla_retention: f34392f241
            accord_separate_fail__sla_volume: fefacc4b5c
            accord_separate_fail__sla_latency: f284824934
          stamp: f334cd54da
    data_tests:
      - accord.schema:  # by accord
          name: accord_separate_fail__schema
          arguments:
            columns:
              id: integer
              customer_id: integer
              amount: decimal(8,2)
              status: string
              email: string
              region: string
              sizes: array<integer>
              ordered_at: timestamp
              loaded_at: timestamp
          config: {severity: error, tags: [accord]}
      - accord.range:  # by accord
          name: accord_separate_fail__sizes_range_c24ec368
          arguments: {column_name: 'sizes[]', max: 5}
          config: {severity: error, tags: [accord]}
      - accord.expression:  # by accord
          name: accord_separate_fail__paid_for
          arguments: {sql: amount > 0;, row_filter: id < 5}
          config: {severity: error, tags: [accord]}
      - accord.row_count:  # by accord
          name: accord_separate_fail__row_count
          arguments: {min: 15}
          config: {severity: error, tags: [accord, accord_volume]}
      - accord.row_count_delta:  # by accord
          name: accord_separate_fail__last_run
          arguments: {max_decrease: 10%}
          config: {severity: error, tags: [accord, accord_volume]}
      - accord.row_count_delta:  # by accord
          name: accord_separate_fail__median
          arguments:
            max_decrease: 3
            baseline: {median_of: 3}
            row_filter: id > 1
          config: {severity: error, tags: [accord, accord_volume]}
      - accord.row_count_delta:  # by accord
          name: accord_separate_fail__by_region
          arguments:
            max_decrease: 20%
            group_by: [region]
            baseline: previous_day
          config: {severity: error, tags: [accord, accord_volume]}
      - accord.latency:  # by accord
          name: accord_separate_fail__sla_latency
          arguments:
            start: {field: ordered_at, timezone: Europe/Berlin}
            end: loaded_at
            percentile: 95
            max: 2 hours
          config: {severity: warn, tags: [accord, accord_sla]}
    columns:
      - name: id
        data_type: integer  # by accord
        data_tests:
          - unique:  # by accord
              name: accord_separate_fail__id_unique
              config: {severity: error, tags: [accord]}
          - accord.count:  # by accord
              name: accord_separate_fail__id_count
              arguments: {of: duplicates, max: 0}
              config: {severity: error, tags: [accord]}
      - name: customer_id
        data_type: integer  # by accord
        data_tests:
          - accord.references:  # by accord
              name: accord_separate_fail__customer_id_references
              arguments: {to: ref('customers'), to_field: id}
              config: {severity: error, tags: [accord]}
      - name: amount
        data_type: numeric(8,2)  # by accord
        data_tests:
          - accord.drift:  # by accord
              name: accord_separate_fail__mean_amount
              arguments: {of: mean, max_change: 30%}
              config: {severity: error, tags: [accord]}
          - accord.metric:  # by accord
              name: accord_separate_fail__lowest
              arguments: {sql: 'select min({field}) from {model}', min: 0}
              config: {severity: error, tags: [accord]}
          - accord.range:  # by accord
              name: accord_separate_fail__amount_range
              arguments: {min: 0, multiple_of: 0.5}
              config: {severity: error, tags: [accord]}
          - accord.range:  # by accord
              name: accord_separate_fail__few_large
              arguments: {max: 10, tolerance: 60%}
              config: {severity: warn, tags: [accord]}
      - name: status
        data_type: text  # by accord
        data_tests:
          - accord.enum:  # by accord
              name: accord_separate_fail__status_enum
              arguments: {values: [paid, {json: '"\u007b\u007b open \u007d\u007d"'}]}
              config: {severity: error, tags: [accord]}
          - accord.length:  # by accord
              name: accord_separate_fail__status_length
              arguments: {max: 4}
              config: {severity: error, tags: [accord]}
          - accord.pattern:  # by accord
              name: accord_separate_fail__status_pattern
              arguments: {pattern: '^[a-z]+$'}
              config: {severity: error, tags: [accord]}
      - name: email
        data_type: text  # by accord
        config:
          meta:
            accord: {classification: pii}  # by accord
        data_tests:
          - accord.format:  # by accord
              name: accord_separate_fail__email_format
              arguments: {format: email}
              config: {severity: error, tags: [accord]}
      - name: region
        data_type: text  # by accord
        data_tests:
          - not_null:  # by accord
              name: accord_separate_fail__region_not_null
              config: {severity: error, tags: [accord]}
          - accord.null_ratio:  # by accord
              name: accord_separate_fail__region_null_ratio
              arguments: {max: 1%, monitor: true}
              config: {severity: error, tags: [accord]}
      - name: sizes
        data_type: integer[]  # by accord
        data_tests:
          - accord.array_items:  # by accord
              name: accord_separate_fail__sizes_items
              arguments: {max: 2, distinct: true}
              config: {severity: error, tags: [accord]}
      - name: ordered_at
        data_type: timestamp  # by accord
        config:
          meta:
            accord: {timezone: Europe/Berlin}  # by accord
        data_tests:
          - accord.range:  # by accord
              name: accord_separate_fail__ordered_at_range
              arguments: {max: now, timezone: Europe/Berlin}
              config: {severity: error, tags: [accord]}
          - accord.available_by:  # by accord
              name: accord_separate_fail__sla_available_by
              arguments: {time: '07:00 Europe/Berlin', timezone: Europe/Berlin}
              config: {severity: warn, tags: [accord, accord_sla]}
          - accord.completeness:  # by accord
              name: accord_separate_fail__sla_completeness
              arguments: {min: 90%, timezone: Europe/Berlin, expected: 6}
              config: {severity: warn, tags: [accord, accord_sla]}
          - accord.freshness:  # by accord
              name: accord_separate_fail__sla_freshness
              arguments: {max_age: 6 hours, timezone: Europe/Berlin}
              config: {severity: warn, tags: [accord, accord_sla]}
          - accord.retention:  # by accord
              name: accord_separate_fail__sla_retention
              arguments: {max_age: 365 days, timezone: Europe/Berlin}
              config: {severity: warn, tags: [accord, accord_sla]}
          - accord.volume:  # by accord
              name: accord_separate_fail__sla_volume
              arguments: {min: 6, per: day, timezone: Europe/Berlin}
              config: {severity: warn, tags: [accord, accord_sla, accord_volume]}
      - name: loaded_at
        data_type: timestamp  # by accord
