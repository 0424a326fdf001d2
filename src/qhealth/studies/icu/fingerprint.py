"""Stage: sum up the raw data in a line, so that extraction reruns when the data changes and only then.

The data cannot be a DVC dependency itself: DVC does not see into a database, would look for a relative path inside
its temporary copy, and adds a dependency that git does not ignore to each experiment's commit.
"""

import hashlib
from pathlib import Path

from qhealth.sources.challenge2012 import find_sets
from qhealth.sources.icu_choice import StudySource, mimic_url
from qhealth.sources.mimic.fingerprint import of_files, of_server
from qhealth.studies.icu.files import FINGERPRINT
from qhealth.studies.stage import in_checkout, param, run
from qhealth.writing import write_whole


def main() -> None:
    source: StudySource = param("icu.source", StudySource)
    path: str | None = param("icu.path", str | None)
    if source == "mimic":
        fingerprint = of_files(in_checkout(path)) if path else of_server(mimic_url())
    elif source == "challenge2012" and path:
        fingerprint = _of_challenge(in_checkout(path))
    elif source == "table" and path:
        fingerprint = _of_file(in_checkout(path))
    else:
        fingerprint = "no raw data"
    write_whole(FINGERPRINT, f"{fingerprint}\n".encode())


def _of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _of_challenge(folder: Path) -> str:
    digest = hashlib.sha256()
    for records, outcomes in find_sets(folder):
        for file in [outcomes, *(sorted(records.rglob("*.txt")) if records.is_dir() else [records])]:
            digest.update(f"{file.name} {_of_file(file)}".encode())
    return digest.hexdigest()


if __name__ == "__main__":
    run(main)
