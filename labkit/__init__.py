"""Jupyter widgets and lessons for teaching regression model selection."""

import lazy_loader

from labkit.habits import OF_THE_PACKAGE as _OTHERS_NAMES

# The public names are listed in __init__.pyi. Each is imported when it is first used, so that a command or a plain
# fit does not wait for the widgets.
_find, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name in _OTHERS_NAMES:
        raise AttributeError(f"labkit has no {name}. {_OTHERS_NAMES[name]}")
    return _find(name)
