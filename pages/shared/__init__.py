"""Session state, widgets and the tree view, for all pages."""
