"""Stage: from tidy tables to area-weeks, with their target, their split and the shared preprocessing."""

import pandas as pd

from qhealth.features.heat.dataset import build_dataset
from qhealth.features.heat.records import Records
from qhealth.features.heat.settings import ReductionSettings, SynthesisSettings, WeatherSettings, YearSettings
from qhealth.models.heat.description import Preparation
from qhealth.progress import say
from qhealth.studies.heat.files import AREAS, PREPARATION, PUBLISHED, ROWS, TARGETS, Targets
from qhealth.studies.heat.tables import FACTS, TableFacts, read_tables, write_table
from qhealth.studies.metrics import write_metrics
from qhealth.studies.stage import Seed, param, run


def main() -> None:
    source = TableFacts.read(FACTS).source
    us, catalonia = Records.of(read_tables("us")), Records.of(read_tables("catalonia"))
    weather = param("heat.weather", WeatherSettings)
    dataset = build_dataset(
        us,
        catalonia,
        param("heat.training_states", int),
        param("heat.years", YearSettings),
        weather,
        param("heat.synthesis", SynthesisSettings),
        param("heat.reduction", ReductionSettings),
        param("seed", Seed),
    )
    write_table(ROWS, dataset.rows)
    write_table(AREAS, dataset.areas)
    write_table(PUBLISHED, pd.concat(records.events.assign(country=records.country) for records in (us, catalonia)))
    Targets(source=source, countries=dict(dataset.targets)).write(TARGETS)
    home = dataset.rows["country"].iloc[0]
    Preparation(
        source=source,
        target="observed" if dataset.targets[home] == "observed" else "synthesised",
        weather=weather,
        first_weekday=dataset.first_weekday,
        reduction=dataset.reduction,
    ).write(PREPARATION)
    write_metrics("heat_data", {"source": source} | dataset.report)

    for (country, part), rows in dataset.rows.groupby(["country", "part"], sort=False):
        say(f"{country}, {part}: {len(rows):,} weeks of {rows['area'].nunique():,} areas")
    for country in (us.country, catalonia.country):
        described = dataset.report.get(country, {})
        for reason, areas in described.get("left_out", {}).items():
            say(f"{country}, {reason}: {len(areas.split()):,} areas, listed in metrics/heat_data.json")
        if "not_predicted" in described:
            say(described["not_predicted"])


if __name__ == "__main__":
    run(main)
