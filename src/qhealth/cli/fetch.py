"""`qhealth fetch`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from qhealth.progress import say
from qhealth.sources.fetch.choice import Choice, Service, parse_states, parse_years


def fetch(
    source: Annotated[Service, typer.Argument(help="What to download.")],
    folder: Annotated[Path, typer.Argument(help="Where to. The heat study's sources can share one folder.")],
    years: Annotated[str, typer.Option(help="A year or a span, for the heat study's sources.")] = "2010-2023",
    states: Annotated[str, typer.Option(help="For daymet, census and acs: codes such as CA,OR or 06,41, or all.")] = "",
    outcome: Annotated[
        Literal["hospitalizations", "emergency", "deaths"], typer.Option(help="For cdc: what to count.")
    ] = "hospitalizations",
    refresh: Annotated[bool, typer.Option("--refresh", help="Download again the files that are here.")] = False,
    timeout: Annotated[float, typer.Option(min=0.01, help="Seconds to wait for a silent server.")] = 120,
    base_url: Annotated[str | None, typer.Option(help="A mirror, to take the place of the publisher's host.")] = None,
) -> None:
    """Download an open source. Run it again to go on after an interruption."""
    from qhealth.sources.fetch.services import fetch_service

    choice = Choice(parse_years(years), parse_states(states), outcome)
    downloads = fetch_service(source, folder, choice, base_url=base_url, timeout_seconds=timeout, refresh=refresh)
    for note in downloads.notes:
        say(note)
    say(f"{folder}: {len(downloads.fetched):,} downloaded, {len(downloads.kept):,} already here.")
