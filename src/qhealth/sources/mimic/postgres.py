"""Run a statement on PostgreSQL with a plan that grows in step with the data."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pandas as pd
from sqlalchemy import StaticPool, create_engine
from sqlalchemy.exc import DBAPIError

from qhealth.sources.mimic.server import connect_to_read

# The planner has no statistics for a common table expression, nor for any table before ANALYZE. Left to guess, it
# nests loops over them, in quadratic time. These hold it to hash joins in the order written: one pass over each table.
_SETTINGS = {
    "enable_nestloop": "off",
    "enable_mergejoin": "off",
    "join_collapse_limit": "1",
    "jit": "off",  # Compiling takes longer than it saves.
    "work_mem": "64MB",
    "extra_float_digits": "3",
}


@contextmanager
def reader(url: str) -> Iterator[Callable[[str], pd.DataFrame]]:
    """A function from a statement to its rows. All its calls see one snapshot."""
    with connect_to_read(url) as driver:
        engine = create_engine("postgresql+psycopg://", creator=lambda: driver, poolclass=StaticPool)
        try:
            with engine.connect().execution_options(no_parameters=True) as connection:
                for name, value in _SETTINGS.items():
                    connection.exec_driver_sql(f"SET LOCAL {name} = '{value}'")

                def read(statement: str) -> pd.DataFrame:
                    result = connection.exec_driver_sql(statement)
                    return pd.DataFrame.from_records(result.all(), columns=list(result.keys()))

                yield read
        except DBAPIError as error:
            raise error.orig or error from None
