"""Stage: from the publishers' files to tidy tables."""

from qhealth.features.heat.new_york import new_york_tables
from qhealth.progress import say
from qhealth.sources.heat.load import load_countries
from qhealth.sources.heat.tables import HeatTables, Outcome
from qhealth.sources.simulated_heat.world import simulate_heat
from qhealth.studies.heat.params import Source
from qhealth.studies.heat.tables import FACTS, TableFacts, write_tables
from qhealth.studies.stage import Seed, in_checkout, param, run
from qhealth.writing import scratch_folder


def main() -> None:
    source: Source = param("heat.source", Source)
    paths = [in_checkout(path) for path in param("heat.paths", list[str])]
    outcome: Outcome = param("heat.outcome", Outcome)
    with scratch_folder() as scratch:
        if source == "simulated":
            say("Simulating the publishers' files")
            simulate_heat(scratch, param("seed", Seed))
            paths = [scratch]
        if source == "nyc":
            countries = [new_york_tables(paths[0]), HeatTables.empty("catalonia")]
        else:
            countries = load_countries(paths, outcome=outcome)

    for tables in countries:
        write_tables(tables)
        for note in tables.notes:
            say(f"{tables.country}: {note}")
    simulated = any(tables.simulated for tables in countries)
    TableFacts(source="simulated" if simulated else source).write(FACTS)


if __name__ == "__main__":
    run(main)
