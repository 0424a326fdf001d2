"""Every model folder that the tests keep, by name."""

from pathlib import Path

STORED = {path.parent.name: path.parent for path in sorted(Path(__file__).parents[1].rglob("manifest.json"))}
