"""The datasets that ship with labkit."""

from dataclasses import dataclass, field

import pandas as pd

from labkit.data.folders import bundled
from labkit.errors import require_choice


@dataclass(frozen=True)
class Dataset:
    formula: str  # a first one to try
    units: dict[str, str]
    source: str
    levels: dict[str, list[str]] = field(default_factory=dict)  # the reference level comes first


DATASETS = {
    "mammal_brain": Dataset(
        formula="log(Brain) ~ log(Body) + log(Gestation) + log(Litter)",
        units={"Brain": "g", "Body": "kg", "Gestation": "days", "Litter": "young per litter"},
        source="Sacher and Staffeldt (1974), as tabulated in Ramsey and Schafer, The Statistical Sleuth, case 9.2",
    ),
    "alcohol_metabolism": Dataset(
        formula="Metabol ~ Gastric * Sex",
        units={"Metabol": "mmol/litre-hour", "Gastric": "µmol/min/g"},
        source="Frezza et al. (1990), as tabulated in Ramsey and Schafer, The Statistical Sleuth, case 11.1",
        levels={"Sex": ["Male", "Female"], "Alcohol": ["Non-alcoholic", "Alcoholic"]},
    ),
    "hald_cement": Dataset(
        formula="y ~ x1 + x2 + x3 + x4",
        units={"y": "cal/g", "x1": "%", "x2": "%", "x3": "%", "x4": "%"},
        source="Woods, Steinour and Starke (1932)",
    ),
    "stack_loss": Dataset(
        formula="Loss ~ Air + Temperature + Acid",
        units={"Loss": "0.1% of the ammonia"},
        source="Brownlee (1965), Statistical Theory and Methodology in Science and Engineering",
    ),
    "cherry_trees": Dataset(
        formula="Volume ~ Diameter + Height",
        units={"Volume": "cubic feet", "Diameter": "inches", "Height": "feet"},
        source="Ryan, Joiner and Ryan (1976), The Minitab Student Handbook",
    ),
    "car_mileage": Dataset(
        formula="Mileage ~ Weight + Power + Displacement + Cylinders",
        units={
            "Mileage": "miles per US gallon",
            "Weight": "1,000 lb",
            "Power": "hp",
            "Displacement": "cubic inches",
            "Seconds": "s",
        },
        source="Motor Trend (1974), as tabulated by Henderson and Velleman (1981), Biometrics 37",
    ),
    "anscombe": Dataset(formula="y1 ~ x1", units={}, source="Anscombe (1973), The American Statistician 27"),
}


def load_dataset(name: str) -> pd.DataFrame:
    """A fresh copy of a built-in table.

    Parameters
    ----------
    name : str
        "mammal_brain", "alcohol_metabolism", "hald_cement", "stack_loss", "cherry_trees", "car_mileage" or "anscombe".

    Returns
    -------
    pandas.DataFrame
        Indexed by case label. Its `attrs` hold the units and the source.

    Examples
    --------
    >>> list(lk.load_dataset("hald_cement").columns)
    ['y', 'x1', 'x2', 'x3', 'x4']
    """
    require_choice("dataset", name, DATASETS)
    dataset = DATASETS[name]
    table = pd.read_csv(bundled("datasets") / f"{name}.csv", index_col=0)
    for column, levels in dataset.levels.items():
        table[column] = pd.Categorical(table[column], levels)
    table.attrs = {"units": dict(dataset.units), "source": dataset.source}
    return table
