"""Stage: sum up the raw files in a line, so that they are loaded again when they change and only then."""

from qhealth.sources.heat.listing import list_files
from qhealth.studies.fingerprints import of_paths, write_fingerprint
from qhealth.studies.heat.files import FINGERPRINT
from qhealth.studies.stage import in_checkout, param, run


def main() -> None:
    files = list_files([in_checkout(path) for path in param("heat.paths", list[str])])
    write_fingerprint(FINGERPRINT, of_paths(files))


if __name__ == "__main__":
    run(main)
