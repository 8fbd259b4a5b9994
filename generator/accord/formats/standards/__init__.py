"""The Open Data Contract Standard (ODCS) and the older Data Contract Specification (DCS)."""
