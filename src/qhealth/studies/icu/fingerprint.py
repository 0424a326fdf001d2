"""Stage: sum up the raw files or the database in a line, so that extraction reruns when they change."""

from collections.abc import Iterator
from pathlib import Path

from qhealth.sources.challenge2012 import find_sets
from qhealth.sources.icu_choice import StudySource, mimic_url
from qhealth.sources.mimic.fingerprint import of_files, of_server
from qhealth.studies.fingerprints import of_paths, write_fingerprint
from qhealth.studies.icu.files import FINGERPRINT
from qhealth.studies.stage import in_checkout, param, run


def main() -> None:
    source: StudySource = param("icu.source", StudySource)
    path: str | None = param("icu.path", str | None)
    if source == "mimic":
        fingerprint = of_files(in_checkout(path)) if path else of_server(mimic_url())
    elif source == "challenge2012" and path:
        fingerprint = of_paths(_challenge_files(in_checkout(path)))
    elif source == "table" and path:
        fingerprint = of_paths([in_checkout(path)])
    else:
        fingerprint = "no raw data"
    write_fingerprint(FINGERPRINT, fingerprint)


def _challenge_files(folder: Path) -> Iterator[Path]:
    for records, outcomes in find_sets(folder):
        yield outcomes
        yield from sorted(records.rglob("*.txt")) if records.is_dir() else [records]


if __name__ == "__main__":
    run(main)
