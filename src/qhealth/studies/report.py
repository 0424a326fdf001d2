"""Stage, and `qhealth report`: one page of all that has been run."""

from functools import reduce
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from qhealth.errors import InputError
from qhealth.progress import say
from qhealth.report.content import Settings
from qhealth.report.folder import PAGE, check_folder, write_folder
from qhealth.report.metrics import Metrics
from qhealth.report.page import report_files
from qhealth.report.studies import STUDIES
from qhealth.studies.diagrams import diagrams
from qhealth.studies.metrics import METRICS
from qhealth.studies.stage import PARAMS_FILE, run

_LOCK = Path("dvc.lock")


def write_report(folder: Path) -> Path:
    if not PARAMS_FILE.is_file():
        raise InputError(f"There is no {PARAMS_FILE} here. Run this in the top folder of a qhealth project.")
    check_folder(folder)
    stages = _read_yaml(_LOCK).get("stages", {}) if _LOCK.is_file() else {}
    metrics, settings = Metrics(METRICS), {study.key: _as_run(study.key, stages) for study in STUDIES}
    write_folder(folder, report_files(metrics, settings, diagrams(metrics, settings)))
    return folder / PAGE


def _as_run(study: str, stages: dict[str, Any]) -> Settings:
    """The params that made a study's results. params.yaml may have been edited since, so the lock file prevails."""
    params = _read_yaml(PARAMS_FILE)
    for name, stage in stages.items():
        if name.startswith(f"{study}_"):
            for key, value in stage.get("params", {}).get(str(PARAMS_FILE), {}).items():
                *sections, last = key.split(".")
                reduce(lambda within, section: within.setdefault(section, {}), sections, params)[last] = value
    return {"seed": params.get("seed"), **params.get("model", {}), **params.get(study, {})}


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        return dict(YAML(typ="safe").load(path) or {})
    except YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error


def main() -> None:
    say(f"Open {write_report(Path('report'))}")


if __name__ == "__main__":
    run(main)
