"""The views: ipywidgets controls around one live board. They hold no statistics."""
