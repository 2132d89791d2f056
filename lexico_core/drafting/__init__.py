"""Weigh the evidence in a table, and write the verdicts into a study."""
