# Lines marked "by accord" come from a contract. Edit that, then run `accord generate`.
models:  # by accord
  - name: versioned
    versions:
      - v: 1
        defined_in: versioned  # by accord
        deprecation_date: '2099-01-01'  # by accord
        config:
          alias: versioned  # by accord
          contract:
            enforced: true  # by accord
          meta:
            accord:  # by accord
              contract: versioned
              version: 1.0.0
              status: deprecated
              sunset: '2099-01-01'
              fingerprints: |-
                accord_versioned_v1__amount_range: f976f60229
                build: f2ee3582fb
        columns:
          - name: id
            data_type: integer  # by accord
          - name: amount
            data_type: numeric(8,2)  # by accord
            data_tests:
              - accord.range:  # by accord
                  name: accord_versioned_v1__amount_range
                  arguments: {min: 0}
                  config: {severity: error, tags: [accord]}
      - v: 2
        config:
          contract:
            enforced: true  # by accord
          meta:
            accord:  # by accord
              contract: versioned
              version: 2.0.0
              fingerprints: |-
                accord_versioned_v2__total_range: f8ec34dcad
                accord_versioned_v2__last_run: f63c666e2f
                build: f0e5575dfa
        data_tests:
          - accord.row_count_delta:  # by accord
              name: accord_versioned_v2__last_run
              arguments: {max_decrease: 10%}
              config: {severity: error, tags: [accord, accord_volume]}
        columns:
          - name: id
            data_type: integer  # by accord
          - name: total
            data_type: numeric(8,2)  # by accord
            data_tests:
              - accord.range:  # by accord
                  name: accord_versioned_v2__total_range
                  arguments: {min: 0}
                  config: {severity: error, tags: [accord]}
