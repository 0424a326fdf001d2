"""JSON: a list of rows, one row, a row on each line, or an object of columns."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from qhealth.errors import InputError
from qhealth.sources.table_formats.names import key, resembling
from qhealth.sources.table_formats.origin import MEGABYTE, Origin
from qhealth.sources.table_formats.typed import typed_cells

# JSON is parsed whole, into about five times its size.
MAX_JSON_BYTES = 256 * MEGABYTE
MAX_JSON_CELLS = 50_000_000
_NEXT_VALUE = re.compile(r"\S")


def read_json(origin: Origin, names: Sequence[str]) -> pd.DataFrame:
    content = origin.read(MAX_JSON_BYTES + 1) if origin.size <= MAX_JSON_BYTES else b""
    origin.check_size(max(origin.size, len(content)), MAX_JSON_BYTES, "JSON", "Save it as CSV or Parquet.")
    if content.count(b",") > MAX_JSON_CELLS:
        raise InputError(f"{origin.path} has over {MAX_JSON_CELLS:,} values, the limit for JSON. Save it as CSV.")
    try:
        values = list(_values(origin, content.decode("utf-8-sig")))
    except json.JSONDecodeError as error:
        raise InputError(f"{origin.path}, line {error.lineno}: this is not whole JSON ({error.msg}).") from error
    rows = _rows(origin, values[0]) if len(values) == 1 else values
    first_with: dict[tuple[str, ...], int] = {}
    for number, row in enumerate(rows, start=1):
        if not isinstance(row, dict):
            raise InputError(f'{origin.path}, row {number}: a row is an object, such as {{"age": 64}}.')
        first_with.setdefault(tuple(row), number)
    header = list(dict.fromkeys(name for keys in first_with for name in keys)) if rows else list(names)
    origin.check_shape(len(rows), len(header), MAX_JSON_CELLS)
    _refuse_stray_keys(origin, first_with, header, names)
    return typed_cells(header, ([row.get(name) for row in rows] for name in header), range(1, len(rows) + 1))


def _values(origin: Origin, text: str) -> Iterator[Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
            raise InputError(f"{origin.path} gives {name} twice in one object. Keep one.")
        return found

    decoder, end = json.JSONDecoder(object_pairs_hook=without_repeats), 0
    while start := _NEXT_VALUE.search(text, end):
        value, end = decoder.raw_decode(text, start.start())
        yield value


def _rows(origin: Origin, value: list[Any] | dict[str, Any]) -> list[Any]:
    if isinstance(value, list):
        return value
    parts = list(value.values())
    if len(parts) == 1 and isinstance(parts[0], list) and all(isinstance(row, dict) for row in parts[0]):
        return parts[0]
    if parts and all(isinstance(part, dict) for part in parts):
        labels = dict.fromkeys(label for part in parts for label in part)
        origin.check_shape(len(labels), len(parts), MAX_JSON_CELLS)
        return [{name: column.get(label) for name, column in value.items()} for label in labels]
    if parts and all(isinstance(part, list) for part in parts):
        if len(set(map(len, parts))) > 1:
            raise InputError(f'{origin.path} has lists of different lengths. Give a list of rows: [{{"age": 64}}].')
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    return [value]


def _refuse_stray_keys(
    origin: Origin, first_with: dict[tuple[str, ...], int], header: list[str], names: Sequence[str]
) -> None:
    """A row may leave out what is missing, so a key misspelt in one row would pass for a missing value."""
    known = set(map(key, names))
    wanted = [name for name in header if key(name) in known]
    for other in set(header).difference(wanted):
        if meant := resembling(other, wanted):
            with_other = [keys for keys in first_with if other in keys]
            if not any(meant in keys for keys in with_other):
                raise InputError(f"{origin.path}, row {first_with[with_other[0]]}: is {other!r} a misspelt {meant}?")
