"""Clerical review. `evidence`, `ranking`, `sampling` and `consistency` work on plain data, and need no Django."""
