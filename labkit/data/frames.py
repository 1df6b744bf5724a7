"""Tables from other libraries, such as Polars and Arrow, as pandas tables."""

from typing import Any

import pandas as pd


def as_pandas(table: object) -> Any:
    """Anything that is not such a table comes back as it is."""
    if isinstance(table, pd.DataFrame | pd.Series | str) or table is None:
        return table
    import narwhals  # slow to import

    frame = narwhals.from_native(table, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, narwhals.DataFrame):
        return table
    if frame.implementation.is_pyarrow():
        return frame.to_pandas()
    # Polars needs pyarrow for its own to_pandas, and a student may not have that.
    columns: dict[str, Any] = {column.name: column.to_numpy() for column in frame.iter_columns()}
    for name, dtype in frame.schema.items():
        if isinstance(dtype, narwhals.Enum):
            columns[name] = pd.Categorical(frame[name].to_list(), dtype.categories)
    return pd.DataFrame(columns)
