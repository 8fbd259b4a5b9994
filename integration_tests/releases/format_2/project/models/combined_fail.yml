# Lines marked "by accord" come from a contract. Edit that, then run `accord generate`.
models:  # by accord
  - name: combined_fail
    config:
      contract:
        enforced: true  # by accord
      meta:
        owner: sales  # by accord
        accord:  # by accord
          contract: combined_fail
          version: 1.0.0
          owner: {team: sales}
          fingerprints: |-
            accord_combined_fail__id_not_null: f9d46a4a6b
            accord_combined_fail__id_unique: f31143de1b
            accord_combined_fail__total: f770b71e5e
            accord_combined_fail__amount_range: f976f60229
            accord_combined_fail__last_run: f63c666e2f
            build: f4fae58e6b
          stamp: fe34cc76a2
    data_tests:
      - accord.scan:  # by accord
          name: accord_combined_fail__scan
          arguments:
            contract_file: contracts/combined_fail.yml
            rules:
              accord_combined_fail__id_not_null: {test: required, line: 4, column_name: id}
              accord_combined_fail__id_unique: {test: unique_key, line: 4, column_name: id}
              accord_combined_fail__total: {test: drift, line: 8, column_name: amount, of: sum, baseline: accepted, max_change: 50%}
              accord_combined_fail__amount_range: {test: range, line: 5, column_name: amount, min: 0}
              accord_combined_fail__last_run: {test: row_count_delta, line: 7, max_decrease: 10%, tags: [accord_volume]}
          config:
            severity: error
            error_if: '> 0 and max(stops) = 1'
            tags: [accord]
    columns:
      - name: id
        data_type: integer  # by accord
        constraints:
          - type: not_null  # by accord
      - name: amount
        data_type: numeric(8,2)  # by accord
