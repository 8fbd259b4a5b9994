"""Readers and writers of contract files."""
