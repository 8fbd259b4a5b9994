# Lines marked "by accord" come from a contract. Edit that, then run `accord generate`.
models:  # by accord
  - name: separate_block
    config:
      contract:
        enforced: true  # by accord
      pre_hook:
        - |-  # by accord
          {{ accord.block_start('contracts/separate_block.yml', [
            {'name': 'accord_separate_block__id_unique', 'test': 'unique_key', 'line': 4, 'column_name': 'id'},
            {'name': 'accord_separate_block__amount_range', 'test': 'range', 'line': 5, 'column_name': 'amount', 'min': 0},
            {'name': 'accord_separate_block__last_run', 'test': 'row_count_delta', 'line': 7, 'max_decrease': '10%', 'tags': ['accord_volume']},
          ]) }}
      post_hook:
        - '{{ accord.block_end() }}'  # by accord
      meta:
        owner: sales  # by accord
        accord:  # by accord
          contract: separate_block
          version: 1.0.0
          owner: {team: sales}
          fingerprints: |-
            accord_separate_block__id_unique: f31143de1b
            accord_separate_block__amount_range: f976f60229
            accord_separate_block__last_run: f63c666e2f
            build: f2ee3582fb
    data_tests:
      - accord.row_count_delta:  # by accord
          name: accord_separate_block__last_run
          arguments: {max_decrease: 10%}
          config: {severity: error, tags: [accord, accord_volume]}
    columns:
      - name: id
        data_type: integer  # by accord
        data_tests:
          - accord.unique_key:  # by accord
              name: accord_separate_block__id_unique
              config: {severity: error, tags: [accord]}
      - name: amount
        data_type: numeric(8,2)  # by accord
        data_tests:
          - accord.range:  # by accord
              name: accord_separate_block__amount_range
              arguments: {min: 0}
              config: {severity: error, tags: [accord]}
