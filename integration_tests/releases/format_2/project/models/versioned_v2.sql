{{ amounts('total') }}
