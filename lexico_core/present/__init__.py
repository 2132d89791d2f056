"""Words, tables and SVG, for the pages and the report alike."""
