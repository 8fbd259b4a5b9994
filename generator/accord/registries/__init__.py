"""Schema registries. Each kind has a module of its name, which defines SUBJECT."""
