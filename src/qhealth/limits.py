"""The numbers that settings may hold. Past these bounds, libraries overflow or a typing slip would run for weeks."""

from typing import Annotated

from pydantic import Field

_MOST = 1_000_000

Count = Annotated[int, Field(ge=1, le=_MOST)]
CountOrZero = Annotated[int, Field(ge=0, le=_MOST)]
TwoOrMore = Annotated[int, Field(ge=2, le=_MOST)]
# Single precision holds these, and their squares.
Positive = Annotated[float, Field(ge=1e-12, le=1e12)]
PositiveOrZero = Annotated[float, Field(ge=0, le=1e12)]
