"""Jupyter widgets and lessons for teaching regression model selection."""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported when it is first used, so that a command or a plain
# fit does not wait for the widgets.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
