"""What the manual names must exist: pages, headings, files, stages, params, benchmarks and commands."""

import re
import shlex

import pytest
from dvc.utils.hydra import apply_overrides
from ruamel.yaml import YAML
from support.stage_code import PIPELINES, ROOT
from typer.main import get_command

from qhealth.cli.main import app
from qhealth.studies.params import Params
from qhealth.studies.stage import param

PAGES = {page: page.read_text(encoding="utf-8") for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
DEFAULT, EXPERIMENTS = (YAML(typ="safe").load(pipeline)["stages"] for pipeline in PIPELINES)


def found(pattern):
    cases = [(page, match) for page, text in PAGES.items() for match in re.findall(pattern, text.replace("\\\n", ""))]
    assert cases
    return sorted(set(cases))


def commands(program):
    """Each command of a code block or of inline code, as its words."""
    lines = found(rf"(?m)(?:^|`|^[A-Z_]+=\S+ ){program} ([^`\n]+)(?:`|$)")
    return [(page.name, shlex.split(line, comments=True)) for page, line in lines]


def anchors(page):
    prose = re.sub(r"```.*?```", "", PAGES[page], flags=re.DOTALL)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose)}


def test_every_link_leads_to_a_file_and_a_heading():
    for page, link in found(r"\]\((?!https?:)([^)\s]+)\)"):
        name, _, heading = link.partition("#")
        target = (page.parent / name).resolve() if name else page
        assert target.exists(), (page.name, link)
        assert not heading or heading in anchors(target), (page.name, link)


def test_every_named_source_file_and_benchmark_exists():
    for page, name in found(r"[` ]([\w./]+/[a-z_0-9]+\.(?:py|sql))\b"):
        assert any((ROOT / folder / name).exists() for folder in ("", "src/qhealth", "sql")), (page.name, name)
    for page, name in found(r"-m benchmarks\.(\w+)"):
        assert list(ROOT.glob(f"benchmarks/{name}*")), (page.name, name)


def test_every_named_param_exists():
    params = YAML(typ="safe").load(ROOT / "params.yaml")
    for page, key in found(r"`((?:icu|leak|heat|model|experiments)(?:\.[a-z_0-9]+)+)[`=]"):
        section = params
        for name in [] if key.endswith((".json", ".md", ".py", ".csv")) else key.split("."):
            assert name in section, (page.name, key)
            section = section[name]


def test_every_dvc_command_names_real_stages_and_passes_the_check_of_params(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stages = {*DEFAULT, *(f"experiments/dvc.yaml:{name}" for name in EXPERIMENTS)}
    for page, words in commands("dvc (?:repro|exp run)"):
        changes = [words[place + 1] for place, word in enumerate(words[:-1]) if word == "-S"]
        targets = {word for word in words if re.match(r"(\S+:)?(icu|leak|heat)_", word)}
        assert targets <= stages, (page, words)
        if changes and "--queue" not in words:
            (tmp_path / "params.yaml").write_bytes((ROOT / "params.yaml").read_bytes())
            apply_overrides("params.yaml", changes)
            param("", Params)


@pytest.mark.parametrize(("name", "command"), get_command(app).commands.items())
def test_every_command_is_documented_with_options_that_it_has(name, command):
    options = {"--help", *(flag for option in command.params for flag in (*option.opts, *option.secondary_opts))}
    uses = [(page, words) for page, words in commands("qhealth") if words[0] == name]
    assert uses
    for page, words in uses:
        assert {word.partition("=")[0] for word in words if re.match("--?[a-z]", word)} <= options, (page, words)
