"""Reading the metrics folder, of which any part may be absent."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from qhealth.errors import InputError

_SPREADSHEET_GUARD = re.compile(r"^'(?=[=+\-@\t\r])")


class NotMeasuredError(Exception):
    """The stage that writes this file has not been run."""


class Metrics:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def has(self, name: str) -> bool:
        return (self.folder / f"{name}.json").is_file()

    def json(self, name: str) -> dict[str, Any]:
        return self._read(f"{name}.json", lambda path: dict(json.loads(path.read_bytes())))

    def optional(self, name: str) -> dict[str, Any]:
        return self.json(name) if self.has(name) else {}

    def points(self, name: str, *texts: str) -> pd.DataFrame:
        """`texts` are the columns of names, in which 01 and NA must stay as they are."""
        kinds = dict.fromkeys([*texts, "source"], str)
        rows = self._read(
            f"{name}.csv", lambda path: pd.read_csv(path, dtype=kinds, keep_default_na=False, na_values=[""])
        )
        for column in kinds:
            rows[column] = rows[column].fillna("").str.replace(_SPREADSHEET_GUARD, "", regex=True)
        return rows

    def experiments(self) -> list[str]:
        return sorted(path.stem for path in (self.folder / "experiments").glob("*.json"))

    def _read[Content](self, name: str, parse: Callable[[Path], Content]) -> Content:
        path = self.folder / name
        if not path.is_file():
            raise NotMeasuredError(name)
        try:
            return parse(path)
        except (ValueError, TypeError) as error:
            raise InputError(f"{path} is damaged: {error}. Restore it from git, or run `dvc repro`.") from error


def by_name(content: dict[Any, Any]) -> pd.DataFrame:
    """A row for each record in a file. Entries that are not records, such as `source`, are passed over."""
    records = {name: record for name, record in content.items() if isinstance(record, dict)}
    return pd.DataFrame(list(records.values()), list(records))
