"""SubsetExplorer."""
