"""Users' own tables, in the tidy layouts."""

from pathlib import Path

import numpy as np
import pandas as pd

from qhealth.errors import InputError
from qhealth.schema import Column
from qhealth.sources.heat import cells
from qhealth.sources.heat.geography import PROVINCES
from qhealth.sources.heat.merge import in_order, row_keys
from qhealth.sources.heat.tables import (
    AGES,
    CLIMATE,
    COUNTED_MONTHS,
    COUNTRIES,
    EVENTS,
    OBSERVED,
    SEXES,
    Country,
    Layout,
)
from qhealth.sources.table_file import TableFile, read_table
from qhealth.sources.table_values import parse_columns

_KEY_PARSERS = {"area": cells.codes, "region": cells.codes, "year": cells.years, "date": cells.dates}
_COUNTRY = Column(name="country", kind="category", levels=COUNTRIES)
# Catalonia's other three provinces share their codes with Colorado, Illinois and Massachusetts.
_ONLY_A_PROVINCE = "43"


def read_tidy(path: Path, layout: Layout, country: Country | None = None) -> pd.DataFrame:
    """A checked table, sorted by its keys. `country` sets the months of yearly totals that do not state them."""
    file, key_columns = _open(path, layout)
    if file.cells.empty:
        raise InputError(f"{path} has a header, but no rows.")
    keys = {key: _KEY_PARSERS[key](file, column) for key, column in key_columns.items()}
    given = [column for column in (*layout.values, *layout.optional) if column.name in file.cells]
    table = cells.numbers(file, given, "float32" if layout is CLIMATE else "float64").assign(**keys)

    if layout is CLIMATE:
        _check_climate(file, table)
    elif layout is EVENTS:
        table = _with_months(file, table, country or country_of_events(path))
    elif layout is OBSERVED:
        table = _with_days(file, table, key_columns["date"])
    elif "pop_total" in table:
        _check_population(file, table)
    return _once_each(file, layout.typed(table), layout, key_columns[layout.keys[-1]])


def country_of_events(path: Path) -> Country | None:
    """None if the regions could be states or provinces, and no `country` column says which."""
    file = read_table(path, ["region", "year", "events"], ["country"])
    if "country" in file.cells:
        named = set(parse_columns(file, [_COUNTRY])["country"].dropna())
        if len(named) > 1:
            raise InputError(f"{path} holds the totals of both countries. Give each a file of its own.")
        if named:
            return "us" if named == {"us"} else "catalonia"
    regions = set(cells.codes(file, "region"))
    if _ONLY_A_PROVINCE in regions:
        return "catalonia"
    return None if regions <= set(PROVINCES) else "us"


def unknown_country(path: Path) -> InputError:
    return InputError(
        f"The regions in {path} could be US states or Catalan provinces. Add a column `country`, with us or catalonia."
    )


def _open(path: Path, layout: Layout) -> tuple[TableFile, dict[str, str]]:
    """The file, and the column that holds each key."""
    keys = {key: key for key in layout.keys}
    values, optional = [column.name for column in layout.values], [column.name for column in layout.optional]
    if layout is not OBSERVED:
        return read_table(path, [*keys, *values], optional, numbers=layout.value_names), keys
    file = read_table(path, ["area", *values], ["date", "week_start", *optional])
    if "date" not in file.cells and "week_start" not in file.cells:
        raise InputError(f"{path} has no column for date (daily counts) or week_start (weekly counts).")
    return file, keys if "date" in file.cells else keys | {"date": "week_start"}


def _check_climate(file: TableFile, table: pd.DataFrame) -> None:
    if (inverted := table["tmin_c"].gt(table["tmax_c"])).any():
        raise file.error(inverted.rename("tmin_c"), "is above that day's tmax_c")
    for name, ceiling, cause in (("vp_pa", 60, "hPa or kPa; give Pa"), ("rh_pct", 1, "a fraction; give per cent")):
        if name in table and table[name].max() <= ceiling:
            raise file.error(table[name].notna(), f"seems to be {cause}")


def _check_population(file: TableFile, table: pd.DataFrame) -> None:
    total = table["pop_total"]
    for parts in (SEXES, AGES):
        # Room for parts that were rounded, or scaled from another year's shares.
        if (apart := (table[list(parts)].sum(axis=1, skipna=False) - total).abs() > 0.02 * total + 5).any():
            raise file.error(apart.rename("pop_total"), f"is not the sum of {', '.join(parts)}")


def _with_months(file: TableFile, table: pd.DataFrame, country: Country | None) -> pd.DataFrame:
    for name in table.columns.difference(list(EVENTS.keys)):
        cells.check_whole(file, table[name])
    table = table.reindex(columns=list(EVENTS.types))
    first, last = table["first_month"], table["last_month"]
    if (first.isna() != last.isna()).any():
        raise InputError(f"{file.path} must give both first_month and last_month in a row, or neither.")
    if (backwards := first.gt(last)).any():
        raise file.error(backwards.rename("first_month"), "comes after last_month")
    if first.notna().all():
        return table
    if country is None:
        raise unknown_country(file.path)
    return table.fillna(dict(zip(("first_month", "last_month"), COUNTED_MONTHS[country], strict=True)))


def _with_days(file: TableFile, table: pd.DataFrame, date_column: str) -> pd.DataFrame:
    cells.check_whole(file, table["events"])
    distinct = table.drop_duplicates(["area", "date"]).sort_values(["area", "date"])
    gaps = distinct.groupby("area")["date"].diff(-1).dt.days.abs().dropna()
    if "days" not in table:
        if date_column == "date" and len(gaps) and (gaps % 7 == 0).all():
            raise InputError(
                f"The dates in {file.path} are whole weeks apart. For weekly counts, name the column week_start "
                "and give each week's first day; for daily ones, add a column `days` of 1."
            )
        table = table.assign(days=1 if date_column == "date" else 7)
    if (other := ~table["days"].isin([1, 7])).any():
        raise file.error(other, "is neither 1 nor 7")
    if (overlaps := gaps.reindex(table.index) < table["days"]).any():
        raise file.error(overlaps.rename(date_column), "starts a week that overlaps the area's next count")
    return table


def _once_each(file: TableFile, table: pd.DataFrame, layout: Layout, last_key_column: str) -> pd.DataFrame:
    """Sort the rows and drop exact repeats."""
    if not in_order(table, layout.keys):
        keys = row_keys(table, layout.keys)
        order = np.argsort(keys, kind="stable")
        table, keys = table.iloc[order], keys[order]
        if (repeats := np.diff(keys, prepend=-1) == 0).any():
            rivals = table[repeats | np.roll(repeats, -1)].drop_duplicates()
            if (clash := rivals.duplicated(list(layout.keys))).any():
                cause = f"repeats an earlier row's {' and '.join(layout.keys)} with other values"
                raise file.error(clash.rename(last_key_column), cause)
            table = table[~repeats]
    return table.reset_index(drop=True)
