"""What every stage needs: its params, the user's checkout, and a plain message when it fails."""

import gc
import os
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from qhealth.errors import OUT_OF_MEMORY, InputError

Seed = Annotated[int, Field(ge=0, lt=2**31)]

PARAMS_FILE = Path("params.yaml")


def run(stage: Callable[[], None]) -> None:
    if not gc.isenabled():
        # `./stage` turned it off for the imports. What they made stays, so no collection need look at it again.
        gc.freeze()
        gc.enable()
    try:
        stage()
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit(f"Error: {OUT_OF_MEMORY}")


def param(key: str, kind: Any) -> Any:
    """Read and check one dotted key of params.yaml, or the whole file for "".

    A stage names each key in a call of its own, so that a test can hold the calls against dvc.yaml.
    """
    try:
        value = _parsed(PARAMS_FILE.read_bytes())
    except YAMLError as error:
        raise InputError(f"{PARAMS_FILE} is not valid YAML: {error}") from error
    path = key.split(".") if key else []
    for name in path:
        if not isinstance(value, dict) or name not in value:
            raise InputError(f"{PARAMS_FILE}: {key} is missing.")
        value = value[name]
    try:
        return TypeAdapter(kind).validate_python(value, strict=True)
    except ValidationError as error:
        raise InputError("\n".join(_describe(error, path, kind))) from None


def in_checkout(path: str) -> Path:
    """A relative data path starts at the user's checkout, also when DVC runs the stage in a temporary copy."""
    return Path(os.environ.get("DVC_ROOT", ".")) / Path(path).expanduser()


@cache
def _parsed(content: bytes) -> Any:
    # YAML 1.2, as DVC writes it. PyYAML would read 1e-5 as text.
    return YAML(typ="safe", pure=True).load(content)


def _describe(error: ValidationError, path: list[str], kind: Any) -> Iterator[str]:
    for fault in error.errors():
        key = ".".join([*path, *map(str, fault["loc"])])
        if fault["type"] == "extra_forbidden":
            yield f"{PARAMS_FILE}: {key} is unknown; the keys here are {', '.join(_keys(kind, fault['loc'][:-1]))}."
        elif fault["type"] == "missing":
            yield f"{PARAMS_FILE}: {key} is missing."
        elif fault["type"] == "value_error":
            yield f"{PARAMS_FILE}: in {key}, {fault['ctx']['error']}."
        else:
            yield f"{PARAMS_FILE}: {key}={fault['input']!r} is not allowed. {fault['msg']}."


def _keys(kind: Any, location: tuple[int | str, ...]) -> list[str]:
    if not (isinstance(kind, type) and issubclass(kind, BaseModel)):
        # A list, a mapping or an optional value of records.
        inner = next(argument for argument in reversed(get_args(kind)) if argument is not type(None))
        return _keys(inner, location if type(None) in get_args(kind) else location[1:])
    return _keys(kind.model_fields[str(location[0])].annotation, location[1:]) if location else list(kind.model_fields)
