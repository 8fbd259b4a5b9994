-- Written by `accord generate` from a contract. Edit that, not this file.
{{ config(materialized='table', contract={'enforced': false}, tags=['accord']) }}

{{ accord.rejected_rows(ref('separate_quarantine'), [
  {'name': 'customer_id.references', 'test': 'references', 'column_name': 'customer_id', 'to': ref('customers'), 'to_field': 'id'},
  {'name': 'amount.range', 'test': 'range', 'column_name': 'amount', 'min': 0, 'multiple_of': 0.5},
  {'name': 'status.enum', 'test': 'enum', 'column_name': 'status', 'values': ['paid', {'json': '"\\u007b\\u007b open \\u007d\\u007d"'}]},
  {'name': 'status.length', 'test': 'length', 'column_name': 'status', 'max': 4},
  {'name': 'status.pattern', 'test': 'pattern', 'column_name': 'status', 'pattern': '^[a-z]+$'},
  {'name': 'email.format', 'test': 'format', 'column_name': 'email', 'format': 'email'},
  {'name': 'region.not_null', 'test': 'required', 'column_name': 'region'},
  {'name': 'sizes.items', 'test': 'array_items', 'column_name': 'sizes', 'max': 2, 'distinct': True},
  {'name': 'sizes[].range', 'test': 'range', 'column_name': 'sizes[]', 'max': 5},
  {'name': 'ordered_at.range', 'test': 'range', 'column_name': 'ordered_at', 'max': 'now', 'timezone': 'Europe/Berlin'},
  {'name': 'paid_for', 'test': 'expression', 'sql': 'amount > 0;', 'row_filter': 'id < 5'},
]) }}
