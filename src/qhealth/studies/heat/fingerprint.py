"""Stage: sum up the raw files in a line, so that they are loaded again when they change and only then."""

import hashlib

from qhealth.sources.heat.listing import list_files
from qhealth.studies.heat.files import FINGERPRINT
from qhealth.studies.stage import in_checkout, param, run
from qhealth.writing import write_whole


def main() -> None:
    digest = hashlib.sha256()
    for path in list_files([in_checkout(path) for path in param("heat.paths", list[str])]):
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    write_whole(FINGERPRINT, f"{digest.hexdigest()}\n".encode())


if __name__ == "__main__":
    run(main)
