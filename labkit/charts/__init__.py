"""Pure functions from results to descriptions of what to draw, and the matplotlib renderer for those descriptions."""
