"""One thread's share of a call: it takes rows a block of lanes at a time through the tape and the passes."""

from qhealth.quantum.engine.kernels import linear, parities, tables, tape, turns
from qhealth.quantum.engine.kernels.lanes import Pointer, at, inlined, kernel, scalars_at, splat, table_view, width
from qhealth.quantum.engine.kernels.machine import Machine
from qhealth.quantum.engine.kernels.tables import FIRST_PARAMETER, ONE, Header, Kind, Pass, Step, Term

_headers, _steps, _passes, _terms = (table_view(row) for row in (Header, Step, Pass, Term))


def work(jobs: Pointer, worker: int) -> None:
    job = jobs[0]
    header = _headers(job.program, 0)[0]
    steps, passes = _steps(job.program, header.steps), _passes(job.program, header.passes)
    values = at(job.memory, worker * job.worker_size)
    adjoints, arena = at(values, header.n_registers), at(values, 2 * header.n_registers)
    machine = Machine(values, adjoints, arena, _terms(job.program, header.terms), at(job.program, header.walks))
    n_weights, n_inputs, n_outputs, lanes = header.n_weights, header.n_inputs, header.n_outputs, width(values)
    weights, weight_adjoints = at(values, FIRST_PARAMETER), at(adjoints, FIRST_PARAMETER)
    inputs, input_adjoints = at(weights, n_weights), at(weight_adjoints, n_weights)
    backward, kept = job.flags & tables.BACKWARD, job.flags & tables.KEPT
    input_gradients = job.flags & tables.INPUT_GRADIENTS

    _clear(values, FIRST_PARAMETER)
    values[ONE] = splat(values, 1.0)
    if backward:
        _clear(adjoints, header.n_registers)
    first_row_step = 0
    if not job.flags & tables.ROW_WEIGHTS:
        for k in range(n_weights):
            weights[k] = splat(values, job.weights[k])
        first_row_step = header.first_input_step
        tape.evaluate(steps, 0, first_row_step, values)

    # Chunks do not depend on the number of workers, so neither does the order of any sum.
    chunks = (job.rows + job.chunk_rows - 1) // job.chunk_rows
    for chunk in range(chunks * worker // job.workers, chunks * (worker + 1) // job.workers):
        row, end = chunk * job.chunk_rows, min((chunk + 1) * job.chunk_rows, job.rows)
        while row < end:
            count = min(lanes, end - row)
            _read_rows(at(job.inputs, row * n_inputs), count, n_inputs, inputs, 1.0)
            if job.flags & tables.ROW_WEIGHTS:
                _read_rows(at(job.weights, row * n_weights), count, n_weights, weights, 1.0)
            tape.evaluate(steps, first_row_step, header.n_steps, values)

            store = at(job.kept, row // lanes * header.kept_size)
            if backward and kept:
                _copy(store, at(arena, header.kept_start), header.kept_size)
            else:
                _execute(machine, passes, 0, header.first_backward_pass)

            if backward:
                _read_rows(at(job.outputs, row * n_outputs), count, n_outputs, arena, 0.0)
                last_pass = header.n_passes if input_gradients else header.last_weight_pass
                _execute(machine, passes, header.first_backward_pass, last_pass)
                first_step = header.first_input_step if input_gradients else header.first_mixed_step
                tape.differentiate(steps, first_step, header.n_steps, values, adjoints)
                if input_gradients:
                    _write_rows(input_adjoints, count, n_inputs, at(job.input_gradients, row * n_inputs))
                    _clear(input_adjoints, n_inputs)
                if job.flags & tables.ROW_GRADIENTS:
                    tape.differentiate(steps, 0, header.first_input_step, values, adjoints)
                    _write_rows(weight_adjoints, count, n_weights, at(job.weight_gradients, row * n_weights))
                    _clear(weight_adjoints, n_weights)
            else:
                _write_rows(arena, count, n_outputs, at(job.outputs, row * n_outputs))
                if kept:
                    _copy(at(arena, header.kept_start), store, header.kept_size)
            row += lanes

        if backward and not job.flags & tables.ROW_GRADIENTS:
            tape.differentiate(steps, 0, header.first_input_step, values, adjoints)
            _sum_lanes(weight_adjoints, n_weights, at(job.weight_gradients, chunk * n_weights))
            _clear(weight_adjoints, n_weights)


@kernel
def _execute(machine: Machine, passes: Pointer, first: int, last: int) -> None:
    for k in range(first, last):
        sweep = passes[k]
        kind = sweep.kind
        # The constant flags give real and complex gates a loop each.
        if kind == Kind.TURN_TWO:
            turns.turn_two(machine, sweep, True) if sweep.variant else turns.turn_two(machine, sweep, False)
        elif kind == Kind.UNTURN_TWO:
            turns.unturn_two(machine, sweep, True) if sweep.variant else turns.unturn_two(machine, sweep, False)
        elif kind == Kind.TURN:
            turns.turn(machine, sweep, True) if sweep.variant else turns.turn(machine, sweep, False)
        elif kind == Kind.UNTURN:
            turns.unturn(machine, sweep, True) if sweep.variant else turns.unturn(machine, sweep, False)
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
def _write_rows(vectors: Pointer, count: int, columns: int, rows: Pointer) -> None:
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
