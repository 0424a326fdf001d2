"""`make deps`: rewrite the code that each DVC stage depends on, from the stage's imports."""

import re
import textwrap

from support.stage_code import PIPELINES, shortest_deps

STAGE = re.compile(r"(cmd: \./stage (?P<module>[\w.]+)\n(?:.*\n)*? +# code\n)(?: +[^\]\n]*\n)*(?= +\]\n)")


def with_code(stage):
    deps = ", ".join(["stage", *shortest_deps(f"qhealth.studies.{stage['module']}")]) + ","
    return stage[1] + textwrap.fill(deps, 120, initial_indent=" " * 6, subsequent_indent=" " * 6) + "\n"


if __name__ == "__main__":
    for pipeline in PIPELINES:
        pipeline.write_text(STAGE.sub(with_code, pipeline.read_text()))
