"""Where the study's stages leave things for each other."""

from pathlib import Path

from qhealth.schema import Record

DATA = Path("data/heat")
FINGERPRINT = DATA / "fingerprint.txt"
TABLES = DATA / "tables"
WEEKS = DATA / "weeks"
ROWS = WEEKS / "rows.parquet"
AREAS = WEEKS / "areas.parquet"
PUBLISHED = WEEKS / "published.parquet"
PREPARATION = WEEKS / "preparation.json"
TARGETS = WEEKS / "targets.json"
PREDICTIONS = DATA / "predictions"
MODELS = Path("models/heat")


class Targets(Record):
    """For each country with rows: observed, synthesised or none."""

    source: str
    countries: dict[str, str]
