# Lines marked "by accord" come from a contract. Edit that, then run `accord generate`.
models:  # by accord
  - name: combined_block
    config:
      contract:
        enforced: true  # by accord
      pre_hook:
        - |-  # by accord
          {{ accord.block_start('contracts/combined_block.yml', [
            {'name': 'accord_combined_block__id_unique', 'test': 'unique_key', 'line': 5, 'column_name': 'id'},
            {'name': 'accord_combined_block__id_count', 'test': 'count', 'line': 19, 'column_name': 'id', 'of': 'duplicates', 'max': 0},
            {'name': 'accord_combined_block__customer_id_references', 'test': 'references', 'line': 6, 'column_name': 'customer_id', 'to': ref('customers'), 'to_field': 'id'},
            {'name': 'accord_combined_block__mean_amount', 'test': 'drift', 'line': 24, 'column_name': 'amount', 'of': 'mean', 'max_change': '30%'},
            {'name': 'accord_combined_block__lowest', 'test': 'metric', 'line': 17, 'column_name': 'amount', 'sql': 'select min({field}) from {model}', 'min': 0},
            {'name': 'accord_combined_block__amount_range', 'test': 'range', 'line': 7, 'column_name': 'amount', 'min': 0, 'multiple_of': 0.5},
            {'name': 'accord_combined_block__status_enum', 'test': 'enum', 'line': 8, 'column_name': 'status', 'values': ['paid', {'json': '"\\u007b\\u007b open \\u007d\\u007d"'}]},
            {'name': 'accord_combined_block__status_length', 'test': 'length', 'line': 8, 'column_name': 'status', 'max': 4},
            {'name': 'accord_combined_block__status_pattern', 'test': 'pattern', 'line': 8, 'column_name': 'status', 'pattern': '^[a-z]+$'},
            {'name': 'accord_combined_block__email_format', 'test': 'format', 'line': 9, 'column_name': 'email', 'format': 'email'},
            {'name': 'accord_combined_block__region_not_null', 'test': 'required', 'line': 10, 'column_name': 'region'},
            {'name': 'accord_combined_block__sizes_items', 'test': 'array_items', 'line': 11, 'column_name': 'sizes', 'max': 2, 'distinct': True},
            {'name': 'accord_combined_block__sizes_range_c3a70d15', 'test': 'range', 'line': 11, 'column_name': 'sizes[]', 'max': 5, 'needs': ['sizes']},
            {'name': 'accord_combined_block__ordered_at_range', 'test': 'range', 'line': 12, 'column_name': 'ordered_at', 'max': 'now', 'timezone': 'Europe/Berlin'},
            {'name': 'accord_combined_block__paid_for', 'test': 'expression', 'line': 16, 'sql': 'amount > 0;', 'row_filter': 'id < 5', 'needs': ['id', 'amount']},
            {'name': 'accord_combined_block__row_count', 'test': 'row_count', 'line': 20, 'min': 15, 'tags': ['accord_volume']},
            {'name': 'accord_combined_block__last_run', 'test': 'row_count_delta', 'line': 21, 'max_decrease': '10%', 'tags': ['accord_volume']},
            {'name': 'accord_combined_block__median', 'test': 'row_count_delta', 'line': 22, 'max_decrease': 3, 'baseline': {'median_of': 3}, 'row_filter': 'id > 1', 'needs': ['id'], 'tags': ['accord_volume']},
            {'name': 'accord_combined_block__by_region', 'test': 'row_count_delta', 'line': 23, 'max_decrease': '20%', 'group_by': ['region'], 'baseline': 'previous_day', 'needs': ['region'], 'tags': ['accord_volume']},
          ]) }}
      post_hook:
        - '{{ accord.block_end() }}'  # by accord
      meta:
        owner: sales  # by accord
        accord:  # by accord
          contract: combined_block
          version: 1.0.0
          owner: {team: sales, email: sales@example.com}
          consumers:
            - team: finance
              columns: [amount]
          fingerprints: |-
            accord_combined_block__id_unique: f31143de1b
            accord_combined_block__id_count: f3b4713bfd
            accord_combined_block__customer_id_references: ff98290149
            accord_combined_block__mean_amount: ff79ea1dc8
            accord_combined_block__lowest: fe1a6fcc60
            accord_combined_block__amount_range: fe2332197b
            accord_combined_block__few_large: f655d19d58
            accord_combined_block__status_enum: f19c3a8aa6
            accord_combined_block__status_length: f4470d8cf5
            accord_combined_block__status_pattern: ffd8e694d3
            accord_combined_block__email_format: f41a0a041a
            accord_combined_block__region_not_null: fc06752314
            accord_combined_block__region_null_ratio: fdb17ab057
            accord_combined_block__sizes_items: f215b90603
            accord_combined_block__sizes_range_c3a70d15: fa64df62af
            accord_combined_block__ordered_at_range: fd07357b79
            accord_combined_block__paid_for: f087dad100
            accord_combined_block__row_count: f4b9a82522
            accord_combined_block__last_run: f63c666e2f
            accord_combined_block__median: f22b53aa9d
            accord_combined_block__by_region: f29441c838
            accord_combined_block__sla_available_by: fa851d0fc7
            accord_combined_block__sla_completeness: f71458a8c5
            accord_combined_block__sla_freshness: f88530db87
            accord_combined_block__sla_retention: f34392f241
            accord_combined_block__sla_volume: fefacc4b5c
            accord_combined_block__sla_latency: f284824934
            build: f9a21c0dbf
    data_tests:
      - accord.scan:  # by accord
          name: accord_combined_block__scan
          arguments:
            contract_file: contracts/combined_block.yml
            rules:
              accord_combined_block__id_unique: {test: unique_key, line: 5, column_name: id}
              accord_combined_block__id_count: {test: count, line: 19, column_name: id, of: duplicates, max: 0}
              accord_combined_block__mean_amount: {test: drift, line: 24, column_name: amount, of: mean, max_change: 30%}
              accord_combined_block__lowest: {test: metric, line: 17, column_name: amount, sql: 'select min({field}) from {model}', min: 0}
              accord_combined_block__amount_range: {test: range, line: 7, column_name: amount, min: 0, multiple_of: 0.5}
              accord_combined_block__few_large: {test: range, line: 15, column_name: amount, max: 10, tolerance: 60%, severity: warn}
              accord_combined_block__status_enum: {test: enum, line: 8, column_name: status, values: [paid, {json: '"\u007b\u007b open \u007d\u007d"'}]}
              accord_combined_block__status_length: {test: length, line: 8, column_name: status, max: 4}
              accord_combined_block__status_pattern: {test: pattern, line: 8, column_name: status, pattern: '^[a-z]+$'}
              accord_combined_block__email_format: {test: format, line: 9, column_name: email, format: email}
              accord_combined_block__region_not_null: {test: required, line: 10, column_name: region}
              accord_combined_block__region_null_ratio: {test: null_ratio, line: 18, column_name: region, max: 1%, monitor: true}
              accord_combined_block__sizes_items: {test: array_items, line: 11, column_name: sizes, max: 2, distinct: true}
              accord_combined_block__sizes_range_c3a70d15: {test: range, line: 11, column_name: 'sizes[]', max: 5, needs: [sizes]}
              accord_combined_block__ordered_at_range: {test: range, line: 12, column_name: ordered_at, max: now, timezone: Europe/Berlin}
              accord_combined_block__paid_for: {test: expression, line: 16, sql: amount > 0;, row_filter: id < 5, needs: [id, amount]}
              accord_combined_block__row_count: {test: row_count, line: 20, min: 15, tags: [accord_volume]}
              accord_combined_block__last_run: {test: row_count_delta, line: 21, max_decrease: 10%, tags: [accord_volume]}
              accord_combined_block__median: {test: row_count_delta, line: 22, max_decrease: 3, baseline: {median_of: 3}, row_filter: id > 1, needs: [id], tags: [accord_volume]}
              accord_combined_block__by_region: {test: row_count_delta, line: 23, max_decrease: 20%, group_by: [region], baseline: previous_day, needs: [region], tags: [accord_volume]}
              accord_combined_block__sla_available_by: {test: available_by, line: 28, column_name: ordered_at, time: '07:00 Europe/Berlin', timezone: Europe/Berlin, severity: warn, tags: [accord_sla]}
              accord_combined_block__sla_completeness: {test: completeness, line: 30, column_name: ordered_at, min: 90%, timezone: Europe/Berlin, expected: 6, severity: warn, tags: [accord_sla]}
              accord_combined_block__sla_freshness: {test: freshness, line: 27, column_name: ordered_at, max_age: 6 hours, timezone: Europe/Berlin, severity: warn, tags: [accord_sla]}
              accord_combined_block__sla_retention: {test: retention, line: 31, column_name: ordered_at, max_age: 365 days, timezone: Europe/Berlin, severity: warn, tags: [accord_sla]}
              accord_combined_block__sla_volume: {test: volume, line: 29, column_name: ordered_at, min: 6, per: day, timezone: Europe/Berlin, severity: warn, tags: [accord_sla, accord_volume]}
              accord_combined_block__sla_latency: {test: latency, line: 32, start: {field: ordered_at, timezone: Europe/Berlin}, end: loaded_at, percentile: 95, max: 2 hours, needs: [ordered_at, loaded_at], severity: warn, tags: [accord_sla]}
          config:
            severity: error
            error_if: '> 0 and max(stops) = 1'
            tags: [accord]
    columns:
      - name: id
        data_type: integer  # by accord
      - name: customer_id
        data_type: integer  # by accord
        data_tests:
          - accord.references:  # by accord
              name: accord_combined_block__customer_id_references
              arguments: {to: ref('customers'), to_field: id}
              config: {severity: error, tags: [accord]}
      - name: amount
        data_type: numeric(8,2)  # by accord
      - name: status
        data_type: text  # by accord
      - name: email
        data_type: text  # by accord
        config:
          meta:
            accord: {classification: pii}  # by accord
      - name: region
        data_type: text  # by accord
      - name: sizes
        data_type: integer[]  # by accord
      - name: ordered_at
        data_type: timestamp  # by accord
        config:
          meta:
            accord: {timezone: Europe/Berlin}  # by accord
      - name: loaded_at
        data_type: timestamp  # by accord
