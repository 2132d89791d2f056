"""Read other people's cells as a study read its own, for predictions and for exported code."""
