"""Each view as a value and pure functions of it. `screen.py` says how. Nothing here knows of widgets."""
