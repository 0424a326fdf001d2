"""Saying which of a row's inputs something is true of."""

import numpy as np
import pandas as pd


def marked_names(marks: pd.DataFrame) -> pd.Series:
    """For each row, the names of the columns in which it is true."""
    names = np.full(len(marks), "", dtype=object)
    for name, marked in marks.items():
        names[marked.to_numpy(bool)] += f" {name}"
    return pd.Series(names, index=marks.index, dtype="str").str.lstrip()
