{{ orders() }}
