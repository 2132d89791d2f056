"""Pictures, Graphviz, rules, code, predictions and the report."""
