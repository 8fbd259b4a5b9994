models:
  - name: by_hand
    data_tests:
      - accord.schema: {arguments: {columns: {id: integer, amount: "decimal(8,2)"}, physical_types: {id: int}}}
      - accord.schema: {name: closed, arguments: {columns: {id: string}, closed: true}, config: {severity: warn}}
      - accord.expression: {arguments: {sql: "amount > 0 -- positive", tolerance: 0}}
      - accord.metric: {arguments: {sql: "select min(amount) from {model};", min: -5, max: 0, outside: true}}
      - accord.row_count: {arguments: {exclusive_min: 12}, config: {where: id > 0}}
      - accord.row_count_delta: {arguments: {max_decrease: 2, row_filter: id > 0}}
      - accord.row_count_delta: {name: against, arguments: {max_increase: 19, baseline: {relation: ref('customers')}}}
      - accord.row_count_delta: {name: daily, arguments: {max_decrease: 0, baseline: {field: ordered_at, per: day}}}
      - accord.unique_key: {arguments: {fields: [id, sizes], window: 1 day, time_field: ordered_at}}
      - accord.latency: {arguments: {start: {field: ordered_at, timezone: Asia/Tokyo}, end: loaded_at, max: PT9H15M}}
      - accord.rejected_share: {arguments: {valid: ref('customers'), max: 93%}}
    columns:
      - name: id
        data_tests: [accord.unique_key]
      - name: customer_id
        data_tests: [{accord.references: {arguments: {to: ref('customers'), to_field: id}}}]
      - name: amount
        data_tests: [{accord.range: {arguments: {min: 0, exclusive_max: 99.5}}}]
      - name: status
        data_tests:
          - accord.enum: {arguments: {values: [paid, {json: '"\u007b\u007b x \u007d\u007d"'}]}}
          - accord.pattern: {arguments: {pattern: "^p", monitor: true}}
          - accord.length: {arguments: {max: 4}}
          - accord.count: {arguments: {of: invalid, values: [paid], unit: percent, max: 1}}
      - name: email
        data_tests: [{accord.format: {arguments: {format: email}}}]
      - name: region
        data_tests:
          - accord.required: {arguments: {row_filter: id < 3}}
          - accord.null_ratio: {arguments: {max: 0.01}}
      - name: sizes
        data_tests: [{accord.array_items: {arguments: {max: 2, distinct: true}}}]
      - name: ordered_at
        data_tests:
          - accord.freshness: {arguments: {max_age: 9 hours, group_by: region}}
          - accord.retention: {arguments: {max_age: 3 days, private: true}}
          - accord.available_by: {arguments: {time: "06:00"}}
          - accord.volume: {arguments: {per: hour, max: 0}}
          - accord.completeness: {arguments: {min: 50%, expected: 20}}
