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
          owner: {team: sales}
          fingerprints: |-
            accord_separate_quarantine__id_not_null: f7366eb238
            accord_separate_quarantine__amount_range: fd1f0526f5
            accord_separate_quarantine__row_count: f85e37f7e3
            accord_separate_quarantine__max_rejected: fc1fa7a0a9
            build: f2ee3582fb
    data_tests:
      - accord.row_count:  # by accord
          name: accord_separate_quarantine__row_count
          arguments: {min: 10}
          config: {severity: error, tags: [accord, accord_volume]}
      - accord.rejected_share:  # by accord
          name: accord_separate_quarantine__max_rejected
          arguments: {valid: ref('separate_quarantine_valid'), max: 1}
          config: {severity: error, tags: [accord]}
    columns:
      - name: id
        data_type: integer  # by accord
        data_tests:
          - not_null:  # by accord
              name: accord_separate_quarantine__id_not_null
              config: {severity: warn, tags: [accord]}
      - name: amount
        data_type: numeric(8,2)  # by accord
        data_tests:
          - accord.range:  # by accord
              name: accord_separate_quarantine__amount_range
              arguments: {min: 0}
              config: {severity: warn, tags: [accord]}
