"""A copy of the committed run, for the report's tests to change and report on."""

import json
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import pandas as pd
from support.stage_code import ROOT


def copy_run(folder, *patterns):
    """params.yaml, and the metrics whose names match."""
    (folder / "metrics").mkdir(parents=True)
    shutil.copy(ROOT / "params.yaml", folder)
    for pattern in patterns:
        for file in (ROOT / "metrics").rglob(pattern):
            if file.is_file() and "experiments" not in file.parent.name:
                copy = folder / file.relative_to(ROOT)
                copy.parent.mkdir(exist_ok=True)
                shutil.copy(file, copy)


def edit_json(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


def rename_in_csv(path, column, names):
    """Give the first values of a column these names."""
    rows = pd.read_csv(path, dtype=str, keep_default_na=False)
    rows[column] = rows[column].replace(dict(zip(rows[column].unique(), names, strict=False)))
    rows.to_csv(path, index=False)


def relabel(folder, old, new):
    for file in (folder / "metrics").rglob("*.*"):
        file.write_text(file.read_text().replace(old, new))


def svg_texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text") if node.text]


def words_of(html):
    """The text of a page's body, with single spaces."""
    parser, found = HTMLParser(), []
    parser.handle_data = found.append
    parser.feed(html.partition("<body>")[2])
    return " ".join("".join(found).split())
