"""Readers and writers of contract files. `registry` finds each format's folder."""
