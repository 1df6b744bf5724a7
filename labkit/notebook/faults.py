"""An exception in a widget's callback shows nothing on the page. So each is caught, and told in words."""

import logging

from labkit.errors import LabkitError


def explain(error: Exception) -> str:
    if isinstance(error, LabkitError):
        return str(error)
    logging.getLogger("labkit").error("A view met an unexpected exception.", exc_info=error)
    return f"labkit has a fault here: {error!r}"
