"""The JSON description at the top of a model folder."""

import hashlib
import json
from pathlib import Path
from typing import Any

from qhealth.errors import InputError
from qhealth.schema import Record

FORMAT_VERSION = 1
MANIFEST_FILE = "manifest.json"


class Performance(Record):
    """How the model did on test rows, which took no part in making it. NAME_low and NAME_high bound a 95% interval."""

    rows: int
    events: int
    figures: dict[str, float]


class Manifest(Record):
    """`predicts` names the model's output, and with it the kind of description that `model` holds."""

    format_version: int
    predicts: str
    estimator: str
    sizes: dict[str, int]
    model: dict[str, Any]
    sha256: dict[str, str]
    model_sha256: str | None = None
    performance: Performance | None = None


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _model_checksum(model: dict[str, Any]) -> str:
    """Of the values, so that the file's layout and line ends may change."""
    return hashlib.sha256(json.dumps(model, sort_keys=True).encode()).hexdigest()


def write_manifest(folder: Path, predicts: str, estimator: str, sizes: dict[str, int], description: Record) -> None:
    """Call it after writing the other files, whose checksums it holds."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    model = description.model_dump(mode="json")
    Manifest(
        format_version=FORMAT_VERSION,
        predicts=predicts,
        estimator=estimator,
        sizes=sizes,
        model=model,
        model_sha256=_model_checksum(model),
        sha256={path.relative_to(folder).as_posix(): _checksum(path) for path in files},
    ).write(folder / MANIFEST_FILE)


def record_performance(folder: Path, performance: Performance) -> None:
    read_manifest(folder).model_copy(update={"performance": performance}).write(folder / MANIFEST_FILE)


def read_manifest(folder: Path) -> Manifest:
    """Read the manifest, and check the folder's files against it."""
    if not (folder / MANIFEST_FILE).is_file():
        raise InputError(f"{folder} is not a model folder: it has no {MANIFEST_FILE}. `dvc repro` writes models/.")
    try:
        content = json.loads((folder / MANIFEST_FILE).read_bytes())
        manifest = None if content["format_version"] > FORMAT_VERSION else Manifest.model_validate(content)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{folder / MANIFEST_FILE} is damaged. Pull or train the model again.") from error
    if manifest is None:
        raise InputError(
            f"{folder} has format version {content['format_version']}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade qhealth."
        )
    if manifest.model_sha256 not in (None, _model_checksum(manifest.model)):
        raise InputError(f"{folder / MANIFEST_FILE} is damaged, or was edited. Pull or train the model again.")
    for name, expected in manifest.sha256.items():
        if not (folder / name).is_file() or _checksum(folder / name) != expected:
            raise InputError(f"{folder / name} is missing or damaged. Pull or train the model again.")
    return manifest
