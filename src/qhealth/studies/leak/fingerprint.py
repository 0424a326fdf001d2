"""Stage: sum up the user's table in a line, so that the study reruns when the file changes and only then."""

from qhealth.studies.fingerprints import of_paths, write_fingerprint
from qhealth.studies.leak.files import FINGERPRINT
from qhealth.studies.stage import in_checkout, param, run


def main() -> None:
    path: str | None = param("leak.path", str | None)
    write_fingerprint(FINGERPRINT, of_paths([in_checkout(path)]) if path else "no raw data")


if __name__ == "__main__":
    run(main)
