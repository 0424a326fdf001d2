"""Files and folders that appear whole or not at all, even if the disk fills or the process is killed."""

import errno
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from uuid import uuid4


def write_whole(file: Path, content: bytes, mode: int = 0o666) -> None:
    write_together({file: content}, mode)


def write_together(files: Mapping[Path, bytes], mode: int = 0o666) -> None:
    """None is replaced until all are written. Replacing also spares a file that DVC has linked to its cache."""
    with ExitStack() as cleanup:
        drafts = {}
        for file, content in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            drafts[file] = draft = _draft_of(file)
            cleanup.callback(draft.unlink, missing_ok=True)
            with _blaming(file):
                draft.touch(mode)
                draft.write_bytes(content)
        for file, draft in drafts.items():
            with _blaming(file):
                draft.replace(file)


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A draft to fill, which becomes `folder` if the block ends well. A folder that exists is never overwritten."""
    if folder.exists():
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(folder))
    draft = _draft_of(folder)
    try:
        with _blaming(folder):
            draft.mkdir(parents=True)
            yield draft
            draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _draft_of(path: Path) -> Path:
    """Two processes that write the same path get a draft each."""
    return path.with_name(f"{uuid4().hex}.part")


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """A failed write names no file, or else the draft, which the user does not know."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
