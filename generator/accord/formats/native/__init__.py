"""The main spelling of Accord's own format."""
