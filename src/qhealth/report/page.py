"""Gathering all that has been measured into one page."""

import base64
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, UndefinedError

from qhealth.errors import InputError
from qhealth.report import words
from qhealth.report.canvas import WIDTH, as_svg, house_style
from qhealth.report.circuits import Diagram, circuit_chart
from qhealth.report.content import Chart, Exhibit, Run, Study, Verdict
from qhealth.report.experiments import Experiment, experiment
from qhealth.report.folder import FIGURES, PAGE, SIGNATURE
from qhealth.report.metrics import Metrics, NotMeasuredError
from qhealth.report.source import Source
from qhealth.report.studies import STUDIES


@dataclass
class Section:
    """`absent` lists the files of stages that have not been run."""

    study: Study
    run: Run
    verdict: Verdict | None = None
    exhibits: list[Exhibit] = field(default_factory=list)
    card: str = ""
    absent: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        """A user's table may be about anything."""
        own = any(source.key == "table" for source in self.sources)
        return f"Own table ({self.study.title} study)" if own else self.study.title

    @property
    def sources(self) -> list[Source]:
        """More than one, if only some of its stages were run again on other data."""
        found = [part.source for part in [self.verdict, *self.exhibits] if part and part.source]
        return [next(source for source in found if source.key == key) for key in dict.fromkeys(s.key for s in found)]


def report_files(metrics: Metrics, runs: Mapping[str, Run], diagrams: Iterable[Diagram]) -> dict[str, bytes]:
    """The page and each figure's SVG, by relative path."""
    templates = _templates()
    with house_style():
        sections = [_section(study, metrics, templates, runs[study.key]) for study in STUDIES]
        experiments = _experiments(metrics)
        if not experiments and not any(section.exhibits for section in sections):
            raise InputError(f"There are no results in {metrics.folder}/ to report. Run `dvc repro` first.")
        circuits = [circuit_chart(diagram) for diagram in diagrams]
        exhibits = [exhibit for section in sections for exhibit in section.exhibits]
        drawn = [*exhibits, *circuits, *(each.chart for each in experiments)]
        svgs = {chart.name: as_svg(chart) for chart in drawn if isinstance(chart, Chart)}
    page = templates.get_template("page.html").render(
        sections=sections,
        circuits=circuits,
        signature=SIGNATURE,
        experiments=experiments,
        made_up=_made_up(sections, experiments),
        images={name: base64.b64encode(svg).decode() for name, svg in svgs.items()},
    )
    return {f"{FIGURES}/{name}.svg": svg for name, svg in svgs.items()} | {PAGE: page.encode()}


def _section(study: Study, metrics: Metrics, templates: Environment, run: Run) -> Section:
    section = Section(study, run)
    with _if_measured(section.absent, study.title):
        section.verdict = study.verdict(metrics)
    for exhibits in study.exhibits:
        with _if_measured(section.absent, study.title):
            section.exhibits += exhibits(metrics)
    with _if_measured(section.absent, study.title):
        card = templates.get_template(f"card_{study.key}.html")
        section.card = card.render(metrics=metrics, verdict=section.verdict, s=run.settings)
    return section


def _experiments(metrics: Metrics) -> list[Experiment]:
    found = []
    for name in metrics.experiments():
        absent: list[str] = []
        with _if_measured(absent, f"the experiment {name}"):
            found.append(experiment(metrics, name))
        if absent:
            raise InputError(f"{metrics.folder / absent[0]} is missing. Run the experiment {name} again.")
    return found


@contextmanager
def _if_measured(absent: list[str], subject: str) -> Iterator[None]:
    try:
        yield
    except NotMeasuredError as error:
        if str(error) not in absent:
            absent.append(str(error))
    except (KeyError, UndefinedError) as error:
        raise InputError(f"The metrics of {subject} lack an entry: {error}. Run `dvc repro` to renew them.") from error


def _made_up(sections: Sequence[Section], experiments: Sequence[Experiment]) -> dict[str, list[str]]:
    """For each kind of made-up data, the parts of the page that rest on it."""
    parts = [(section.title, source) for section in sections for source in section.sources]
    parts += [("Experiments", each.table.source) for each in experiments]
    titles: dict[str, list[str]] = {}
    for title, label in dict.fromkeys((title, mark.label) for title, source in parts for mark in source.made_up):
        titles.setdefault(label, []).append(title)
    return titles


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("qhealth.report"),
        autoescape=True,
        undefined=StrictUndefined,
    )
    filters: dict[str, Any] = {name: getattr(words, name) for name in ("estimate", "listed", "model_name", "number")}
    templates.filters |= filters
    templates.tests["chart"] = lambda exhibit: isinstance(exhibit, Chart)
    templates.globals |= {"Source": Source, "column_width": WIDTH}
    return templates
