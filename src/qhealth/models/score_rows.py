"""What scoring is for every kind of model: checked rows in, and their scores out under their ids."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from qhealth.errors import InputError
from qhealth.progress import say
from qhealth.schema import Column
from qhealth.sources.table_file import TableFile, is_id_column, one_row, read_parts
from qhealth.sources.table_formats.names import some
from qhealth.sources.table_values import number_names, parse_columns

# A table's file, or one row as names and values.
Source = Path | Sequence[tuple[str, str]]
# From checked rows that have a score, to further columns for them.
Explain = Callable[[pd.DataFrame], pd.DataFrame]


def score_rows(
    source: Source,
    inputs: Sequence[Column],
    score: Callable[[TableFile, pd.DataFrame], pd.DataFrame],
    ids: Sequence[str],
    explain: Explain | None,
    *,
    keys: Sequence[str] = (),
    optional: Sequence[str] = (),
) -> pd.DataFrame:
    """One row for each of the source's, in order. Any bad value stops them all.

    `ids` are copied to the scores, and so are `keys` if the source has them. `score` may read the `optional` columns.
    """
    names, optional = [column.name for column in inputs], [*keys, *optional]
    if isinstance(source, Path):
        # A column that is copied keeps its text.
        numbers = number_names(inputs) if {*ids, *keys}.isdisjoint(names) else []
        files = read_parts(source, [*ids, *names], optional, numbers)
    else:
        files = iter([one_row("--set", source, names, [*optional, *ids])])
    parts, always_empty = [], pd.Series(True, index=names)
    decimal_marks: set[str] = set()
    for file in files:
        rows = parse_columns(file, inputs, decimal_marks)
        always_empty &= rows.isna().all()
        scores = score(file, rows)
        if explain:
            scores = scores.join(explain(rows[scores["problem"] == ""]))
        parts.append(_with_ids(file, scores, names, [*keys, *ids]))
    scores = pd.concat(parts)
    if len(scores) and always_empty.any():
        say(f"No value is given for {some(list(always_empty.index[always_empty]))}.")
    return scores


def _with_ids(file: TableFile, scores: pd.DataFrame, inputs: Sequence[str], ids: Sequence[str]) -> pd.DataFrame:
    names = [name for name in file.cells.columns if name in ids or (is_id_column(name) and name not in inputs)]
    if clashing := [name for name in names if name in scores]:
        raise InputError(f"{file.path}: the scores have a column {clashing[0]} of their own. Rename the table's.")
    # Every format can hold text, whatever the cells were.
    mixed = [name for name in names if file.cells[name].dtype in ("object", "category")]
    return file.cells[names].astype(dict.fromkeys(mixed, "str")).join(scores)
