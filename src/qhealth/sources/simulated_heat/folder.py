"""The folder that a simulation writes to."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from qhealth.errors import InputError
from qhealth.sources.simulated_label import SIMULATED_LABEL

_PREFIX = "simulated_"


class Folder:
    """Every file's name says that it is simulated, and only files so named are ever removed."""

    def __init__(self, path: Path) -> None:
        label = path / SIMULATED_LABEL
        if not label.exists() and path.exists() and any(path.iterdir()):
            raise InputError(f"{path} may hold real data, which a simulation would mix with. Use an empty folder.")
        path.mkdir(parents=True, exist_ok=True)
        label.write_text("These files are simulated. They hold no real weather, population or patient.\n")
        for earlier in path.glob(f"*/{_PREFIX}*"):
            earlier.unlink()
        self.path = path

    def write_text(self, publisher: str, name: str, text: str) -> None:
        self._file(publisher, name).write_bytes(text.encode())

    def write_json(self, publisher: str, name: str, content: Any) -> None:
        self.write_text(publisher, name, json.dumps(content))

    def write_table(
        self,
        publisher: str,
        name: str,
        columns: dict[str, Any] | pd.DataFrame,
        preamble: str = "",
        delimiter: str = ",",
    ) -> None:
        table = pa.table(dict(columns.items()))
        with self._file(publisher, name).open("wb") as file:
            file.write(f"{preamble}{delimiter.join(table.column_names)}\n".encode())
            options = pyarrow.csv.WriteOptions(include_header=False, delimiter=delimiter, quoting_style="none")
            pyarrow.csv.write_csv(table, file, options)

    def _file(self, publisher: str, name: str) -> Path:
        (self.path / publisher).mkdir(exist_ok=True)
        return self.path / publisher / f"{_PREFIX}{name}"
