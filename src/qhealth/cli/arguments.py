"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

ModelDir = Annotated[Path, typer.Argument(metavar="MODEL_DIR", help="A model folder, such as models/icu/hqml.")]
