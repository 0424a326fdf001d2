"""The whole report of the committed run, with awkward names in it, as Chromium shows it."""

import json
import os
import re
import shutil
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from ruamel.yaml import YAML
from support.report import copy_run, edit_json, rename_in_csv, svg_texts
from support.stage_code import ROOT

from qhealth.report.metrics import Metrics
from qhealth.studies.icu.experiments.output import write_experiment
from qhealth.studies.report import write_report

MARKUP = '<b id="bold">a & b</b>'
NAMES = [MARKUP, "$5 to $x^{", "_hidden", "007", "NA", "年齢", "{{ 7 * 7 }}"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    copy_run(folder, "*")
    metrics = folder / "metrics"
    rename_in_csv(metrics / "plots/heat_weekly_risk.csv", "area", NAMES)
    rename_in_csv(metrics / "tables/icu_subgroups.csv", "group", [MARKUP, "'=1+1", "bell\a", "w" * 300])
    rename_in_csv(metrics / "tables/icu_baseline.csv", "variable", ["patients", *NAMES])
    edit_json(metrics / "leak_factors.json", lambda factors: factors.update({MARKUP: factors["dm"]}))
    edit_json(metrics / "leak_validation.json", lambda content: content["selected_share"].update({MARKUP: 1}))

    read = set()
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        points = pd.DataFrame({"variant": ["a", "b"], "auroc": [0.7, 0.8], "series": NAMES[1:3]})
        finding = "The circuit made no difference."
        write_experiment(
            "controls", title=MARKUP, source="mimic", x="variant", y="auroc", points=points, verdict=finding, metrics={}
        )
        reader = Metrics._read
        patch.setattr(Metrics, "_read", lambda self, name, parse: read.add(name) or reader(self, name, parse))
        write_report(Path("report"))
    return folder, read


@pytest.fixture(scope="module")
def figures(project):
    return {file.stem: svg_texts(file.read_bytes()) for file in (project[0] / "report/figures").iterdir()}


@pytest.fixture(scope="module")
def page(project, tmp_path_factory):
    """The page by itself, away from its figures, and offline."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    alone = Path(shutil.copy(project[0] / "report/index.html", tmp_path_factory.mktemp("alone")))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(offline=True)
        page.faults, page.fetched = [], []
        page.on("console", lambda message: page.faults.append(message.text))
        page.on("request", lambda request: page.fetched.append(request.url))
        page.goto(alone.as_uri())
        yield page
        browser.close()


def test_the_page_needs_nothing_else(page, figures):
    assert page.faults == []
    assert page.fetched == [page.url]
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == len(figures)
    assert min(widths) > 0
    assert page.evaluate("[...document.links].filter(link => !document.querySelector(link.hash)).length") == 0


def test_the_default_run_leaves_nothing_out(page):
    assert page.locator(".unmeasured, .absent").count() == 0
    assert page.locator("#cards > details").count() == 3
    assert re.findall(r"\b(?:nan|inf)\b", page.locator("main").text_content()) == []


def test_the_stage_depends_on_exactly_the_metrics_that_the_report_reads(project):
    deps = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]["report"]["deps"]
    read = {f"metrics/{name}" for name in project[1] if not name.startswith("experiments/")}
    assert {dep for dep in deps if dep.startswith("metrics/")} == read
    # Or a change to a template would go unseen.
    assert "src/qhealth/report" in deps


def test_the_first_screen_has_each_verdict_and_source(page):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.evaluate("scrollTo(0, 0)")
    for study, mark in ("icu", "SIMULATED"), ("leak", "RECONSTRUCTED"), ("heat", "SIMULATED"):
        caution = page.locator(f"#verdict-{study} div.caution")
        assert mark in caution.inner_text()
        for part in caution, page.locator(f"#verdict-{study} .answer"):
            box = part.bounding_box()
            assert 0 < box["y"] < 720 - box["height"]
    assert "Data: MIMIC-IV The circuit made no difference." in page.locator("#verdict-icu").inner_text()


@pytest.mark.parametrize("width", [320, 390, 768, 1280])
def test_the_page_fits_the_screen_and_the_warning_stays_in_view(page, width):
    page.set_viewport_size({"width": width, "height": 720})
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    page.evaluate("scrollTo(0, document.body.scrollHeight / 2)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    warning = page.locator("#warning")
    assert "SIMULATED DATA: ICU mortality, Heat illness" in warning.inner_text()
    assert warning.bounding_box()["y"] == 0


def test_a_table_shows_the_measured_figures(page, project):
    hqml = json.loads((project[0] / "metrics/icu.json").read_text())["hqml"]
    row = page.locator("#icu details", has_text="Performance on the test set").locator("tr", has_text="HQML")
    assert "{auroc:.3f} ({auroc_low:.3f} to {auroc_high:.3f})".format(**hqml) in row.text_content()


def test_every_table_and_figure_names_its_own_data(page, figures):
    marks = {"icu": "SIMULATED DATA", "leak": "RECONSTRUCTED DATA", "heat": "SIMULATED DATA"}
    for study, mark in marks.items():
        own = [" ".join(texts) for name, texts in figures.items() if name.startswith(study)]
        titles = page.locator(f"#{study} summary").all_text_contents()
        assert own
        assert titles
        assert all(mark in text for text in own + titles)
    assert all("SYNTHESISED TARGET" in " ".join(figures[name]) for name in figures if name.startswith("heat"))
    assert "Data: MIMIC-IV" in figures["experiment_controls"]
    assert "SIMULATED" not in " ".join(figures["experiment_controls"])


def test_users_names_stay_text(page, figures):
    assert page.locator("#bold").count() == 0
    headers = page.locator("th").all_text_contents()
    assert all(any(header.startswith(name) for header in headers) for name in NAMES)
    assert any(header.endswith(": =1+1") for header in headers)
    assert MARKUP in page.locator("#card-leak").text_content()
    assert set(NAMES) <= set(figures["heat_weekly_risk"])
    assert "$5 to $x^{" in figures["experiment_controls"]
