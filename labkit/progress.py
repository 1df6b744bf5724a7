"""A progress bar that appears only once the work has turned out to be slow."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

QUIET_SECONDS = 1.5


class _Bar(tqdm):  # type: ignore[type-arg]
    monitor_interval = 0  # or it would start a thread


@contextmanager
def progress(what: str) -> Iterator[Callable[[float], object]]:
    """Gives a function to call with each further share of the work that is done."""
    layout = "{desc}: {percentage:3.0f}% |{bar}| {elapsed}"
    # The total is a hair over 1, because tqdm warns if rounding takes the shares past it.
    with _Bar(
        desc=what, total=1.000001, delay=QUIET_SECONDS, miniters=0, mininterval=0.3, leave=False, bar_format=layout
    ) as bar:
        yield bar.update
