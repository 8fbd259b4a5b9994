"""`accord notify`: what to say, to whom, and how it gets there."""
