"""A table as CSV, a column at a time. pandas' writer takes several times as long, and Arrow's quotes all text."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_float_dtype

_ROWS_AT_ONCE = 65_536
_LARGEST_WITHOUT_EXPONENT = 1e16


def csv_blocks(table: pd.DataFrame) -> Iterator[bytes]:
    yield (",".join(_text(table.columns.to_series()).to_pylist()) + "\n").encode()
    for start in range(0, len(table), _ROWS_AT_ONCE):
        columns = [_text(cells) for _, cells in table.iloc[start : start + _ROWS_AT_ONCE].items()]
        lines = pc.binary_join_element_wise(*columns, ",", null_handling="replace")
        yield ("\n".join(lines.to_pylist()) + "\n").encode()


def _text(cells: pd.Series) -> pa.Array:
    if is_float_dtype(cells):
        values = pa.array(cells, from_pandas=True)
        # 17.0 and not 17, so that a reader still finds a column of floats.
        whole = pc.and_(pc.equal(pc.trunc(values), values), pc.less(pc.abs(values), _LARGEST_WITHOUT_EXPONENT))
        digits = values.filter(whole).cast(pa.int64()).cast(pa.string())
        return pc.replace_with_mask(values.cast(pa.string()), whole, pc.binary_join_element_wise(digits, ".0", ""))
    text = pa.array(cells.astype("str"), pa.string())
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, '[",\r\n]'), quoted, text)
