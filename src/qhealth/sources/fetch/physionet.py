"""PhysioNet's open ICU data. The full MIMIC-IV needs credentials, and is not downloaded."""

import gzip
import re
import zlib
from functools import partial
from pathlib import Path

from qhealth.errors import InputError
from qhealth.progress import track
from qhealth.sources.fetch.choice import Choice
from qhealth.sources.fetch.client import Request, TryAgainError
from qhealth.sources.fetch.downloads import Downloads, sha256
from qhealth.sources.heat.published import read_text

_MIMIC_DEMO = "https://physionet.org/files/mimic-iv-demo/2.2"
_CHALLENGE = "https://physionet.org/files/challenge-2012/1.0.0"
# Only such names are taken from the publisher's list, so that none can lead out of the folder.
_LISTED_FILE = re.compile(r"^([0-9a-f]{64})[ *]+((?:hosp|icu)/\w+\.csv\.gz|LICENSE\.txt)\s*$", re.MULTILINE)


def fetch_mimic_demo(downloads: Downloads, _: Choice) -> None:
    listed = _checksums(downloads.get("SHA256SUMS.txt", Request(f"{_MIMIC_DEMO}/SHA256SUMS.txt"), _checksums))
    for name, checksum in track(listed.items(), "Tables", len(listed)):
        downloads.get(name, Request(f"{_MIMIC_DEMO}/{name}", static=True), partial(_check_sum, checksum))


def fetch_challenge(downloads: Downloads, _: Choice) -> None:
    for name in "abc":
        # Outcomes first: the loader refuses a set that has none.
        for file, check in ((f"Outcomes-{name}.txt", _check_outcomes), (f"set-{name}.tar.gz", _check_gzip)):
            downloads.get(file, Request(f"{_CHALLENGE}/{file}", static=True), check)


def _checksums(path: Path) -> dict[str, str]:
    if not (listed := {name: checksum for checksum, name in _LISTED_FILE.findall(read_text(path))}):
        raise InputError(f"{path} lists no tables.")
    return listed


def _check_sum(expected: str, draft: Path) -> None:
    if sha256(draft) != expected:
        raise TryAgainError("the checksum is not the one in SHA256SUMS.txt")


def _check_outcomes(draft: Path) -> None:
    if not read_text(draft, 64).startswith("RecordID,"):
        raise InputError(f"{draft} is not a table of outcomes.")


def _check_gzip(draft: Path) -> None:
    try:
        with gzip.open(draft) as archive:
            while archive.read(1 << 20):
                pass
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise TryAgainError("the archive is damaged") from error
