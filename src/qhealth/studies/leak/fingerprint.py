"""Stage: sum up the user's table in a line, so that the study reruns when the file changes and only then."""

import hashlib

from qhealth.studies.leak.files import FINGERPRINT
from qhealth.studies.stage import in_checkout, param, run


def main() -> None:
    path: str | None = param("leak.path", str | None)
    fingerprint = hashlib.sha256(in_checkout(path).read_bytes()).hexdigest() if path else "no raw data"
    FINGERPRINT.parent.mkdir(parents=True, exist_ok=True)
    FINGERPRINT.write_text(f"{fingerprint}\n")


if __name__ == "__main__":
    run(main)
