"""Stopwatches, and the printed rows."""

import time
from statistics import median


def once(work):
    """Milliseconds, and the result."""
    started = time.perf_counter()
    result = work()
    return 1000 * (time.perf_counter() - started), result


def typical(work, repeats=5):
    return median(once(work)[0] for _ in range(repeats))


def row(*cells):
    print(
        "|",
        " | ".join(f"{cell:,.{2 if cell < 10 else 0}f}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def heading(*names):
    row(*names)
    print("|---" * len(names) + "|")


def versus_heading():
    heading("Work", "labkit, ms", "Peer, ms", "Ratio", "Target")


def versus(work, ours, theirs, target=None, at_least=False):
    ratio, over = median(theirs) / median(ours), "over " * at_least
    verdict = "" if target is None else f"{target}×" + ", missed" * (ratio < target)
    row(
        work,
        median(ours),
        f"{over}{median(theirs):,.{2 if median(theirs) < 10 else 0}f}",
        f"{over}{ratio:.1f}×",
        verdict,
    )
