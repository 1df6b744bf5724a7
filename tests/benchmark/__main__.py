"""Time labkit beside its peers: python tests/benchmark [PART ...]

functions  fitting and searching, beside R         clicks   a click to its paint, beside interact + statsmodels
grading    300 notebooks, beside otter-grader      actions  every view and kind of action, at three sizes
others     lessons, files, reports and commands    growth   time and memory against rows, and leaks
web        building and opening the web edition    hub      30 students on JupyterHub
"""

import importlib
import os
import sys
from pathlib import Path

PARTS = ("functions", "clicks", "grading", "actions", "others", "growth", "web", "hub")

if __name__ == "__main__":
    os.environ.update(dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    tests = Path(__file__).resolve().parents[1]
    sys.path += [str(tests), str(tests / "browser")]
    os.environ["PYTHONPATH"] = str(tests / "benchmark")  # for the kernels
    if set(sys.argv[1:]) - set(PARTS):
        sys.exit(__doc__)
    for part in sys.argv[1:] or PARTS:
        print(f"\n## {part}\n", flush=True)
        importlib.import_module(part).run()
