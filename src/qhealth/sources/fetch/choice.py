"""What to download. Free of heavy imports, so that the command line can list the choices."""

import re
from dataclasses import dataclass
from typing import Literal

from qhealth.errors import InputError

Service = Literal["cdc", "daymet", "census", "acs", "cadtep", "xema", "idescat", "nyc", "mimic-demo", "challenge2012"]

_STATES = (
    "AL01 AK02 AZ04 AR05 CA06 CO08 CT09 DE10 DC11 FL12 GA13 HI15 ID16 IL17 IN18 IA19 KS20 KY21 LA22 ME23 MD24 MA25 "
    "MI26 MN27 MS28 MO29 MT30 NE31 NV32 NH33 NJ34 NM35 NY36 NC37 ND38 OH39 OK40 OR41 PA42 RI44 SC45 SD46 TN47 TX48 "
    "UT49 VT50 VA51 WA53 WV54 WI55 WY56"
)
_FIPS = {state[:2]: state[2:] for state in _STATES.split()}


@dataclass(frozen=True)
class Choice:
    """`states` are FIPS codes. A service ignores what it cannot be asked for."""

    years: range
    states: tuple[str, ...] = ()
    outcome: str = "hospitalizations"

    @property
    def span(self) -> str:
        return f"{self.years[0]}-{self.years[-1]}"

    def required_states(self) -> tuple[str, ...]:
        if not self.states:
            raise InputError("Say which states to download, as in --states CA,OR or --states all.")
        return self.states


def parse_years(text: str) -> range:
    found = re.fullmatch(r"((?:19|20)\d\d)(?: *- *((?:19|20)\d\d))?", text.strip())
    if not found or not (years := range(int(found[1]), int(found[2] or found[1]) + 1)):
        raise InputError(f"--years {text!r} is not a year or a span such as 2010-2023.")
    return years


def parse_states(text: str) -> tuple[str, ...]:
    """Postal or FIPS codes, or `all`."""
    names = list(_FIPS) if text.strip().lower() == "all" else text.upper().replace(",", " ").split()
    codes = {name: _FIPS.get(name, name.zfill(2)) for name in names}
    if unknown := [name for name, code in codes.items() if code not in _FIPS.values()]:
        raise InputError(f"--states has {unknown[0]!r}, which is not a state's code such as CA or 06.")
    return tuple(sorted(set(codes.values())))
