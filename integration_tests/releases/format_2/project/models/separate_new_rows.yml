# Lines marked "by accord" come from a contract. Edit that, then run `accord generate`.
models:  # by accord
  - name: separate_new_rows
    config:
      contract:
        enforced: true  # by accord
      pre_hook:
        - "{{ accord.check_stored_types('contracts/separate_new_rows.yml', ['id', 'amount', 'loaded_at']) }}"  # by accord
        - '{{ accord.reset_marks() }}'  # by accord
      meta:
        accord:  # by accord
          contract: separate_new_rows
          version: 1.0.0
          fingerprints: |-
            accord_separate_new_rows__schema: f12b2ee3ad
            accord_separate_new_rows__stored_table: f6b3295e79
            accord_separate_new_rows__id_unique: fd018b910a
            accord_separate_new_rows__amount_range: f1b4f9a138
            build: f21c2c1c31
          new_rows: {field: loaded_at, lookback: '0s'}
    data_tests:
      - accord.schema:  # by accord
          name: accord_separate_new_rows__schema
          arguments:
            columns: {id: integer, amount: integer, loaded_at: timestamp}
          config: {severity: error, tags: [accord]}
      - accord.stored_table:  # by accord
          name: accord_separate_new_rows__stored_table
          arguments: {columns: [id, amount, loaded_at]}
          config: {severity: warn, tags: [accord]}
    columns:
      - name: id
        data_type: integer  # by accord
        data_tests:
          - accord.unique_key:  # by accord
              name: accord_separate_new_rows__id_unique
              config: {severity: error, tags: [accord]}
      - name: amount
        data_type: integer  # by accord
        data_tests:
          - accord.range:  # by accord
              name: accord_separate_new_rows__amount_range
              arguments: {min: 0}
              config: {severity: error, tags: [accord]}
      - name: loaded_at
        data_type: timestamp  # by accord
