"""Made-up files in the formats of the heat study's publishers."""

import json

import numpy as np

from qhealth.sources.heat.census import INDUSTRIES

CENTRES = (
    "\ufeffSTATEFP,COUNTYFP,COUNAME,STNAME,POPULATION,LATITUDE,LONGITUDE\n"
    "06,001,One,California,10,+37.500000,-122.000000\n"
    "06,003,Two,California,10,+38.500000,-120.000000\n"
    "41,001,Three,Oregon,10,+44.500000,-118.000000\n"
)
CODE_LIST = (
    "\ufeffComarques i Aran\nNivell;Codi;Nom;\nComarca;38;Urgell;\nMunicipi;259001;Pla;\n"
    "Ent. terr. sing.;39;Aran;\nMunicipi;259002;Vall;\nComarca;13;Barcelonès;\nMunicipi;89001;Mar;\n"
)
XEMA_STATIONS = "codi_estacio,nom_estacio,latitud,altitud,codi_comarca\nA1,Port,41.38,7,13\nA2,Hill,41.41,400,13\n"
XEMA_HEADER = "codi_estacio,data_lectura,codi_variable,valor,estat\n"
AGES = [*(f"Y{age:03}" for age in range(100)), "Y_GE100"]


def write(folder, name, text, encoding="utf-8"):
    path = folder / name
    path.write_bytes(text.encode(encoding))
    return path


def daymet(years, latitude=37.5, longitude=-122.0, days=365):
    """Each day's maximum is a tenth of its number in the year."""
    rows = "".join(f"{year},{day},{day / 10},-1.5,900\n" for year in years for day in range(1, days + 1))
    return (
        f"Latitude: {latitude}  Longitude: {longitude}\nTile: 1\n\nyear,yday,tmax (deg c),tmin (deg c),vp (Pa)\n{rows}"
    )


def cadtep(comarca="BARCELONÈS", code="baic9001d", altitude=10, rows=((2020, 7, 1, 0, 30, 20),)):
    return (
        f"SERVEI\nNom de la sèrie: {code.upper()}\nComarca: {comarca}\nCodi sèrie: {code}\nZ UTM31: {altitude} m\n \n"
        "ANY\tMES\tDIA\tPPT\tTX\tTN\tINS\n" + "".join("\t".join(map(str, row)) + "\n" for row in rows)
    )


def estimates(codes, state="35", county="013"):
    """The total is 1,000 and the YEAR code."""
    header = "SUMLEV,STATE,COUNTY,CTYNAME,YEAR,POPESTIMATE,POPEST_MALE,POPEST_FEM,AGE18PLUS_TOT,AGE65PLUS_TOT\n"
    return header + "".join(f"050,{state},{county},Doña,{c},{1000 + c},{500 + c},500,800,150\n" for c in codes)


def profile_reply(*rows):
    """By default one county, with 1 worker in agriculture, 2 in construction, 3 in industry and 10 in services."""
    rows = rows or [[16, 1, 2, 3, *[1] * 10, "06", "001"]]
    return json.dumps([[*INDUSTRIES, "state", "county"], *([str(cell) for cell in row] for row in rows)])


def cdc_reply(*rows, **others):
    names = ("geoId", "temporal", "dataValue", "suppressionFlag")
    return json.dumps({**others, "tableResult": [dict(zip(names, row, strict=True)) for row in rows]})


def json_stat(dimensions, values=None):
    sizes = [len(codes) for codes in dimensions.values()]
    return json.dumps(
        {
            "class": "dataset",
            "id": list(dimensions),
            "size": sizes,
            "dimension": {name: {"category": {"index": list(codes)}} for name, codes in dimensions.items()},
            "value": np.ones(sizes).ravel().tolist() if values is None else values,
        }
    )
