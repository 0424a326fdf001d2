"""Codes of counties and comarques, and of the states and provinces that they lie in."""

import re
import unicodedata

import pandas as pd

PROVINCES = {"08": "Barcelona", "17": "Girona", "25": "Lleida", "43": "Tarragona"}

# Each comarca's name, and the province that holds most of its municipalities.
COMARQUES = {
    "01": ("Alt Camp", "43"),
    "02": ("Alt Empordà", "17"),
    "03": ("Alt Penedès", "08"),
    "04": ("Alt Urgell", "25"),
    "05": ("Alta Ribagorça", "25"),
    "06": ("Anoia", "08"),
    "07": ("Bages", "08"),
    "08": ("Baix Camp", "43"),
    "09": ("Baix Ebre", "43"),
    "10": ("Baix Empordà", "17"),
    "11": ("Baix Llobregat", "08"),
    "12": ("Baix Penedès", "43"),
    "13": ("Barcelonès", "08"),
    "14": ("Berguedà", "08"),
    "15": ("Cerdanya", "17"),
    "16": ("Conca de Barberà", "43"),
    "17": ("Garraf", "08"),
    "18": ("Garrigues", "25"),
    "19": ("Garrotxa", "17"),
    "20": ("Gironès", "17"),
    "21": ("Maresme", "08"),
    "22": ("Montsià", "43"),
    "23": ("Noguera", "25"),
    "24": ("Osona", "08"),
    "25": ("Pallars Jussà", "25"),
    "26": ("Pallars Sobirà", "25"),
    "27": ("Pla d'Urgell", "25"),
    "28": ("Pla de l'Estany", "17"),
    "29": ("Priorat", "43"),
    "30": ("Ribera d'Ebre", "43"),
    "31": ("Ripollès", "17"),
    "32": ("Segarra", "25"),
    "33": ("Segrià", "25"),
    "34": ("Selva", "17"),
    "35": ("Solsonès", "25"),
    "36": ("Tarragonès", "43"),
    "37": ("Terra Alta", "43"),
    "38": ("Urgell", "25"),
    "39": ("Aran", "25"),
    "40": ("Vallès Occidental", "08"),
    "41": ("Vallès Oriental", "08"),
    "42": ("Moianès", "08"),
    "43": ("Lluçanès", "08"),
}
# How many municipalities the four comarques that straddle provinces have in each.
STRADDLING = {
    "14": {"08": 30, "25": 1},
    "15": {"17": 11, "25": 6},
    "24": {"08": 39, "17": 3},
    "34": {"17": 25, "08": 1},
}

# Counties that changed their code, and not their borders, in 2015.
RECODED_COUNTIES = {"46113": "46102", "02270": "02158"}


def current_fips(codes: pd.Series) -> pd.Series:
    return codes.str.zfill(5).replace(RECODED_COUNTIES)


def comarca_code(name: str) -> str | None:
    return _BY_NAME.get(_letters(name))


def _letters(name: str) -> str:
    return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", name).lower())


_BY_NAME = {_letters(name): code for code, (name, _) in COMARQUES.items()} | {"valdaran": "39", "valldaran": "39"}
