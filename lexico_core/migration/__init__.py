"""Finish opening an older study, which needs its data. `older.py` has rewritten its file before that."""
