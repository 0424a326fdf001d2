"""Which files a list of files and folders stands for."""

import glob
from collections.abc import Sequence
from pathlib import Path

from qhealth.errors import InputError

DOWNLOAD_RECORD = "DOWNLOADS.jsonl"
# Excel keeps such a file beside each workbook that is open.
_LOCK_PREFIX = "~$"


def list_files(paths: Sequence[Path]) -> list[Path]:
    """The files named, and those under the folders named, less hidden ones and records of downloads."""
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        # Unlike Path.rglob, this follows linked folders and passes over hidden names.
        found = (path / name for name in glob.glob("**", root_dir=path, recursive=True))  # noqa: PTH207
        for file in found if path.is_dir() else [path]:
            if not (file.is_dir() or file.name == DOWNLOAD_RECORD or file.name.startswith(_LOCK_PREFIX)):
                files[file.resolve()] = file
    return sorted(files.values())
