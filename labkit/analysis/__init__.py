"""The state of one investigation, which every view shows and changes."""
