"""Opening a model folder of any kind, with no more libraries than that kind needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors import SafetensorError

from qhealth.errors import InputError
from qhealth.models.manifest import Manifest, read_manifest

if TYPE_CHECKING:
    from typing import TypeIs

    from qhealth.models.bundle import RiskModel
    from qhealth.models.heat.bundle import CountModel


def load_model(folder: Path) -> RiskModel | CountModel:
    with opened(folder) as manifest:
        if manifest.predicts == "risk":
            from qhealth.models.bundle import RiskModel

            return RiskModel.load(folder)
        from qhealth.models.heat.bundle import CountModel

        return CountModel.load(folder)


def is_count_model(model: RiskModel | CountModel) -> TypeIs[CountModel]:
    """`isinstance` would import the other kind's libraries too."""
    return hasattr(model, "forecast")


@contextmanager
def opened(folder: Path) -> Iterator[Manifest]:
    """Checksums show damage, but not whether this release can read what they cover: that shows in loading."""
    manifest = read_manifest(folder)
    if manifest.predicts not in ("risk", "expected_events"):
        raise InputError(f"{folder} predicts {manifest.predicts!r}, which this release does not. Upgrade qhealth.")
    try:
        yield manifest
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RuntimeError, OSError, SafetensorError) as error:
        raise InputError(
            f"{folder} is damaged, or from a newer release ({type(error).__name__} in loading it). "
            "Pull or train the model again, or upgrade qhealth."
        ) from error
