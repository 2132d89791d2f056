"""Files, the names of their columns, the grid of waves, and the examples."""
