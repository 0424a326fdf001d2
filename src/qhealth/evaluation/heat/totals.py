"""Predictions summed by region and year: the one check of a synthesised target against what was really counted."""

import pandas as pd

# Rows hold a little less than the total where a day's weather is missing or the total counts the winter too.
_MAX_SHORTFALL = 0.05


def yearly_totals(rows: pd.DataFrame, predicted: pd.DataFrame, published: pd.DataFrame | None) -> pd.DataFrame:
    """`observed` and each column of `predicted`, summed by region and year.

    With `published` totals, a region's year is kept only if its rows stand for the total, and is scaled up to it.
    """
    sums = predicted.assign(observed=rows["events"]).groupby([rows["region"], rows["year"]]).sum()
    if published is not None:
        held = sums["observed"] / published.set_index(["region", "year"])["events"].reindex(sums.index)
        sums = sums.div(held, axis=0)[(held - 1).abs() <= _MAX_SHORTFALL]
    return sums[sums["observed"] > 0]


def total_errors(observed: pd.Series, predicted: pd.Series) -> dict[str, float]:
    error = (predicted - observed).abs()
    return {"mae": error.mean(), "mean_relative_error": (error / observed).mean()}
