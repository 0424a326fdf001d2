"""What dvc.lock records of the runs that made the metrics."""

from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from qhealth.errors import InputError
from qhealth.models.settings import CircuitDesign
from qhealth.report.content import Run
from qhealth.studies.stage import PARAMS_FILE

_LOCK, _PIPELINE = Path("dvc.lock"), Path("dvc.yaml")


def recorded_runs(*studies: str) -> dict[str, Run]:
    locked, declared = _stages(_LOCK), _stages(_PIPELINE)
    # The lock file keeps stages that the pipeline no longer has.
    stages = {name: stage for name, stage in locked.items() if name in declared}
    latest = {out["path"]: out.get("md5") for stage in stages.values() for out in stage.get("outs", [])}
    runs = {}
    for study in studies:
        own = {name: stage for name, stage in stages.items() if name.startswith(f"{study}_")}
        behind = [
            name
            for name, stage in own.items()
            if any(latest.get(dep["path"], dep.get("md5")) != dep.get("md5") for dep in stage.get("deps", []))
        ]
        params = _params_of(own)
        runs[study] = Run({"seed": params.get("seed"), **params.get("model", {}), **params.get(study, {})}, behind)
    return runs


def _params_of(stages: dict[str, Any]) -> dict[str, Any]:
    """params.yaml may have been edited since the run, so it only fills in what no stage has recorded."""
    params = _read_yaml(PARAMS_FILE)
    for stage in stages.values():
        for key, value in stage.get("params", {}).get(str(PARAMS_FILE), {}).items():
            *sections, last = key.split(".")
            reduce(lambda within, section: within.setdefault(section, {}), sections, params)[last] = value
    if circuit := params.get("icu", {}).get("circuit"):
        # These may be left out, and then mean their defaults.
        fields = {key: value for key, value in circuit.items() if key in CircuitDesign.model_fields}
        try:
            circuit |= CircuitDesign.model_validate(fields).model_dump()
        except ValidationError as error:
            raise InputError(f"{PARAMS_FILE}: icu.circuit is not valid. `dvc repro params_check` says why.") from error
    return params


def _stages(path: Path) -> dict[str, Any]:
    return dict(_read_yaml(path).get("stages", {})) if path.is_file() else {}


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        return dict(YAML(typ="safe").load(path) or {})
    except YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
