"""Compare trees, explain a split, evaluate and sweep."""
