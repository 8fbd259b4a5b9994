"""Contracts in production: what the history says of them."""
