"""Chooses among equivalent ways to run fused layers on a state vector, by a rough model of their cost.

A complex one-qubit gate takes twice the arithmetic of a real one, while a whole layer of Z rotations takes two or
three cheap passes. So small states do best with Z rotations inside their gates, and large ones with every gate split
into RZ RY RZ and the Z rotations pooled.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from math import fmod, pi
from typing import NamedTuple

from qhealth.quantum.engine import gf2
from qhealth.quantum.engine.kernels.tables import IDENTITY, ZERO, Form, Function
from qhealth.quantum.engine.layers import Factor, Layer, Qubit
from qhealth.quantum.engine.operations import Axis
from qhealth.quantum.engine.tape import Tape, Value

# In cycles of a forward pass.
_PASS_COST = 40
_AMPLITUDE_COST = 3
_SLOT_COST = 16
_COMPLEX_SURCHARGE = 2
_SPLIT_COST = 60
_FEWEST_SPLITS = 4

type Phases = dict[int, list[Value]]


class Turn(NamedTuple):
    form: Form
    qubit: Qubit
    quaternion: int


def plan(
    fused: Sequence[Layer], support: gf2.Space, observed_flips: gf2.Space | None, tape: Tape
) -> Iterator[tuple[Phases, list[Turn]]]:
    """Phases and then turns, for each layer and once more at the end. Puts the turns on the tape.

    Final phases are left out if they commute with `observed_flips`; None means that the state itself is wanted.
    """
    before: Phases = {}
    for layer, following in pairwise([*fused, Layer()]):
        grown = gf2.span((qubit.flip for qubit in layer.turns), support)
        _absorb_phases(layer, following, grown)
        turns = [_turn(qubit, factors, tape) for qubit, factors in layer.turns.items()]
        if _pays_to_split(layer, following, before, support):
            turns = [_split(turn, before, layer.phases, tape) if turn.form == Form.COMPLEX else turn for turn in turns]
        yield before, turns
        before, support = layer.phases, grown
    if observed_flips is not None:
        before = {parity: angles for parity, angles in before.items() if not gf2.is_constant_on(observed_flips, parity)}
    yield before, []


def group_parities(support: gf2.Space, parities: Iterable[int]) -> tuple[int, list[list[int]]]:
    """The cheapest way found to share parities among passes, and its cost: more passes have smaller tables."""
    ordered, options = sorted(set(parities)), []
    for least_inner in {0, len(support) // 2, *range(0, min(len(support), 6), 2)}:
        groups: list[list[int]] = []
        inners: list[gf2.Space] = []
        for parity in ordered:
            fit = (k for k, inner in enumerate(inners) if len(inner) > least_inner or gf2.is_constant_on(inner, parity))
            k = next(fit, len(groups))
            if k == len(groups):
                groups.append([])
                inners.append(support)
            groups[k].append(parity)
            if not gf2.is_constant_on(inners[k], parity):
                inners[k] = gf2.split(inners[k], [parity])[0]
        size = 1 << len(support)
        cost = sum(_PASS_COST + _AMPLITUDE_COST * size + _SLOT_COST * (size >> len(inner)) for inner in inners)
        options.append((cost, groups))
    return min(options)


def summed(angles: Iterable[Value]) -> list[Value]:
    """The same total rotation, with one angle for each register."""
    scales: dict[int, float] = defaultdict(float)
    offset = 0.0
    for angle in angles:
        offset += angle.offset
        if not angle.is_constant:
            scales[angle.register] += angle.scale
    first, *rest = [Value(register, scale) for register, scale in scales.items()] or [Value(ZERO, 0.0)]
    # A rotation repeats after 4 pi. Wrapping here, in double precision, keeps a long sum of constants accurate.
    return [first._replace(offset=fmod(offset, 4 * pi)), *rest]


def _form(factors: Iterable[Factor]) -> Form:
    return Form.REAL if all(factor.axis == Axis.Y for factor in factors) else Form.COMPLEX


def _turn(qubit: Qubit, factors: Sequence[Factor], tape: Tape) -> Turn:
    product = Value(IDENTITY)
    for axis, angle in factors:
        product = tape.apply(Function(Function.ROTATE_X + axis), angle, product)
    return Turn(_form(factors), qubit, product.register)


def _added_cost(support: gf2.Space, present: Collection[int], added: Iterable[int]) -> int:
    return group_parities(support, [*present, *added])[0] - group_parities(support, present)[0]


def _absorb_phases(layer: Layer, following: Layer, support: gf2.Space) -> None:
    """Move one-qubit phases into the turn before or after: always if that is complex, and otherwise if it pays."""
    hosts = [(owner, qubit) for owner in (following, layer) for qubit in owner.turns]
    for form in Form.COMPLEX, Form.REAL:
        chosen = {
            qubit.parity: (owner, qubit)
            for owner, qubit in hosts
            if qubit.parity in layer.phases and _form(owner.turns[qubit]) == form
        }
        if form == Form.REAL and chosen:
            saving = _added_cost(support, layer.phases.keys() - chosen.keys(), chosen)
            if saving <= _COMPLEX_SURCHARGE * len(chosen) << len(support):
                return
        for parity, (owner, qubit) in chosen.items():
            factors = [Factor(Axis.Z, angle) for angle in summed(layer.phases.pop(parity))]
            owner.turns[qubit] = owner.turns[qubit] + factors if owner is layer else factors + owner.turns[qubit]


def _pays_to_split(layer: Layer, following: Layer, before: Phases, support: gf2.Space) -> bool:
    parities = _complex_parities(layer)
    saving = len(parities) * ((_COMPLEX_SURCHARGE << len(support)) - _SPLIT_COST)
    if saving <= 0 or len(parities) < _FEWEST_SPLITS:
        return False
    # The phases after these turns can share their passes with those before the next ones, or be dropped at the end.
    shared = _complex_parities(following)
    shared = [*layer.phases, *(shared if len(shared) >= _FEWEST_SPLITS else ())]
    afterwards = _added_cost(support, shared, parities) if following.turns else 0
    return saving > _added_cost(support, before, parities) + afterwards


def _complex_parities(layer: Layer) -> list[int]:
    return [qubit.parity for qubit, factors in layer.turns.items() if _form(factors) == Form.COMPLEX]


def _split(turn: Turn, before: Phases, after: Phases, tape: Tape) -> Turn:
    middle = tape.apply(Function.SPLIT, Value(ZERO), Value(turn.quaternion)).register
    after.setdefault(turn.qubit.parity, []).append(Value(middle + 4))
    before.setdefault(turn.qubit.parity, []).append(Value(middle + 5))
    return Turn(Form.SPLIT, turn.qubit, middle)
