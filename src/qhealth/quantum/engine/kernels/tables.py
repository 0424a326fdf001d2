"""The rows of a compiled program: what the compiler writes and the kernels read. Every field takes eight bytes.

A worker's memory is three arrays of lane vectors. `values` holds the registers of the tape, `adjoints` holds the
gradient for each of them, and the `arena` holds states and scratch tables. The arena starts with the outputs, which
the cotangent replaces on the way back.
"""

from enum import IntEnum
from typing import NamedTuple

# The registers start with the quaternion (1, 0, 0, 0), then the weights, then the inputs.
IDENTITY = 0
ONE = 0
ZERO = 1
FIRST_PARAMETER = 4


class Function(IntEnum):
    """What a step of the tape computes."""

    # Registers: the quaternion (w, x, y, z) of a rotation by `a` after the quaternion at `b`, then cos and sin of a/2.
    ROTATE_X = 0
    ROTATE_Y = 1
    ROTATE_Z = 2
    # Registers: the quaternion of RY(beta), then alpha and gamma, where that at `b` is RZ(alpha) RY(beta) RZ(gamma).
    SPLIT = 3
    # Registers: the quaternion at `b`, as it acts with |0> and |1> exchanged in the lanes where `a` is -1 and not 1.
    MIRROR = 4
    # Registers: the result, then its slopes in the registers `a` and `b`.
    ADD = 5
    MULTIPLY = 6
    DIVIDE = 7
    SIN = 8
    COS = 9
    POWER = 10
    TAN = 11
    ASIN = 12
    ACOS = 13
    ATAN = 14
    EXP = 15
    LOG = 16
    ABS = 17
    SIGN = 18
    LANE_SIGN = 19  # -1 in the lanes whose number has the bit `a`, and 1 in the others.


class Step(NamedTuple):
    """values[out] = function(a_scale * values[a] + a_offset, b_scale * values[b] + b_offset)."""

    function: int
    out: int
    a: int
    a_scale: float
    a_offset: float
    b: int
    b_scale: float
    b_offset: float


class Kind(IntEnum):
    """What a pass does. A kind that starts with UN steps back through its namesake and collects its gradients."""

    CLEAR = 0
    FILL_ONES = 1
    TURN = 2
    UNTURN = 3
    TURN_TWO = 4
    UNTURN_TWO = 5
    PHASE = 6
    UNPHASE = 7
    MEASURE = 8
    UNMEASURE = 9
    LOAD = 10
    UNLOAD = 11
    MIX = 12
    MIX_GRADIENT = 13
    GATHER = 14
    GROW = 15
    UNGROW = 16
    TURN_LANES = 17
    UNTURN_LANES = 18


class Form(IntEnum):
    """How much of the arithmetic a turn needs. Each form can stand in for those before it."""

    REAL = 0  # Only RY.
    SPLIT = 1  # The RY in the middle of a split gate: it is real, but has gradients about X as well as Y.
    COMPLEX = 2


class Pass(NamedTuple):
    """One sweep over a state.

    It visits `rounds * outer * inner` indices, which span a subspace over GF(2): it begins at `start`, and after the
    k-th visit it XORs in `walks[walk + trailing_zeros(k)]`.
    """

    kind: int
    state: int = 0  # Places in the arena.
    costate: int = 0
    table: int = 0
    result: int = 0
    walk: int = 0
    start: int = 0
    inner: int = 1
    outer: int = 1
    rounds: int = 1
    first_term: int = 0
    last_term: int = 0
    flip: int = 0  # XOR this into an index to find its partner.
    second_flip: int = 0
    lane_flip: int = 0  # XOR this into a lane's number to find its partner's.
    quaternion: int = 0  # Registers.
    second_quaternion: int = 0
    variant: int = 0  # A turn's `Form`; whether a measurement is imaginary; whether a load is normalised.
    overwrite: int = 0  # Whether an UNMEASURE is the first, which sets the costate that the others add to.


class Term(NamedTuple):
    """Ties `scale * register + offset` to a slot of a table or state.

    A MIX moves `source` to `slot` with it. To a measurement, `source` is the register of its sign in each lane.
    """

    slot: int
    register: int
    scale: float
    offset: float = 0.0
    source: int = ONE


class Header(NamedTuple):
    """The start of a program. The tables follow it, at offsets that count words."""

    steps: int
    passes: int
    terms: int
    walks: int
    n_weights: int
    n_inputs: int
    n_outputs: int
    n_registers: int
    arena_size: int
    # The tape has three parts: steps that use no inputs, those that use only inputs, and those that use both kinds.
    first_input_step: int
    first_mixed_step: int
    n_steps: int
    # The forward passes come first. Those after `last_weight_pass` matter only to the gradients of inputs.
    first_backward_pass: int
    last_weight_pass: int
    n_passes: int
    # The part of the arena that the backward passes need from the forward ones.
    kept_start: int
    kept_size: int


class Job(NamedTuple):
    """One call. Each of the first eight fields is the address of the address of a C-ordered array's data."""

    program: int
    memory: int
    inputs: int
    weights: int
    outputs: int  # The cotangent, when going backward.
    kept: int
    input_gradients: int
    weight_gradients: int  # One row for each chunk, or for each row.
    rows: int
    chunk_rows: int
    chunks: int
    worker_size: int
    flags: int


# The kernels round the addresses of `memory` and `kept` up to this, so both need that much to spare.
ALIGNMENT = 64

# The counters that threads share, in the words before a job.
CLAIMED = 0  # Chunks taken so far.
SEATS = 1  # How many more helpers the job has memory for.
LEFT = 2  # Workers that have finished.
N_COUNTERS = 3

# Roles, passed in place of the caller's number of helpers.
AS_HELPER = -1
AS_MEMBER = -2
# The C function that gives up the core, which the loader supplies.
YIELD_SYMBOL = "qhealth_yield"

# A job's flags.
BACKWARD = 1
KEPT = 2
INPUT_GRADIENTS = 4
ROW_WEIGHTS = 8
ROW_GRADIENTS = 16
SPREAD = 32  # All the lanes work on one row, and their results add up.
