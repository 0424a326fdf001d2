"""Linear algebra over GF(2), on integers as bit vectors. A subspace is a tuple of basis vectors."""

from collections.abc import Iterable, Mapping

type Space = tuple[int, ...]


def dot(a: int, b: int) -> int:
    return (a & b).bit_count() & 1


def parities(mask: int, vectors: Iterable[int]) -> int:
    """Bit k is the parity that `mask` gives vector k."""
    return sum(dot(mask, vector) << k for k, vector in enumerate(vectors))


def bits(mask: int) -> list[int]:
    return [k for k in range(mask.bit_length()) if mask >> k & 1]


def remainder(space: Space, vector: int) -> int:
    """The least member of `vector` + `space`, for a basis from `span`. It is zero if the space holds the vector."""
    for basis_vector in space:
        vector = min(vector, vector ^ basis_vector)
    return vector


def span(vectors: Iterable[int], start: Space = ()) -> Space:
    """The reduced echelon basis, least vector first. Counting through it visits memory in ascending order."""
    space = start
    for vector in vectors:
        if vector := remainder(space, vector):
            space = tuple(sorted([vector, *(min(other, other ^ vector) for other in space)]))
    return space


def is_constant_on(space: Space, mask: int) -> bool:
    return not any(dot(mask, vector) for vector in space)


def split(space: Space, masks: Iterable[int]) -> tuple[Space, Space]:
    """The part of `space` on which every mask has even parity, and the vectors that complete it to `space`."""
    completion = []
    for mask in masks:
        if pivot := next((vector for vector in space if dot(mask, vector)), 0):
            space = tuple(vector ^ pivot if dot(mask, vector) else vector for vector in space if vector != pivot)
            completion.append(pivot)
    even = span(space)
    return even, span(remainder(even, vector) for vector in completion)


def members(space: Space) -> list[int]:
    found = [0]
    for vector in space:
        found += [member ^ vector for member in found]
    return found


def moved(mask: int, place: Mapping[int, int]) -> int:
    return sum(1 << place[bit] for bit in bits(mask))
