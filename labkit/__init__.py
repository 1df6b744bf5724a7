"""Jupyter widgets and lessons for teaching regression model selection."""

from labkit.data.bundled import load_dataset
from labkit.errors import LabkitError
from labkit.regression.anova import compare
from labkit.regression.fit import Fit, ols
from labkit.regression.path import Path, backward, forward, stepwise
