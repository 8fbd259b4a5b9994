"""`accord selfcheck`: the rule suite and `block`, run on the user's own warehouse."""
