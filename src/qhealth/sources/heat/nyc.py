"""New York City's daily visits to emergency departments for heat, May to September."""

from pathlib import Path

import pandas as pd

from qhealth.schema import Column
from qhealth.sources.heat import cells
from qhealth.sources.heat.tables import OBSERVED
from qhealth.sources.table_file import read_table

_HEAT = Column(name="MAX_DAILY_TEMP", unit="°F", low=20, high=135)
_VISITS = Column(name="HEAT_ED_VISIT_COUNT", low=0)


def read_nyc(path: Path) -> pd.DataFrame:
    """The table of observed counts, with `heat_index_c`: the higher of the day's temperature and heat index."""
    file = read_table(path, ["END_DATE", _HEAT.name, _VISITS.name])
    values = cells.numbers(file, [_HEAT, _VISITS])
    cells.check_whole(file, values[_VISITS.name])
    table = pd.DataFrame({"area": "NYC", "date": cells.dates(file, "END_DATE"), "events": values[_VISITS.name]})
    table = OBSERVED.typed(table.assign(days=1)).assign(heat_index_c=(values[_HEAT.name] - 32) / 1.8).drop_duplicates()
    if (clash := table["date"].duplicated()).any():
        raise file.error(clash.rename("END_DATE"), "repeats an earlier row's date with other values")
    return table.sort_values("date", ignore_index=True)
