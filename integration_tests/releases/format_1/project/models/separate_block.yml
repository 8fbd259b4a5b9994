# Lines marked "by accord" come from a contract. Edit that, then run `accord generate`.
models:  # by accord
  - name: separate_block
    config:
      contract:
        enforced: true  # by accord
      post_hook:
        - |-  # by accord
          {{ accord.block('contracts/separate_block.yml', [
            {'name': 'accord_separate_block__id_unique', 'test': 'unique_key', 'line': 5, 'column_name': 'id'},
            {'name': 'accord_separate_block__id_count', 'test': 'count', 'line': 19, 'column_name': 'id', 'of': 'duplicates', 'max': 0},
            {'name': 'accord_separate_block__customer_id_references', 'test': 'references', 'line': 6, 'column_name': 'customer_id', 'to': ref('customers'), 'to_field': 'id'},
            {'name': 'accord_separate_block__lowest', 'test': 'metric', 'line': 17, 'column_name': 'amount', 'sql': 'select min({field}) from {model}', 'min': 0},
            {'name': 'accord_separate_block__amount_range', 'test': 'range', 'line': 7, 'column_name': 'amount', 'min': 0, 'multiple_of': 0.5},
            {'name': 'accord_separate_block__status_enum', 'test': 'enum', 'line': 8, 'column_name': 'status', 'values': ['paid', {'json': '"\\u007b\\u007b open \\u007d\\u007d"'}]},
            {'name': 'accord_separate_block__status_length', 'test': 'length', 'line': 8, 'column_name': 'status', 'max': 4},
            {'name': 'accord_separate_block__status_pattern', 'test': 'pattern', 'line': 8, 'column_name': 'status', 'pattern': '^[a-z]+$'},
            {'name': 'accord_separate_block__email_format', 'test': 'format', 'line': 9, 'column_name': 'email', 'format': 'email'},
            {'name': 'accord_separate_block__region_not_null', 'test': 'required', 'line': 10, 'column_name': 'region'},
            {'name': 'accord_separate_block__sizes_items', 'test': 'array_items', 'line': 11, 'column_name': 'sizes', 'max': 2, 'distinct': True},
            {'name': 'accord_separate_block__sizes_range_e4360634', 'test': 'range', 'line': 11, 'column_name': 'sizes[]', 'max': 5, 'needs': ['sizes']},
            {'name': 'accord_separate_block__ordered_at_range', 'test': 'range', 'line': 12, 'column_name': 'ordered_at', 'max': 'now', 'timezone': 'Europe/Berlin'},
            {'name': 'accord_separate_block__paid_for', 'test': 'expression', 'line': 16, 'sql': 'amount > 0;', 'row_filter': 'id < 5', 'needs': ['id', 'amount']},
            {'name': 'accord_separate_block__row_count', 'test': 'row_count', 'line': 20, 'min': 15, 'tags': ['accord_volume']},
            {'name': 'accord_separate_block__last_run', 'test': 'row_count_delta', 'line': 21, 'max_decrease': '10%', 'tags': ['accord_volume']},
            {'name': 'accord_separate_block__median', 'test': 'row_count_delta', 'line': 22, 'max_decrease': 3, 'baseline': {'median_of': 3}, 'row_filter': 'id > 1', 'needs': ['id'], 'tags': ['accord_volume']},
            {'name': 'accord_separate_block__by_region', 'test': 'row_count_delta', 'line': 23, 'max_decrease': '20%', 'group_by': ['region'], 'baseline': 'previous_day', 'needs': ['region'], 'tags': ['accord_volume']},
          ]) }}
      meta:
        owner: sales  # by accord
        accord:  # by accord
          contract: separate_block
          version: 1.0.0
          owner: {team: sales, email: sales@example.com}
          consumers:
            - team: finance
              columns: [amount]
    data_tests:
      - accord.range:  # by accord
          name: accord_separate_block__sizes_range_e4360634
          arguments: {column_name: 'sizes[]', max: 5}
          config: {tags: [accord]}
      - accord.expression:  # by accord
          name: accord_separate_block__paid_for
          arguments: {sql: amount > 0;, row_filter: id < 5}
          config: {tags: [accord]}
      - accord.row_count:  # by accord
          name: accord_separate_block__row_count
          arguments: {min: 15}
          config: {tags: [accord, accord_volume]}
      - accord.row_count_delta:  # by accord
          name: accord_separate_block__last_run
          arguments: {max_decrease: 10%}
          config: {tags: [accord, accord_volume]}
      - accord.row_count_delta:  # by accord
          name: accord_separate_block__median
          arguments:
            max_decrease: 3
            baseline: {median_of: 3}
            row_filter: id > 1
          config: {tags: [accord, accord_volume]}
      - accord.row_count_delta:  # by accord
          name: accord_separate_block__by_region
          arguments:
            max_decrease: 20%
            group_by: [region]
            baseline: previous_day
          config: {tags: [accord, accord_volume]}
      - accord.latency:  # by accord
          name: accord_separate_block__sla_latency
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
          - accord.unique_key:  # by accord
              name: accord_separate_block__id_unique
              config: {tags: [accord]}
          - accord.count:  # by accord
              name: accord_separate_block__id_count
              arguments: {of: duplicates, max: 0}
              config: {tags: [accord]}
      - name: customer_id
        data_type: integer  # by accord
        data_tests:
          - accord.references:  # by accord
              name: accord_separate_block__customer_id_references
              arguments: {to: ref('customers'), to_field: id}
              config: {tags: [accord]}
      - name: amount
        data_type: numeric(8,2)  # by accord
        data_tests:
          - accord.metric:  # by accord
              name: accord_separate_block__lowest
              arguments: {sql: 'select min({field}) from {model}', min: 0}
              config: {tags: [accord]}
          - accord.range:  # by accord
              name: accord_separate_block__amount_range
              arguments: {min: 0, multiple_of: 0.5}
              config: {tags: [accord]}
          - accord.range:  # by accord
              name: accord_separate_block__few_large
              arguments: {max: 10, tolerance: 60%}
              config: {severity: warn, tags: [accord]}
      - name: status
        data_type: text  # by accord
        data_tests:
          - accord.enum:  # by accord
              name: accord_separate_block__status_enum
              arguments: {values: [paid, {json: '"\u007b\u007b open \u007d\u007d"'}]}
              config: {tags: [accord]}
          - accord.length:  # by accord
              name: accord_separate_block__status_length
              arguments: {max: 4}
              config: {tags: [accord]}
          - accord.pattern:  # by accord
              name: accord_separate_block__status_pattern
              arguments: {pattern: '^[a-z]+$'}
              config: {tags: [accord]}
      - name: email
        data_type: text  # by accord
        config:
          meta:
            accord: {classification: pii}  # by accord
        data_tests:
          - accord.format:  # by accord
              name: accord_separate_block__email_format
              arguments: {format: email}
              config: {tags: [accord]}
      - name: region
        data_type: text  # by accord
        data_tests:
          - accord.required:  # by accord
              name: accord_separate_block__region_not_null
              config: {tags: [accord]}
          - accord.null_ratio:  # by accord
              name: accord_separate_block__region_null_ratio
              arguments: {max: 1%, monitor: true}
              config: {tags: [accord]}
      - name: sizes
        data_type: integer[]  # by accord
        data_tests:
          - accord.array_items:  # by accord
              name: accord_separate_block__sizes_items
              arguments: {max: 2, distinct: true}
              config: {tags: [accord]}
      - name: ordered_at
        data_type: timestamp  # by accord
        config:
          meta:
            accord: {timezone: Europe/Berlin}  # by accord
        data_tests:
          - accord.range:  # by accord
              name: accord_separate_block__ordered_at_range
              arguments: {max: now, timezone: Europe/Berlin}
              config: {tags: [accord]}
          - accord.available_by:  # by accord
              name: accord_separate_block__sla_available_by
              arguments: {time: '07:00 Europe/Berlin', timezone: Europe/Berlin}
              config: {severity: warn, tags: [accord, accord_sla]}
          - accord.completeness:  # by accord
              name: accord_separate_block__sla_completeness
              arguments: {min: 90%, timezone: Europe/Berlin, expected: 6}
              config: {severity: warn, tags: [accord, accord_sla]}
          - accord.freshness:  # by accord
              name: accord_separate_block__sla_freshness
              arguments: {max_age: 6 hours, timezone: Europe/Berlin}
              config: {severity: warn, tags: [accord, accord_sla]}
          - accord.retention:  # by accord
              name: accord_separate_block__sla_retention
              arguments: {max_age: 365 days, timezone: Europe/Berlin}
              config: {severity: warn, tags: [accord, accord_sla]}
          - accord.volume:  # by accord
              name: accord_separate_block__sla_volume
              arguments: {min: 6, per: day, timezone: Europe/Berlin}
              config: {severity: warn, tags: [accord, accord_sla, accord_volume]}
      - name: loaded_at
        data_type: timestamp  # by accord
