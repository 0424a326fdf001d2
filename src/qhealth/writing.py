"""Files and folders that appear whole or not at all, even if the disk fills or the process is killed."""

import errno
import os
import platform
import re
import shutil
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir
from uuid import uuid4

_MACHINE = zlib.crc32(platform.node().encode())
_DRAFT = re.compile(r"qhealth-(?P<machine>\d+)-(?P<process>\d{1,9})-[0-9a-f]{32}\.part")
_DAY_SECONDS = 24 * 3600


def write_whole(file: Path, content: bytes, mode: int = 0o666) -> None:
    write_together({file: content}, mode)


def write_together(files: Mapping[Path, bytes], mode: int = 0o666) -> None:
    """None is replaced until all are written."""
    with ExitStack() as cleanup:
        drafts = {}
        for file, content in files.items():
            with _blaming(file):
                drafts[file] = draft = cleanup.enter_context(_draft_in(file.parent))
                draft.touch(mode)
                draft.write_bytes(content)
        for file, draft in drafts.items():
            with _blaming(file):
                draft.replace(file)


@contextmanager
def new_file(file: Path) -> Iterator[Path]:
    """A draft to write, which replaces `file` if the block ends well. That spares a file linked to DVC's cache."""
    with _blaming(file), _draft_in(file.parent) as draft:
        yield draft
        draft.replace(file)


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A draft to fill, which becomes `folder` if the block ends well. A folder that exists is never overwritten."""
    if folder.exists():
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(folder))
    with new_file(folder) as draft:
        draft.mkdir()
        yield draft


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private temporary folder. If the process is killed, the next to ask for one removes it."""
    with _draft_in(Path(gettempdir())) as folder:
        folder.mkdir(0o700)
        yield folder


@contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    """A path that no other writer has. It names this process, so that a later one can tell that it was abandoned."""
    folder.mkdir(parents=True, exist_ok=True)
    for earlier in folder.glob("qhealth-*.part"):
        with suppress(OSError):  # Another process may remove it first, or it may be another user's.
            if _is_abandoned(earlier):
                _remove(earlier)
    draft = folder / f"qhealth-{_MACHINE}-{os.getpid()}-{uuid4().hex}.part"
    try:
        yield draft
    finally:
        _remove(draft)


def _is_abandoned(draft: Path) -> bool:
    from psutil import pid_exists  # Seldom needed, and every command imports this module.

    if not (writer := _DRAFT.fullmatch(draft.name)):
        return False
    if int(writer["machine"]) == _MACHINE:
        return not pid_exists(int(writer["process"]))
    return time.time() - draft.stat().st_mtime > _DAY_SECONDS


def _remove(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft, ignore_errors=True)
    else:
        draft.unlink(missing_ok=True)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """A failed write names no file, or else the draft, which the user does not know."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise OSError(error.errno, cause, str(path)) from error
