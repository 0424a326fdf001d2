"""Raw data summed up in a line, so that a study reruns when the data changes and only then.

The data cannot be a DVC dependency itself: DVC does not see into a database, would look for a relative path inside
its temporary copy, and adds a dependency that git does not ignore to each experiment's commit.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from qhealth.writing import write_whole


def of_paths(files: Iterable[Path]) -> str:
    """Depends on the files' names, which can choose a reader or a year, and on their bytes."""
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def write_fingerprint(file: Path, fingerprint: str) -> None:
    write_whole(file, f"{fingerprint}\n".encode())
