"""The file by which a folder of raw data is known to be simulated, so that its results say so."""

from collections.abc import Sequence
from pathlib import Path

SIMULATED_LABEL = "SIMULATED.txt"


def any_simulated(files: Sequence[Path]) -> bool:
    folders = {folder for parent in {file.parent for file in files} for folder in (parent, *parent.resolve().parents)}
    return any((folder / SIMULATED_LABEL).exists() for folder in folders)
