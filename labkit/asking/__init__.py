"""Questions in a running lesson: the widgets, and keeping their answers."""
