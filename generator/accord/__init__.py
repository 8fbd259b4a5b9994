"""Accord: data contracts that dbt enforces. The command line is the public interface."""
