"""Single files that show an analysis where there is no Python."""
