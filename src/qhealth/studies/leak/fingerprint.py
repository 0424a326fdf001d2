"""Stage: sum up the user's table in a line, so that the study reruns when the file changes and only then."""

import hashlib

from qhealth.studies.leak.files import FINGERPRINT
from qhealth.studies.stage import in_checkout, param, run
from qhealth.writing import write_whole


def main() -> None:
    path: str | None = param("leak.path", str | None)
    fingerprint = hashlib.sha256(in_checkout(path).read_bytes()).hexdigest() if path else "no raw data"
    write_whole(FINGERPRINT, f"{fingerprint}\n".encode())


if __name__ == "__main__":
    run(main)
