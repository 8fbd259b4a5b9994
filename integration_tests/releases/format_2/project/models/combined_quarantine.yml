# Lines marked "by accord" come from a contract. Edit that, then run `accord generate`.
models:  # by accord
  - name: combined_quarantine
    config:
      contract:
        enforced: true  # by accord
      meta:
        owner: sales  # by accord
        accord:  # by accord
          contract: combined_quarantine
          version: 1.0.0
          owner: {team: sales}
          fingerprints: |-
            accord_combined_quarantine__id_not_null: f7366eb238
            accord_combined_quarantine__amount_range: fd1f0526f5
            accord_combined_quarantine__row_count: f85e37f7e3
            accord_combined_quarantine__max_rejected: fe71aa218f
            build: f2ee3582fb
    data_tests:
      - accord.rejected_share:  # by accord
          name: accord_combined_quarantine__max_rejected
          arguments: {valid: ref('combined_quarantine_valid'), max: 0}
          config: {severity: error, tags: [accord]}
      - accord.scan:  # by accord
          name: accord_combined_quarantine__scan
          arguments:
            contract_file: contracts/combined_quarantine.yml
            rules:
              accord_combined_quarantine__id_not_null: {test: required, line: 4, column_name: id, severity: warn}
              accord_combined_quarantine__amount_range: {test: range, line: 5, column_name: amount, min: 0, severity: warn}
              accord_combined_quarantine__row_count: {test: row_count, line: 7, min: 10, tags: [accord_volume]}
          config:
            severity: error
            error_if: '> 0 and max(stops) = 1'
            tags: [accord]
    columns:
      - name: id
        data_type: integer  # by accord
      - name: amount
        data_type: numeric(8,2)  # by accord
