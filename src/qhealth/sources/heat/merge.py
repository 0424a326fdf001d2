"""One table from the parts that several files give."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import union_categoricals

from qhealth.errors import InputError
from qhealth.sources.heat.tables import Layout

_ROWS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Part:
    """A table in its layout's types. `own` marks a user's tidy table, as against a publisher's file."""

    name: str
    table: pd.DataFrame
    own: bool = False


def row_keys(table: pd.DataFrame, keys: Sequence[str]) -> NDArray[np.int64]:
    """One number a row, which sorts as the key columns do. Categories must be in order."""
    combined = np.zeros(len(table), dtype=np.int64)
    for key in keys:
        if key == "date":
            ranks = table[key].to_numpy().view(np.int64) // 86_400
            ranks -= ranks.min(initial=0)
        else:
            ranks = np.asarray(table[key].astype("category").cat.codes)
        combined *= int(ranks.max(initial=0)) + 1
        combined += ranks
    return combined


def in_order(table: pd.DataFrame, keys: Sequence[str]) -> bool:
    """Whether the rows are sorted, and no two share their keys."""
    parts = (table[start : start + _ROWS_AT_ONCE + 1] for start in range(0, len(table), _ROWS_AT_ONCE))
    return all((np.diff(row_keys(part, keys)) > 0).all() for part in parts)


def merge(parts: Sequence[Part], layout: Layout, notes: list[str]) -> pd.DataFrame:
    """Where parts overlap, a user's table wins over a publisher's, and a publisher's later file over an earlier one.

    A row without values never wins over one with them. Two of a user's own tables must agree.
    """
    parts = sorted((part for part in parts if len(part.table)), key=lambda part: (part.own, part.name))
    if not parts:
        return layout.empty()
    table = concatenate([part.table for part in parts])
    # A part gives an area's whole year, however many regions it splits the area over.
    shared_keys = [key for key in layout.keys if key != "region" or "area" not in layout.keys]
    if in_order(table, shared_keys):
        return table

    keys = row_keys(table, shared_keys)
    order = np.argsort(keys, kind="stable")
    repeats = np.diff(keys[order], prepend=-1) == 0
    if repeats.any():
        rivals = table.iloc[order[repeats | np.roll(repeats, -1)]]
        origin = np.searchsorted(np.cumsum([len(part.table) for part in parts]), rivals.index, side="right")
        table = table.drop(index=_losers(rivals, origin, parts, layout, shared_keys, notes))
        order = np.argsort(row_keys(table, layout.keys), kind="stable")
    return table.iloc[order].reset_index(drop=True)


def concatenate(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Tables of one layout. Unlike `pd.concat`, this keeps categories that differ from becoming text."""
    tables = [table for table in tables if len(table)] or tables[:1]
    if len(tables) == 1:
        return tables[0].reset_index(drop=True)
    columns = {
        name: union_categoricals([table[name] for table in tables], sort_categories=True)
        if isinstance(dtype, pd.CategoricalDtype)
        else pd.concat([table[name] for table in tables], ignore_index=True)
        for name, dtype in zip(tables[0].columns, tables[0].dtypes, strict=True)
    }
    return pd.DataFrame(columns, copy=False)


def _losers(
    rivals: pd.DataFrame,
    origin: NDArray[np.intp],
    parts: Sequence[Part],
    layout: Layout,
    shared_keys: list[str],
    notes: list[str],
) -> pd.Index:
    has_values = rivals[[column.name for column in layout.values]].notna().any(axis=1)
    rank = has_values * len(parts) + origin
    best = rank.groupby(row_keys(rivals, shared_keys)).transform("max")
    lost = rank < best
    # Repeats of a winning row change nothing, and neither do empty rows.
    by_rank = rivals.loc[rank.sort_values(ascending=False, kind="stable").index]
    differs = (lost & has_values & ~by_rank.duplicated().reindex(rivals.index)).to_numpy()
    clashes = pd.DataFrame({"loser": origin, "winner": best % len(parts)})[differs]
    for _, rows in clashes.groupby(["loser", "winner"]):
        loser, winner = (parts[position] for position in rows.iloc[0])
        if loser.own:
            first = ", ".join(f"{key} {rivals[key][rows.index[0]]}".removesuffix(" 00:00:00") for key in shared_keys)
            raise InputError(f"{loser.name} and {winner.name} give different {layout.name} for {first}. Keep one.")
        notes.append(f"Rows of {layout.name} in which {winner.name} overrules {loser.name}: {len(rows):,}.")
    return rivals.index[lost]
