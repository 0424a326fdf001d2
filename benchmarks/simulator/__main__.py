"""Time values and gradients in qhealth and in its peers, side by side, and print the tables as Markdown."""

import argparse
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.simulator import tables
from benchmarks.simulator.held_out import HELD_OUT
from benchmarks.simulator.measure import side_by_side
from benchmarks.simulator.settings import CONTENDERS, FRUGAL, OURS, Entry
from benchmarks.simulator.studies import STUDIES, WIDE, heat
from benchmarks.simulator.worker import ROOT, Worker

CASES = STUDIES | WIDE | HELD_OUT
GROUPS = {"studies": list(STUDIES), "wide": list(WIDE), "held-out": list(HELD_OUT)}
PEERS = [name for name in CONTENDERS if name != OURS]
PEERS_PYTHON = ROOT / ".venv-peers/bin/python"
# Uploads and rows.
MEMORY_SIZES = [(3, 256), (48, 256), (3, 4096), (3, 65536)]


def main() -> None:
    parts = [*CASES, *GROUPS, "memory"]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.simulator", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; by default, all")
    parser.add_argument("--peers", nargs="+", choices=[*PEERS, "none"], default=PEERS)
    parser.add_argument("--rows", nargs="+", type=int, default=[256, 4096, 1], help="batch sizes")
    arguments = parser.parse_args()
    chosen = [name for part in arguments.parts or [*GROUPS, "memory"] for name in GROUPS.get(part, [part])]
    peers = [peer for peer in PEERS if peer in arguments.peers]
    if unknown := [name for name in chosen if name not in parts]:
        parser.error(f"{', '.join(unknown)} is unknown; choose from {', '.join(parts)}")
    if min(arguments.rows) < 1:
        parser.error("--rows must be positive")
    if peers and not PEERS_PYTHON.exists():
        parser.error("the peers are not installed; see docs/performance.md, or pass --peers none")

    # A first start may compile qhealth's kernels, which later starts load from disk.
    with start(OURS):
        print(tables.machine(), end="\n\n")
    if cases := [name for name in CASES if name in chosen]:
        report_speed(cases, peers, arguments.rows)
    if "memory" in chosen:
        report_memory(peers)


def start(name: str) -> Worker:
    return Worker(Path(sys.executable) if name == OURS else PEERS_PYTHON, CONTENDERS[name].module)


def report_speed(cases: list[str], peers: list[str], sizes: list[int]) -> None:
    results: dict[int, tables.Results] = {rows: {} for rows in sizes}
    peers = [peer for peer in peers if CONTENDERS[peer].entries.keys() & cases]
    with ExitStack() as stack:
        workers = {name: stack.enter_context(start(name)) for name in [OURS, *peers]}
        for case in cases:
            entries = {peer: CONTENDERS[peer].entries[case] for peer in peers if case in CONTENDERS[peer].entries}
            # A peer that takes only a few rows would do the same job again for each larger batch.
            done = {}
            for rows in sizes:
                progress(f"{case}, batches of {rows}")
                entered = {peer: e for peer, e in entries.items() if e.only_rows in (None, rows)}
                jobs = {peer: (peer, entry.rows(rows)) for peer, entry in entered.items()}
                new = {peer: entry for peer, entry in entered.items() if jobs[peer] not in done}
                timings = side_by_side(workers, CASES[case], rows, new)
                done |= {jobs[peer]: timings[peer] for peer in new}
                results[rows][case] = timings | {peer: done[job] for peer, job in jobs.items()}

    if peers:
        worst = max(t.difference for by_case in results.values() for row in by_case.values() for t in row.values())
        print(f"Every peer's values and gradients were within {worst:.1e} of qhealth's.")
    startup = tables.number(workers[OURS].startup_seconds)
    print(f"A new process took {startup} s to import torch, Qiskit and qhealth, load the kernels and run a circuit.\n")
    for rows in sizes:
        print(tables.speed(results[rows], rows))
    print(tables.ready(results[sizes[0]]), flush=True)


def report_memory(peers: list[str]) -> None:
    entries = {OURS: Entry()} | {peer: entry for peer, entry in FRUGAL.items() if peer in peers}
    peaks: dict[tuple[int, int], dict[str, int]] = {size: {} for size in MEMORY_SIZES}
    for uploads, rows in MEMORY_SIZES:
        progress(f"memory, {uploads} uploads, {rows} rows")
        for name, entry in entries.items():
            if entry.rows(rows) == rows:
                with start(name) as worker:
                    worker.call("prepare", partial(heat, 12, uploads), rows, entry.settings)
                    peaks[uploads, rows][name] = worker.call("peak_bytes")
    print(tables.memory(peaks))


def progress(message: str) -> None:
    print(time.strftime("%H:%M:%S"), message, file=sys.stderr)


if __name__ == "__main__":
    main()
