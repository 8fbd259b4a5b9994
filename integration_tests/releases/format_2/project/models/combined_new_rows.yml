# Lines marked "by accord" come from a contract. Edit that, then run `accord generate`.
models:  # by accord
  - name: combined_new_rows
    config:
      contract:
        enforced: true  # by accord
      pre_hook:
        - "{{ accord.check_stored_types('contracts/combined_new_rows.yml', ['id', 'amount', 'loaded_at']) }}"  # by accord
        - '{{ accord.reset_marks() }}'  # by accord
      meta:
        accord:  # by accord
          contract: combined_new_rows
          version: 1.0.0
          fingerprints: |-
            accord_combined_new_rows__schema: f12b2ee3ad
            accord_combined_new_rows__stored_table: f6b3295e79
            accord_combined_new_rows__id_unique: f37ade3354
            accord_combined_new_rows__amount_range: fc658fde55
            build: f21c2c1c31
          new_rows: {field: loaded_at, lookback: '3600s'}
    data_tests:
      - accord.scan:  # by accord
          name: accord_combined_new_rows__scan
          arguments:
            contract_file: contracts/combined_new_rows.yml
            rules:
              accord_combined_new_rows__schema: {test: schema, columns: {id: integer, amount: integer, loaded_at: timestamp}}
              accord_combined_new_rows__stored_table: {test: stored_table, columns: [id, amount, loaded_at], severity: warn}
              accord_combined_new_rows__id_unique: {test: unique_key, line: 3, column_name: id}
              accord_combined_new_rows__amount_range: {test: range, line: 4, column_name: amount, min: 0}
          config:
            severity: error
            error_if: '> 0 and max(stops) = 1'
            tags: [accord]
    columns:
      - name: id
        data_type: integer  # by accord
      - name: amount
        data_type: integer  # by accord
      - name: loaded_at
        data_type: timestamp  # by accord
