"""Stage: sum up the raw files in a line, so that they are loaded again when they change and only then."""

import hashlib

from qhealth.sources.heat.listing import list_files
from qhealth.studies.heat.files import FINGERPRINT
from qhealth.studies.stage import in_checkout, param, run


def main() -> None:
    digest = hashlib.sha256()
    for path in list_files([in_checkout(path) for path in param("heat.paths", list[str])]):
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    FINGERPRINT.parent.mkdir(parents=True, exist_ok=True)
    FINGERPRINT.write_text(f"{digest.hexdigest()}\n")


if __name__ == "__main__":
    run(main)
