"""Test the target synthesis against New York's observed series, and fit the constants that params.yaml holds.

python benchmarks/heat_synthesis.py previous_years.csv
"""

import sys
from pathlib import Path

from sklearn.metrics import r2_score

from qhealth.features.heat.new_york import new_york_tables
from qhealth.features.heat.settings import SynthesisSettings, WeatherSettings
from qhealth.features.heat.synthesis_fit import Constants, Series
from qhealth.studies.stage import param


def main() -> None:
    series = Series.of(new_york_tables(Path(sys.argv[1])))
    fixed = Constants(param("heat.weather", WeatherSettings), param("heat.synthesis", SynthesisSettings))
    weeks = series.held_out_weeks(fixed)
    print(f"R² over {len(weeks)} weeks, each year left out in turn: {r2_score(weeks.observed, weeks.expected):.3f}")
    for year, of_year in weeks.groupby(weeks.index.year):
        print(f"  {year}: {r2_score(of_year.observed, of_year.expected):.3f}")
    fitted, _ = series.fit(series.years(), fixed)
    print("Fitted on all the years:", fitted.weather, fitted.synthesis, sep="\n  ")


if __name__ == "__main__":
    main()
