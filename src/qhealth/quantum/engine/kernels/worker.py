"""One thread's share of a call: it takes rows a block of lanes at a time through the tape and the passes."""

from typing import Any, cast

import numpy as np

from qhealth.quantum.engine.kernels import linear, parities, tables, tape, turns
from qhealth.quantum.engine.kernels.lanes import (
    Pointer,
    aligned,
    at,
    fetch_add,
    inlined,
    kernel,
    scalars_at,
    splat,
    spliced,
    table_view,
    width,
)
from qhealth.quantum.engine.kernels.machine import Machine
from qhealth.quantum.engine.kernels.tables import FIRST_PARAMETER, ONE, Form, Header, Kind, Pass, Step, Term

_headers, _steps, _passes, _terms = (table_view(row) for row in (Header, Step, Pass, Term))
# Numba would compile a second copy of each callee for a literal 0.
_FIRST = cast(int, np.int64(0))


@spliced
def work(job: Any, counters: Pointer, worker: int) -> None:
    chunk = fetch_add(at(counters, tables.CLAIMED), 1)
    if chunk < job.chunks:
        header, machine = _start(job, worker)
        while chunk < job.chunks:
            _run_chunk(job, header, machine, chunk)
            chunk = fetch_add(at(counters, tables.CLAIMED), 1)


@inlined
def _start(job: Any, worker: int) -> tuple[Header, Machine]:
    """Find this worker's memory, and compute what all rows share."""
    program = job.program[0]
    header = _headers(program, 0)[0]
    values = at(aligned(job.memory[0]), worker * job.worker_size)
    adjoints, arena = at(values, header.n_registers), at(values, 2 * header.n_registers)
    _clear(values, FIRST_PARAMETER)
    values[ONE] = splat(values, 1.0)
    if job.flags & tables.BACKWARD:
        _clear(adjoints, header.n_registers)
    if not job.flags & tables.ROW_WEIGHTS:
        for k in range(header.n_weights):
            values[FIRST_PARAMETER + k] = splat(values, job.weights[0][k])
        tape.evaluate(_steps(program, header.steps), _FIRST, header.first_input_step, values)
    return header, Machine(values, adjoints, arena, _terms(program, header.terms), at(program, header.walks))


@spliced
def _run_chunk(job: Any, header: Header, machine: Machine, chunk: int) -> None:
    steps, passes = _steps(job.program[0], header.steps), _passes(job.program[0], header.passes)
    values, adjoints, arena = machine.values, machine.adjoints, machine.arena
    n_weights, n_inputs, n_outputs = header.n_weights, header.n_inputs, header.n_outputs
    spread = job.flags & tables.SPREAD
    block = 1 if spread else width(values)
    weights, weight_adjoints = at(values, FIRST_PARAMETER), at(adjoints, FIRST_PARAMETER)
    inputs, input_adjoints = at(weights, n_weights), at(weight_adjoints, n_weights)
    backward, kept = job.flags & tables.BACKWARD, job.flags & tables.KEPT
    row_weights, input_gradients = job.flags & tables.ROW_WEIGHTS, job.flags & tables.INPUT_GRADIENTS

    end = min((chunk + 1) * job.chunk_rows, job.rows)
    for row in range(chunk * job.chunk_rows, end, block):
        count = min(block, end - row)
        _read_rows(at(job.inputs[0], row * n_inputs), count, n_inputs, inputs, 1.0)
        if row_weights:
            _read_rows(at(job.weights[0], row * n_weights), count, n_weights, weights, 1.0)
        tape.evaluate(steps, _FIRST if row_weights else header.first_input_step, header.n_steps, values)

        store = at(aligned(job.kept[0]), row // block * header.kept_size)
        if backward and kept:
            _copy(store, at(arena, header.kept_start), header.kept_size)
        else:
            _execute(machine, passes, _FIRST, header.first_backward_pass)
        if not backward:
            _write_rows(arena, count, n_outputs, at(job.outputs[0], row * n_outputs), spread)
            if kept:
                _copy(at(arena, header.kept_start), store, header.kept_size)
            continue

        _read_rows(at(job.outputs[0], row * n_outputs), count, n_outputs, arena, 1.0 if spread else 0.0)
        last_pass = header.n_passes if input_gradients else header.last_weight_pass
        _execute(machine, passes, header.first_backward_pass, last_pass)
        first_step = header.first_input_step if input_gradients else header.first_mixed_step
        tape.differentiate(steps, first_step, header.n_steps, values, adjoints)
        if input_gradients:
            _write_rows(input_adjoints, count, n_inputs, at(job.input_gradients[0], row * n_inputs), spread)
            _clear(input_adjoints, n_inputs)
        if job.flags & tables.ROW_GRADIENTS:
            tape.differentiate(steps, _FIRST, header.first_input_step, values, adjoints)
            _write_rows(weight_adjoints, count, n_weights, at(job.weight_gradients[0], row * n_weights), spread)
            _clear(weight_adjoints, n_weights)

    # Each chunk has a sum of its own, so no bit of the total depends on which worker took which chunk.
    if backward and not job.flags & tables.ROW_GRADIENTS:
        tape.differentiate(steps, _FIRST, header.first_input_step, values, adjoints)
        _sum_lanes(weight_adjoints, n_weights, at(job.weight_gradients[0], chunk * n_weights))
        _clear(weight_adjoints, n_weights)


@kernel
def _execute(machine: Machine, passes: Pointer, first: int, last: int) -> None:
    for k in range(first, last):
        sweep = passes[k]
        kind = sweep.kind
        # Passing each form as a constant gives it a loop of its own.
        if kind == Kind.TURN_TWO and sweep.variant == Form.COMPLEX:
            turns.turn_two(machine, sweep, Form.COMPLEX)
        elif kind == Kind.TURN_TWO:
            turns.turn_two(machine, sweep, Form.REAL)
        elif kind == Kind.UNTURN_TWO and sweep.variant == Form.REAL:
            turns.unturn_two(machine, sweep, Form.REAL)
        elif kind == Kind.UNTURN_TWO and sweep.variant == Form.SPLIT:
            turns.unturn_two(machine, sweep, Form.SPLIT)
        elif kind == Kind.UNTURN_TWO:
            turns.unturn_two(machine, sweep, Form.COMPLEX)
        elif kind == Kind.TURN and sweep.variant == Form.COMPLEX:
            turns.turn(machine, sweep, Form.COMPLEX, False)
        elif kind == Kind.TURN:
            turns.turn(machine, sweep, Form.REAL, False)
        elif kind == Kind.UNTURN and sweep.variant == Form.COMPLEX:
            turns.unturn(machine, sweep, Form.COMPLEX, False, False)
        elif kind == Kind.UNTURN:
            turns.unturn(machine, sweep, Form.SPLIT, False, False)
        elif kind == Kind.GROW:
            turns.grow(machine, sweep)
        elif kind == Kind.UNGROW:
            turns.unturn(machine, sweep, Form.COMPLEX, False, True)
        elif kind == Kind.PHASE:
            parities.phase(machine, sweep)
        elif kind == Kind.UNPHASE:
            parities.unphase(machine, sweep)
        elif kind == Kind.MEASURE:
            parities.measure(machine, sweep)
        elif kind == Kind.UNMEASURE:
            parities.unmeasure(machine, sweep)
        elif kind == Kind.MIX:
            linear.mix(machine, sweep)
        elif kind == Kind.MIX_GRADIENT:
            linear.mix_gradient(machine, sweep)
        elif kind == Kind.TURN_LANES and sweep.variant == Form.COMPLEX:
            turns.turn(machine, sweep, Form.COMPLEX, True)
        elif kind == Kind.TURN_LANES:
            turns.turn(machine, sweep, Form.REAL, True)
        elif kind == Kind.UNTURN_LANES and sweep.variant == Form.COMPLEX:
            turns.unturn(machine, sweep, Form.COMPLEX, True, False)
        elif kind == Kind.UNTURN_LANES:
            turns.unturn(machine, sweep, Form.SPLIT, True, False)
        elif kind == Kind.GATHER:
            linear.gather(machine, sweep)
        elif kind == Kind.LOAD:
            linear.load(machine, sweep)
        elif kind == Kind.UNLOAD:
            linear.unload(machine, sweep)
        else:
            linear.fill(machine, sweep, 1.0 if kind == Kind.FILL_ONES else 0.0)


@inlined
def _read_rows(rows: Pointer, count: int, columns: int, vectors: Pointer, padding: float) -> None:
    """Give each row a lane. Spare lanes get the first row times `padding`, so that they fail only where it does."""
    lanes = width(vectors)
    for column in range(columns):
        if count < lanes:
            vectors[column] = splat(vectors, rows[column] * padding)
        target = scalars_at(vectors, column)
        for lane in range(count):
            target[lane] = rows[lane * columns + column]


@inlined
def _write_rows(vectors: Pointer, count: int, columns: int, rows: Pointer, spread: int) -> None:
    if spread:
        _sum_lanes(vectors, columns, rows)
        return
    for column in range(columns):
        source = scalars_at(vectors, column)
        for lane in range(count):
            rows[lane * columns + column] = source[lane]


@inlined
def _sum_lanes(vectors: Pointer, count: int, totals: Pointer) -> None:
    for k in range(count):
        source = scalars_at(vectors, k)
        total = source[0]
        for lane in range(1, width(vectors)):
            total += source[lane]
        totals[k] = total


@inlined
def _clear(vectors: Pointer, count: int) -> None:
    for k in range(count):
        vectors[k] = splat(vectors, 0.0)


@inlined
def _copy(source: Pointer, target: Pointer, count: int) -> None:
    for k in range(count):
        target[k] = source[k]
