"""`accord report`: a static catalog that opens from disk."""
