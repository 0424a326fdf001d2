"""From the cells of a heat table to codes, dates and numbers. Each distinct cell is parsed once."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from qhealth.errors import InputError
from qhealth.schema import Column
from qhealth.sources.heat.geography import current_fips
from qhealth.sources.table_file import TableFile
from qhealth.sources.table_values import parse_columns, plain_text

# How publishers write a value that is withheld or unknown: words, Idescat's dots, "<5", and fill values.
_WITHHELD = r"suppressed|unstable|no data|not collected|n|\(x\)|\.\.+|\*+|<\s*\d+|-99[.,]9|-9999?([.,][09]+)?|-\d{9}"
_TIME_OF_DAY = r"[t ]\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]m|z|[+-]\d\d:?\d\d)?$"
_DATE_FORMATS = (
    *("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%b-%d-%Y", "%d-%B-%Y", "%B-%d-%Y"),
    *("%d-%m-%y", "%m-%d-%y", "%y-%m-%d", "%d-%b-%y"),
)


def codes(file: TableFile, column: str) -> pd.Series:
    """Categories, with the leading zeros that spreadsheets drop: up to two digits become two, four become five."""

    def parse(part: TableFile) -> pd.DataFrame:
        cells = part.cells[column]
        if (other := plain_text(cells).fillna("total").isin(["total", "totals", "grand total"])).any():
            raise part.error(other, "is not a code")
        text = cells.astype("str").str.strip().str.replace(r"^(?:'|=\")?(\d+)(?:\"|[.,]0+)?$", r"\1", regex=True)
        # A spreadsheet's number format may group a county's digits.
        text = text.str.replace("^([0-9]{1,2})[.,' \u00a0\u202f]([0-9]{3})$", r"\1\2", regex=True)
        text = text.mask(text.str.fullmatch(r"\d"), text.str.zfill(2))
        return text.mask(text.str.fullmatch(r"\d{4,5}"), current_fips(text)).astype("category").to_frame()

    return _by_distinct(file, [column], parse)[column]


def dates(file: TableFile, column: str) -> pd.Series:
    """Day and month are told apart by the whole column, which is refused if it reads both ways."""
    if is_datetime64_any_dtype(cells := file.cells[column]):
        if cells.isna().any():
            raise file.error(cells.isna(), "is not a date")
        return pd.Series(cells.dt.tz_localize(None).dt.normalize(), dtype="datetime64[s]")
    return _by_distinct(file, [column], lambda part: _parse_dates(part, column).to_frame())[column]


def years(file: TableFile, column: str) -> pd.Series:
    text = plain_text(file.cells[column]).str.replace(r"^(\d)[., ']?(\d{3})([.,]0+)?$", r"\1\2", regex=True)
    if (other := ~text.str.fullmatch(r"(18|19|20|21)\d\d")).any():
        raise file.error(other, "is not a year")
    return text.astype("int64")


def numbers(file: TableFile, columns: Sequence[Column], dtype: str = "float64") -> pd.DataFrame:
    """Checked against each column's range, with NaN for whatever is withheld."""

    def parse(part: TableFile, columns: Sequence[Column]) -> pd.DataFrame:
        cells = pd.DataFrame(
            {column.name: _without_withheld(part.cells[column.name]) for column in columns}, copy=False
        )
        return parse_columns(replace(part, cells=cells), columns).astype(np.dtype(dtype))

    # Text columns go together, since one may show which decimal mark the others have.
    texts = [column for column in columns if not is_numeric_dtype(file.cells[column.name])]
    parts = [parse(file, [column]) for column in columns if column not in texts]
    if texts:
        parts.append(_by_distinct(file, [column.name for column in texts], lambda part: parse(part, texts)))
    return pd.concat(parts, axis=1)[[column.name for column in columns]]


def check_whole(file: TableFile, values: pd.Series) -> None:
    if (fraction := values % 1 > 0).any():
        raise file.error(fraction, "is not a whole number, so it cannot be a count")


def _without_withheld(cells: pd.Series) -> pd.Series:
    if is_numeric_dtype(cells):
        negative = cells[cells < 0].astype(float)
        fills = negative.round(1).isin([-99.9, -999, -999.9, -9999, -9999.9]) | (negative <= -1e8)
        return cells.mask(fills.reindex(cells.index, fill_value=False)) if fills.any() else cells
    # None starts with a digit, which spares most cells the slow pattern.
    doubtful = ~cells.astype("str").str.slice(0, 1).str.isdigit().to_numpy()
    withheld = doubtful.copy()
    withheld[doubtful] = plain_text(cells[doubtful]).str.replace("\u2212", "-").str.fullmatch(_WITHHELD)
    return cells.mask(withheld)


def _parse_dates(file: TableFile, column: str) -> pd.Series:
    text = plain_text(file.cells[column]).str.replace(_TIME_OF_DAY, "", regex=True)
    text = text.str.replace(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", regex=True).str.replace(r"[./, ]+", "-", regex=True)
    readings = []
    for form in _DATE_FORMATS:
        reading = pd.to_datetime(text, format=form, errors="coerce").astype("datetime64[s]")
        # Two digits may stand for either century; a year ahead of us is not the one meant.
        latest = pd.Timestamp.now().year + 1 if "%y" in form else 2200
        readings.append(reading.where(reading.dt.year.between(1800, latest)))
        if form == _DATE_FORMATS[0] and readings[0].notna().all():
            break
    best = max(readings, key=lambda reading: reading.count())
    if best.isna().any():
        raise file.error(best.isna(), "is not a date like the column's others; write dates as YYYY-MM-DD")
    for reading in readings:
        if reading.notna().all() and (differs := reading != best).any():
            raise file.error(differs, "could have the day or the month first; write dates as YYYY-MM-DD")
    return best


def _by_distinct(file: TableFile, names: list[str], parse: Callable[[TableFile], pd.DataFrame]) -> pd.DataFrame:
    """Parse only the rows in which some value first appears: years of daily weather hold few distinct values."""
    if file.cells.empty:
        return parse(file)
    labels, firsts = {}, {}
    for name in names:
        labels[name] = pd.factorize(file.cells[name], use_na_sentinel=False)[0].astype(np.int32)
        # Labels are handed out in order of appearance.
        firsts[name] = np.flatnonzero(np.diff(np.maximum.accumulate(labels[name]), prepend=np.int32(-1)))
    rows = np.unique(np.concatenate(list(firsts.values())))
    try:
        parsed = parse(replace(file, cells=file.cells[names].iloc[rows]))
    except InputError:
        # The whole table's message counts every bad row.
        return parse(file)
    values = {name: parsed[name].array.take(np.searchsorted(rows, firsts[name])).take(labels[name]) for name in names}
    return pd.DataFrame(values, index=file.cells.index, copy=False)
