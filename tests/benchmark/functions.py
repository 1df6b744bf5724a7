"""labkit's functions beside R's, turn about, on the same tables. Each pair of answers must agree."""

import shutil
import subprocess
import tempfile
import threading
from pathlib import Path
from statistics import median

import numpy as np
from sklearn.linear_model import LassoLarsCV
from sklearn.preprocessing import scale
from tables import correlated
from timing import once, row, versus, versus_heading

import labkit as lk
from labkit.formula.terms import parse
from labkit.regression.resampling import draw_folds

PATIENCE = 60  # seconds
STEP = "step(lm(y ~ 1, d), reformulate(setdiff(names(d), 'y')), trace = 0)"
DIAGNOSTICS = (
    """list(hatvalues(f), rstandard(f), rstudent(f), cooks.distance(f), dffits(f), covratio(f), dfbetas(f), vif(f))"""
)
BOOTSTRAP = """{ x <- as.matrix(d[1:10]); chosen <- numeric(10)
  for (b in 1:1000) { rows <- drawn[b, ]; s <- regsubsets(x[rows, ], d$y[rows], method = 'forward', nvmax = 10)
    size <- which(c(diff(100 * log(s$rss) + log(100) * (1:11)) >= 0, TRUE))[1] - 1
    terms <- s$vorder[seq_len(size) + 1] - 1; chosen[terms] <- chosen[terms] + 1 }
  chosen }"""


class R:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.process = subprocess.Popen(
            ["R", "--slave", "--vanilla"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.ask("suppressMessages({library(car); library(leaps); library(glmnet)})")

    def ask(self, code, answer="0"):
        """Milliseconds, and the numbers of `answer`, in which `out` is the code's value. None if R took too long."""
        timed = f"t0 <- Sys.time(); out <- {code}; ms <- 1000 * as.numeric(Sys.time() - t0, units = 'secs')"
        self.process.stdin.write(f"{{ {timed}; cat(sprintf('%.15g', c(ms, {answer})), '\\n') }}\n")
        self.process.stdin.flush()
        (alarm := threading.Timer(PATIENCE, self.process.kill)).start()
        numbers, waited_out = self.process.stdout.readline().split(), alarm.finished.is_set()
        alarm.cancel()
        assert numbers or waited_out or self.process.wait() < 0, f"R failed on {code}"
        return (float(numbers[0]), np.array(numbers[1:], float)) if numbers else None

    def give(self, table):
        table.to_numpy().T.tofile(path := self.folder / "table")
        columns = ", ".join(f"'{name}'" for name in table.columns)
        self.ask(
            f"d <- setNames(as.data.frame(matrix(readBin('{path.as_posix()}', 'double', {table.size}), "
            f"{len(table)})), c({columns}))"
        )


def race(r, work, target, shape, ours, theirs, repeats=3, seeds=5, before=lambda table: table, **options):
    """`ours` is a call and a function from its result to numbers. `theirs` is the same as R code."""
    times = [], []
    for seed in range(seeds):
        r.give(table := correlated(*shape, seed, **options))
        for _ in range(repeats + (seed == 0)):
            argument = before(table)
            spent, result = once(lambda argument=argument: ours[0](argument))
            times[0].append(spent)
            if (answer := r.ask(*theirs)) is None:
                rest = [
                    once(lambda other=other: ours[0](correlated(*shape, other, **options)))[0]
                    for other in range(1, seeds)
                ]
                return versus(work, [spent, *rest], [1000.0 * PATIENCE], target, at_least=True)
            times[1].append(answer[0])
            np.testing.assert_allclose(ours[1](result), answer[1], 1e-7, 1e-10, err_msg=work)
    return versus(work, times[0][1:], times[1][1:], target)


def race_lasso(r, n):
    """glmnet is given the same folds. It stops short of the exact slopes, so it need only be close."""
    fold, times = draw_folds(n, 10, 0), {"ours": [], "cv.glmnet": [], "LassoLarsCV": []}
    for seed in range(5):
        table = correlated(n, 50, seed, pattern="equal" if seed % 2 else "ar")
        x, y = scale(table.iloc[:, :50].to_numpy()), table.y.to_numpy()
        r.give(table.assign(fold=fold + 1.0))
        r.ask("x <- as.matrix(d[1:50])")
        for _ in range(3):
            spent, model = once(lambda table=table: lk.shrink("y ~ .", table))
            theirs, least = r.ask("cv.glmnet(x, d$y, foldid = d$fold)", "min(out$cvm)")
            np.testing.assert_allclose(model.cross_validation().rmse.min() ** 2, least, 1e-3)
            other = once(lambda x=x, y=y: LassoLarsCV(cv=10).fit(x, y))[0]
            for each, took in zip(times.values(), (spent, theirs, other), strict=True):
                each.append(took)
    faster = min(("cv.glmnet", "LassoLarsCV"), key=lambda name: median(times[name]))
    versus(f"Lasso with 10 folds, n = {n:,}, k = 50; the faster peer is {faster}", times["ours"], times[faster], 2)


def diagnose(fit):
    return fit.influence(), fit.dfbetas(), fit.vif()


def cold(table):
    parse.cache_clear()
    return table


def run():
    if not shutil.which("R"):
        return print("Skipped: R is not installed.")
    with tempfile.TemporaryDirectory() as folder:
        r = R(folder)
        versus_heading()
        table = (lambda table: lk.ols("y ~ .", table).coefficients(), lambda result: result.std_error)
        lm = "summary(lm(y ~ ., d))$coefficients", "out[, 2]"
        sizes = [((32, 4), 40), ((1000, 10), 20), ((100_000, 20), 2)]
        for (shape, repeats), target in zip(sizes, (2, 2, 5), strict=True):
            race(r, "Formula to coefficient table, n = {:,}, k = {}".format(*shape), target, shape, table, lm, repeats)
        race(r, "The same, with a formula not seen before, n = 32", None, (32, 4), table, lm, 20, before=cold)

        def fit_both(table):
            r.ask("f <- lm(y ~ ., d)")
            return lk.ols("y ~ .", table)

        for (shape, repeats), target in zip(sizes, (2, 5, 10), strict=True):
            ours = diagnose, lambda result: [*result[0].cooks_d[:9], *result[1].iloc[0], *result[2].vif]
            theirs = DIAGNOSTICS, "out[[4]][1:9], out[[7]][1, ], out[[8]]"
            race(
                r,
                f"Influence, DFBETAS and VIF, n = {shape[0]:,}",
                target,
                shape,
                ours,
                theirs,
                repeats,
                before=fit_both,
            )
        ours = lambda table: lk.stepwise("y ~ .", table, "aic").steps(), lambda steps: steps.ss_resid.iloc[-1]
        for k, target in ((15, 30), (50, 100)):
            race(
                r,
                f"Stepwise by AIC, with its steps, n = 1,000, k = {k}",
                target,
                (1000, k),
                ours,
                (STEP, "deviance(out)"),
            )
        ours = lambda table: lk.all_subsets("y ~ .", table), lambda models: [len(models) - 1, models.ss_resid[1:].sum()]
        theirs = (
            "regsubsets(y ~ ., d, nvmax = 15, nbest = 6435, really.big = TRUE)$ress[-1, ]",
            "sum(out < 1e30), sum(out[out < 1e30])",
        )
        race(r, "All subsets, with PRESS, k = 15", 3, (1000, 15), ours, theirs, 1)
        drawn = Path(folder, "drawn")
        (np.random.default_rng(0).integers(100, size=(1000, 100)) + 1.0).T.tofile(drawn)
        r.ask(f"drawn <- matrix(readBin('{drawn.as_posix()}', 'double', 1e5), 1000)")
        ours = (
            lambda table: lk.bootstrap_selection("y ~ .", table, method="forward", criterion="bic"),
            lambda result: result.terms()["count"],
        )
        race(r, "1,000 bootstrap selections, n = 100, k = 10", 5, (100, 10), ours, (BOOTSTRAP, "out"))
        ours = lambda table: lk.best_subsets("y ~ .", table), lambda models: models.ss_resid[1:]
        theirs = "regsubsets(y ~ ., d, nvmax = 50, really.big = TRUE)", "out$ress[-1]"
        race(r, "Best of each size, k = 30", 10, (1000, 30), ours, theirs)
        race(r, "The same, with y pure noise", None, (1000, 30), ours, theirs, 1, noise_only=True)
        race(r, "The same, with equal correlations", None, (1000, 30), ours, theirs, 1, pattern="equal")
        for n in (1000, 20_000):
            race_lasso(r, n)
        race(r, "Best of each size, k = 40", 100, (1000, 40), ours, theirs, 1)
        r.process.kill()
        factors = correlated(1000, 20)
        factors[[f"g{each}" for each in range(6)]] = np.random.default_rng(0).choice(list("abcd"), (1000, 6))
        return row(
            "Best of each size, 20 numbers and 6 factors",
            once(lambda: lk.best_subsets("y ~ .", factors))[0],
            "",
            "",
            "",
        )
