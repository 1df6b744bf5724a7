"""The host that puts any view into a notebook, with ipywidgets. It knows no particular view."""
