{{ amounts() }}
