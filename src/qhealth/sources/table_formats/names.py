"""Finding columns by name, whatever their letter case and spacing."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from functools import lru_cache
from pathlib import Path

from qhealth.errors import InputError

ROWS_TO_FIND_HEADER_IN = 50
_NAMED_AT_MOST = 8


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    return re.sub(r"[\s_\-]+", "_", unicodedata.normalize("NFKC", name).strip().casefold())


def count_known(cells: Iterable[object], keys: Set[str]) -> int:
    """How many of the names with these keys a row holds. The header is the row that holds the most."""
    return len({key(cell) for cell in set(cells) if isinstance(cell, str)} & keys)


def resembling(name: str, others: Iterable[str]) -> str | None:
    """The one of `others` that may be meant as `name`: a misspelling, or the name with a unit after it."""
    by_key = {key(re.sub(r"[(\[].*", "", other)): other for other in others}
    close = difflib.get_close_matches(key(name), by_key, n=1, cutoff=0.8)
    return by_key[close[0]] if close else None


def some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED_AT_MOST:,} more" if len(names) > _NAMED_AT_MOST else ""
    return ", ".join(names[:_NAMED_AT_MOST]) + more


def match_names(path: Path, found: Iterable[str], required: Sequence[str], optional: Sequence[str]) -> list[str]:
    """The header, with each wanted column under its given name."""
    wanted = {key(name): name for name in (*optional, *required)}
    names = [wanted.get(key(name), name.strip()) for name in found]
    counts = Counter(name for name in names if name)
    if repeated := sorted(name for name, count in counts.items() if count > 1):
        raise InputError(f"{path} has more than one column named {repeated[0]}. Keep one.")
    if absent := [name for name in required if name not in counts]:
        unused = [name for name in counts if key(name) not in wanted]
        for position, name in enumerate(absent[:_NAMED_AT_MOST]):
            if close := resembling(name, unused):
                absent[position] += f" (misspelt as {close!r}?)"
        raise InputError(f"{path} has no column for {some(absent)}.")
    return names
