"""Writing a command's table: whole or not at all."""

import sys
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Literal

import typer

from qhealth.cli.terminal import printable
from qhealth.errors import InputError
from qhealth.spreadsheet import as_inert_text
from qhealth.writing import new_file

if TYPE_CHECKING:
    import pandas as pd

Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="A .csv, .json or .parquet file. By default, standard output.")
]
Format = Annotated[
    Literal["table", "csv", "json", "parquet"] | None,
    typer.Option("--format", help="What to write to standard output. `table` is for reading."),
]

_SUFFIXES = (".csv", ".json", ".parquet")


def check_output(output: Path | None, *inputs: Path, form: str | None = None) -> None:
    """Called before the work, so that a mistyped name wastes none."""
    if output is None:
        if form == "parquet" and sys.stdout.isatty():
            raise InputError("Parquet is not for a terminal. Name a file with -o.")
        return
    if output.suffix.lower() not in _SUFFIXES:
        raise InputError(f"Cannot write {output}: its name must end in .csv, .json or .parquet.")
    if form and output.suffix.lower() != f".{form}":
        raise InputError(f"Cannot write {output} as {form}: a file's name sets its format. Leave out --format.")
    if not output.parent.is_dir():
        raise InputError(f"Cannot write {output}: there is no folder {output.parent}.")
    if output.is_dir():
        raise InputError(f"Cannot write {output}: it is a folder.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is the input. Choose another name for the output.")


def files_read(model_dir: Path, table: Path | None = None) -> list[Path]:
    """For `check_output`: a model's files, and a table's, which the shell may have opened as standard input."""
    tables = [] if table is None else [Path("/dev/stdin") if table == Path("-") else table]
    return [*model_dir.glob("*"), *model_dir.glob("*/*"), *tables]


def write_table(table: pd.DataFrame, output: Path | None, form: str | None = None) -> None:
    """To standard output it is CSV, unless `form` says otherwise."""
    if output is None:
        if sys.stdout.isatty():
            table = table.map(lambda cell: printable(cell) if isinstance(cell, str) else cell).rename(columns=printable)
        sys.stdout.flush()
        _write(table, sys.stdout.buffer, form or "csv")
        sys.stdout.buffer.flush()
        return
    try:
        with new_file(output) as draft, draft.open("wb") as file:
            _write(table, file, output.suffix.lower()[1:])
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror or error}.") from error


def _write(table: pd.DataFrame, file: IO[bytes], form: str) -> None:
    if form == "parquet":
        file.write(table.to_parquet(index=False))
    elif form == "json":
        file.write(table.to_json(orient="records", date_format="iso", double_precision=15).encode() + b"\n")
    else:
        from qhealth.cli.csv_text import csv_blocks

        file.writelines(csv_blocks(as_inert_text(table)))
