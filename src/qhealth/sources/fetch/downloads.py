"""A folder of downloads. A file gets its name only when it is whole, checked and recorded."""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, date, datetime
from pathlib import Path

from pydantic import ValidationError

from qhealth.errors import InputError
from qhealth.schema import Record
from qhealth.sources.fetch.client import Check, Client, Request
from qhealth.sources.heat.listing import DOWNLOAD_RECORD
from qhealth.sources.simulated_label import SIMULATED_LABEL
from qhealth.writing import scratch_folder


class Entry(Record):
    file: str
    url: str
    sha256: str
    bytes: int
    fetched: date


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Downloads:
    def __init__(self, folder: Path, client: Client, refresh: bool) -> None:
        if (folder / SIMULATED_LABEL).exists():
            raise InputError(f"{folder} holds simulated data. Download into another folder.")
        self.folder, self.client, self.refresh = folder, client, refresh
        # Hidden, so that no loader reads it.
        self.drafts = folder / ".partial"
        self.fetched: list[Path] = []
        self.kept: list[Path] = []
        self.notes: list[str] = []
        self._record = folder / DOWNLOAD_RECORD
        self._entries: dict[str, dict[str, Entry]] = defaultdict(dict)
        for line in self._record.read_bytes().splitlines() if self._record.exists() else ():
            try:
                entry = Entry.model_validate_json(line)
            except ValidationError:
                # Cut short by a crash, before its file was moved into place.
                continue
            self._entries[entry.file][entry.sha256] = entry

    def get(self, name: str, request: Request, check: Check, last_year: int = 0) -> Path:
        return self.save(
            name, self.client.url(request), lambda draft: self.client.download(request, draft, check), last_year
        )

    def peek(self, request: Request, check: Check) -> bytes:
        """A reply that is not kept as a file of its own."""
        with scratch_folder() as scratch:
            self.client.download(request, scratch / "reply", check)
            return (scratch / "reply").read_bytes()

    def save(self, name: str, url: str, write: Callable[[Path], object], last_year: int = 0) -> Path:
        """Have `write` fill a draft, unless the file is here already and was fetched after `last_year` had ended."""
        path = self.folder / name
        if path.exists():
            if (entry := self._entries[name].get(sha256(path))) is None:
                raise InputError(f"{path} was changed, or came from elsewhere. Move it away to download it again.")
            if entry.url == url and entry.fetched.year > last_year and not self.refresh:
                self.kept.append(path)
                return path
        self.drafts.mkdir(parents=True, exist_ok=True)
        # Under the file's own name, from which some readers take a year or an outcome.
        write(draft := self.drafts / path.name)
        entry = Entry(
            file=name, url=url, sha256=sha256(draft), bytes=draft.stat().st_size, fetched=datetime.now(UTC).date()
        )
        self._append(entry)
        path.parent.mkdir(parents=True, exist_ok=True)
        self.fetched.append(draft.replace(path))
        return path

    def tidy_up(self) -> None:
        if self.drafts.is_dir() and not any(self.drafts.iterdir()):
            self.drafts.rmdir()

    def _append(self, entry: Entry) -> None:
        with self._record.open("a+b") as record:
            record.seek(max(record.tell() - 1, 0))
            unfinished_line = record.read(1) not in (b"", b"\n")
            record.write(b"\n" * unfinished_line + entry.model_dump_json().encode() + b"\n")
        self._entries[entry.file][entry.sha256] = entry
