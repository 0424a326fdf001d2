"""Download one service's files into a folder."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import requests

from qhealth.errors import InputError
from qhealth.sources.fetch import catalonia, physionet, us
from qhealth.sources.fetch.choice import Choice, Service
from qhealth.sources.fetch.client import Client
from qhealth.sources.fetch.downloads import Downloads

SERVICES: dict[Service, Callable[[Downloads, Choice], None]] = {
    "cdc": us.fetch_cdc,
    "daymet": us.fetch_daymet,
    "census": us.fetch_census,
    "acs": us.fetch_acs,
    "nyc": us.fetch_nyc,
    "cadtep": catalonia.fetch_cadtep,
    "xema": catalonia.fetch_xema,
    "idescat": catalonia.fetch_idescat,
    "mimic-demo": physionet.fetch_mimic_demo,
    "challenge2012": physionet.fetch_challenge,
}


def fetch_service(
    service: Service, folder: Path, choice: Choice, *, base_url: str | None, timeout_seconds: float, refresh: bool
) -> Downloads:
    """`base_url` names a mirror; None asks the publishers themselves."""
    with requests.Session() as session:
        session.headers["User-Agent"] = f"qhealth/{version('qhealth')}"
        downloads = Downloads(folder, Client(session, timeout_seconds, base_url), refresh)
        try:
            SERVICES[service](downloads, choice)
        finally:
            downloads.tidy_up()
    if not downloads.fetched and not downloads.kept:
        raise InputError(" ".join(["Nothing was downloaded.", *downloads.notes]))
    return downloads
