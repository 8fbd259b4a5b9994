-- Written by `accord generate` from a contract. Edit that, not this file.
{{ config(materialized='table', contract={'enforced': false}, tags=['accord']) }}

{{ accord.rejected_rows(ref('combined_quarantine'), [
  {'name': 'id.not_null', 'test': 'required', 'column_name': 'id'},
  {'name': 'amount.range', 'test': 'range', 'column_name': 'amount', 'min': 0},
]) }}
