"""Measurements as Markdown."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

from benchmarks.simulator.measure import Timing
from benchmarks.simulator.settings import CONTENDERS, OURS

# Case, then simulator.
Results = dict[str, dict[str, Timing]]


def section(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] + ["---:"] * (len(header) - 1), *rows]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def number(value: float) -> str:
    """Three significant figures, with no exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:#.3g}"


def speed(results: Results, rows: int) -> str:
    names = _present(results)

    def cell(timing: Timing | None) -> str:
        if timing is None:
            return ""
        return number(timing.microseconds_per_row) + ("" if timing.rows == rows else f" ({_rows(timing.rows)})")

    def lead(timings: dict[str, Timing]) -> str:
        peers = [timing.microseconds_per_row for name, timing in timings.items() if name != OURS]
        return f"**{min(peers) / timings[OURS].microseconds_per_row:.1f}x**" if peers else ""

    return section(
        f"Microseconds per row, in batches of {_rows(rows)}",
        ["circuit", *_titles(names), "fastest peer / qhealth"],
        ([case, *(cell(timings.get(name)) for name in names), lead(timings)] for case, timings in results.items()),
    )


def ready(results: Results) -> str:
    names = _present(results)
    return section(
        "Seconds from a new circuit to its first values and gradients",
        ["circuit", *_titles(names)],
        (
            [case, *(number(timings[name].ready_seconds) if name in timings else "" for name in names)]
            for case, timings in results.items()
        ),
    )


def memory(peaks: dict[tuple[int, int], dict[str, int]]) -> str:
    names = _present(peaks)
    return section(
        "Peak memory of the whole process in MB, on the 12-qubit heat circuit",
        ["uploads", "rows", *_titles(names)],
        (
            [str(uploads), f"{rows:,}", *(f"{peak[name] / 1e6:,.0f}" if name in peak else "" for name in names)]
            for (uploads, rows), peak in peaks.items()
        ),
    )


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    packages = ", ".join(f"{name} {version(name)}" for name in ("torch", "numba", "qiskit"))
    return (
        f"Measured on {os.cpu_count()} cores of {model[1] if model else platform.processor()} "
        f"({platform.system()}, {platform.machine()}), with Python {platform.python_version()}, {packages}."
    )


def _present(results: dict) -> list[str]:
    return [name for name in CONTENDERS if any(name in row for row in results.values())]


def _titles(names: list[str]) -> list[str]:
    return [CONTENDERS[name].title for name in names]


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
