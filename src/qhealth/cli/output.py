"""Writing a command's table: whole or not at all."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from qhealth.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="A .csv or .parquet file. By default, CSV to standard output.")
]


def check_output(output: Path | None, *inputs: Path) -> None:
    """Called before the work, so that a mistyped name wastes none."""
    if output is None:
        return
    if output.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"Cannot write {output}: its name must end in .csv or .parquet.")
    if not output.parent.is_dir():
        raise InputError(f"Cannot write {output}: there is no folder {output.parent}.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is the input. Choose another name for the output.")


def write_table(table: "pd.DataFrame", output: Path | None) -> None:
    if output is None:
        _as_inert_text(table).to_csv(sys.stdout, index=False)
        return
    with TemporaryDirectory(dir=output.parent, prefix=".qhealth-") as scratch:
        draft = Path(scratch) / output.name
        if output.suffix.lower() == ".parquet":
            table.to_parquet(draft, index=False)
        else:
            _as_inert_text(table).to_csv(draft, index=False)
        draft.replace(output)


def _as_inert_text(table: "pd.DataFrame") -> "pd.DataFrame":
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    formula = r"^(?![+-]?\d+(\.\d+)?$)(?=[=+\-@\t\r])"
    escaped = table.replace(dict.fromkeys(table.select_dtypes(exclude="number"), formula), "'", regex=True)
    return escaped.set_axis(table.columns.to_series().replace(formula, "'", regex=True), axis=1)
