"""`lexico compare`."""
