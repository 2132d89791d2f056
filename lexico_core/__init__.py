"""Recency-aware decision trees for longitudinal data."""
