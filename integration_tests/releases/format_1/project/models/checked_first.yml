# Lines marked "by accord" come from a contract. Edit that, then run `accord generate`.
models:  # by accord
  - name: checked_first
    config:
      contract:
        enforced: true  # by accord
      pre_hook:
        - '{{ accord.check_sizes() }}'  # by accord
        - |-  # by accord
          {{ accord.block_before('contracts/checked_first.yml', [
            {'name': 'accord_checked_first__id_unique', 'test': 'unique_key', 'line': 5, 'column_name': 'id'},
            {'name': 'accord_checked_first__id_count', 'test': 'count', 'line': 19, 'column_name': 'id', 'of': 'duplicates', 'max': 0},
            {'name': 'accord_checked_first__customer_id_references', 'test': 'references', 'line': 6, 'column_name': 'customer_id', 'to': ref('customers'), 'to_field': 'id'},
            {'name': 'accord_checked_first__lowest', 'test': 'metric', 'line': 17, 'column_name': 'amount', 'sql': 'select min({field}) from {model}', 'min': 0},
            {'name': 'accord_checked_first__amount_range', 'test': 'range', 'line': 7, 'column_name': 'amount', 'min': 0, 'multiple_of': 0.5},
            {'name': 'accord_checked_first__status_enum', 'test': 'enum', 'line': 8, 'column_name': 'status', 'values': ['paid', {'json': '"\\u007b\\u007b open \\u007d\\u007d"'}]},
            {'name': 'accord_checked_first__status_length', 'test': 'length', 'line': 8, 'column_name': 'status', 'max': 4},
            {'name': 'accord_checked_first__status_pattern', 'test': 'pattern', 'line': 8, 'column_name': 'status', 'pattern': '^[a-z]+$'},
            {'name': 'accord_checked_first__email_format', 'test': 'format', 'line': 9, 'column_name': 'email', 'format': 'email'},
            {'name': 'accord_checked_first__region_not_null', 'test': 'required', 'line': 10, 'column_name': 'region'},
            {'name': 'accord_checked_first__sizes_items', 'test': 'array_items', 'line': 11, 'column_name': 'sizes', 'max': 2, 'distinct': True},
            {'name': 'accord_checked_first__sizes_range_118e0c5f', 'test': 'range', 'line': 11, 'column_name': 'sizes[]', 'max': 5, 'needs': ['sizes']},
            {'name': 'accord_checked_first__ordered_at_range', 'test': 'range', 'line': 12, 'column_name': 'ordered_at', 'max': 'now', 'timezone': 'Europe/Berlin'},
            {'name': 'accord_checked_first__paid_for', 'test': 'expression', 'line': 16, 'sql': 'amount > 0;', 'row_filter': 'id < 5', 'needs': ['id', 'amount']},
            {'name': 'accord_checked_first__row_count', 'test': 'row_count', 'line': 20, 'min': 15, 'tags': ['accord_volume']},
            {'name': 'accord_checked_first__last_run', 'test': 'row_count_delta', 'line': 21, 'max_decrease': '10%', 'tags': ['accord_volume']},
            {'name': 'accord_checked_first__median', 'test': 'row_count_delta', 'line': 22, 'max_decrease': 3, 'baseline': {'median_of': 3}, 'row_filter': 'id > 1', 'needs': ['id'], 'tags': ['accord_volume']},
            {'name': 'accord_checked_first__by_region', 'test': 'row_count_delta', 'line': 23, 'max_decrease': '20%', 'group_by': ['region'], 'baseline': 'previous_day', 'needs': ['region'], 'tags': ['accord_volume']},
          ]) }}
      meta:
        owner: sales  # by accord
        accord:  # by accord
          contract: checked_first
          version: 1.0.0
          owner: {team: sales, email: sales@example.com}
          consumers:
            - team: finance
              columns: [amount]
    data_tests:
      - accord.scan:  # by accord
          name: accord_checked_first__scan
          arguments:
            contract_file: contracts/checked_first.yml
            rules:
              accord_checked_first__id_unique: {test: unique_key, line: 5, column_name: id}
              accord_checked_first__id_count: {test: count, line: 19, column_name: id, of: duplicates, max: 0}
              accord_checked_first__lowest: {test: metric, line: 17, column_name: amount, sql: 'select min({field}) from {model}', min: 0}
              accord_checked_first__amount_range: {test: range, line: 7, column_name: amount, min: 0, multiple_of: 0.5}
              accord_checked_first__few_large: {test: range, line: 15, column_name: amount, max: 10, tolerance: 60%, severity: warn}
              accord_checked_first__status_enum: {test: enum, line: 8, column_name: status, values: [paid, {json: '"\u007b\u007b open \u007d\u007d"'}]}
              accord_checked_first__status_length: {test: length, line: 8, column_name: status, max: 4}
              accord_checked_first__status_pattern: {test: pattern, line: 8, column_name: status, pattern: '^[a-z]+$'}
              accord_checked_first__email_format: {test: format, line: 9, column_name: email, format: email}
              accord_checked_first__region_not_null: {test: required, line: 10, column_name: region}
              accord_checked_first__region_null_ratio: {test: null_ratio, line: 18, column_name: region, max: 1%, monitor: true}
              accord_checked_first__sizes_items: {test: array_items, line: 11, column_name: sizes, max: 2, distinct: true}
              accord_checked_first__sizes_range_118e0c5f: {test: range, line: 11, column_name: 'sizes[]', max: 5, needs: [sizes]}
              accord_checked_first__ordered_at_range: {test: range, line: 12, column_name: ordered_at, max: now, timezone: Europe/Berlin}
              accord_checked_first__paid_for: {test: expression, line: 16, sql: amount > 0;, row_filter: id < 5, needs: [id, amount]}
              accord_checked_first__row_count: {test: row_count, line: 20, min: 15, tags: [accord_volume]}
              accord_checked_first__last_run: {test: row_count_delta, line: 21, max_decrease: 10%, tags: [accord_volume]}
              accord_checked_first__median: {test: row_count_delta, line: 22, max_decrease: 3, baseline: {median_of: 3}, row_filter: id > 1, needs: [id], tags: [accord_volume]}
              accord_checked_first__by_region: {test: row_count_delta, line: 23, max_decrease: 20%, group_by: [region], baseline: previous_day, needs: [region], tags: [accord_volume]}
              accord_checked_first__sla_available_by: {test: available_by, line: 27, column_name: ordered_at, time: '07:00 Europe/Berlin', timezone: Europe/Berlin, severity: warn, tags: [accord_sla]}
              accord_checked_first__sla_completeness: {test: completeness, line: 29, column_name: ordered_at, min: 90%, timezone: Europe/Berlin, expected: 6, severity: warn, tags: [accord_sla]}
              accord_checked_first__sla_freshness: {test: freshness, line: 26, column_name: ordered_at, max_age: 6 hours, timezone: Europe/Berlin, severity: warn, tags: [accord_sla]}
              accord_checked_first__sla_retention: {test: retention, line: 30, column_name: ordered_at, max_age: 365 days, timezone: Europe/Berlin, severity: warn, tags: [accord_sla]}
              accord_checked_first__sla_volume: {test: volume, line: 28, column_name: ordered_at, min: 6, per: day, timezone: Europe/Berlin, severity: warn, tags: [accord_sla, accord_volume]}
              accord_checked_first__sla_latency: {test: latency, line: 31, start: {field: ordered_at, timezone: Europe/Berlin}, end: loaded_at, percentile: 95, max: 2 hours, needs: [ordered_at, loaded_at], severity: warn, tags: [accord_sla]}
          config: {error_if: '> 0 and max(stops) = 1', tags: [accord]}
    columns:
      - name: id
        data_type: integer  # by accord
      - name: customer_id
        data_type: integer  # by accord
        data_tests:
          - accord.references:  # by accord
              name: accord_checked_first__customer_id_references
              arguments: {to: ref('customers'), to_field: id}
              config: {tags: [accord]}
      - name: amount
        data_type: "{{ 'numeric(8,2)' if target.type == 'duckdb' else 'decimal(8,2)' }}"  # by accord
      - name: status
        data_type: "{{ 'text' if target.type == 'duckdb' else 'varchar' }}"  # by accord
      - name: email
        data_type: "{{ 'text' if target.type == 'duckdb' else 'varchar' }}"  # by accord
        config:
          meta:
            accord: {classification: pii}  # by accord
      - name: region
        data_type: "{{ 'text' if target.type == 'duckdb' else 'varchar' }}"  # by accord
      - name: sizes
        data_type: "{{ 'integer[]' if target.type == 'duckdb' else 'array(integer)' }}"  # by accord
      - name: ordered_at
        data_type: "{{ 'timestamp' if target.type == 'duckdb' else 'timestamp(6)' }}"  # by accord
        config:
          meta:
            accord: {timezone: Europe/Berlin}  # by accord
      - name: loaded_at
        data_type: "{{ 'timestamp' if target.type == 'duckdb' else 'timestamp(6)' }}"  # by accord
