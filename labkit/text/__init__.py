"""Results in words and as printed tables."""
