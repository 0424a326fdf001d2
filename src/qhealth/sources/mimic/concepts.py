"""Assemble the files of sql/ into one statement, which needs no right to create anything."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from qhealth.sources.mimic.columns import SUMMARIES

_PACKAGE = Path(__file__).resolve().parents[2]
SQL_FOLDER = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parents[1] / "sql"


@cache
def _concepts() -> dict[str, str]:
    """Neither engine has a pivot that the other reads, so templates spell out a column for each summary."""
    jinja = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    return {
        path.stem: jinja.from_string(path.read_text(encoding="utf-8")).render(SUMMARIES)
        for path in sorted(SQL_FOLDER.rglob("*.sql"))
    }


def statement(concept: str, window_hours: int) -> str:
    """Select all of `concept`. Each file that it draws on becomes a common table expression of the file's name."""
    texts = _concepts() | {"settings": f"SELECT {window_hours:d} AS window_hours\n"}
    readers: Counter[str] = Counter()
    in_order: list[str] = []

    def visit(name: str) -> None:
        readers[name] += 1
        if readers[name] == 1:
            for source in re.findall(r"\b(?:FROM|JOIN) (\w+)", texts[name]):
                if source in texts:
                    visit(source)
            in_order.append(name)

    visit(concept)
    # Materialising what is read twice keeps each large table to one scan. Constants are left inline, where
    # PostgreSQL's parallel workers can use them.
    shared = {name for name in in_order if readers[name] > 1} - {"settings", "limits"}
    parts = (f"{name} AS {'' if name in shared else 'NOT '}MATERIALIZED (\n{texts[name]})" for name in in_order)
    return "WITH " + ",\n".join(parts) + f"\nSELECT * FROM {concept}"
