"""Assemble the files of sql/ into one statement, which needs no right to create anything."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[2]
SQL_FOLDER = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parents[1] / "sql"


@cache
def _concepts() -> dict[str, str]:
    return {path.stem: path.read_text(encoding="utf-8") for path in sorted(SQL_FOLDER.rglob("*.sql"))}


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
