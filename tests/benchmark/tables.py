"""Seeded data to time on."""

import numpy as np
import pandas as pd

MIXED = "y ~ dose * site + age + log(income) + score + smoker"


def correlated(n, k, seed=0, noise_only=False, pattern="ar"):
    """AR(0.7) or equally correlated predictors. Every third coefficient is 1, and R² is 0.7."""
    rng, apart = np.random.default_rng(seed), np.abs(np.subtract.outer(np.arange(k), np.arange(k)))
    correlation = 0.7**apart if pattern == "ar" else np.where(apart, 0.5, 1)
    x, slopes = rng.normal(size=(n, k)) @ np.linalg.cholesky(correlation).T, 1.0 * (np.arange(k) % 3 == 0)
    y = x @ slopes * (not noise_only) + rng.normal(size=n) * np.sqrt(slopes @ correlation @ slopes * 3 / 7)
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


def mixed(n, seed=1):
    """Factors, an interaction, a log and heavy-tailed errors."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"dose": rng.gamma(4, size=n), "age": rng.integers(18, 90, n), "income": rng.lognormal(10, 1, n)}
    )
    table = table.assign(
        site=rng.choice(list("ABCD"), n), smoker=rng.random(n) < 0.3, score=table.age / 9 + rng.normal(size=n)
    )
    return table.assign(y=60 + table.dose * (1 + (table.site == "B")) + table.age / 20 + 2 * rng.standard_t(5, n))


def two_groups(n, seed=2):
    """Shaped like the alcohol study, with two cases far out at the end."""
    rng = np.random.default_rng(seed)
    gastric, sex = (
        np.append(rng.uniform(0.8, 3, n - 2), [5.2, 4.1]),
        np.append(rng.choice(["Male", "Female"], n - 2), ["Male"] * 2),
    )
    metabol = gastric * np.where(sex == "Male", 1.6, 0.7) + rng.normal(size=n) + 5 * (gastric == 4.1)
    return pd.DataFrame({"Metabol": metabol, "Gastric": gastric, "Sex": sex}, range(1, n + 1))
