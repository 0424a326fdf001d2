"""The kernels' entry point, where a caller and its helper threads share out a job."""

from qhealth.quantum.engine.kernels.lanes import Pointer, at, exchange, fetch, fetch_add, give_way, inlined
from qhealth.quantum.engine.kernels.tables import AS_HELPER, AS_MEMBER, LEFT, SEATS
from qhealth.quantum.engine.kernels.worker import work

# How often a helper looks for another job before it goes to sleep: about half a millisecond. Waking it takes longer
# than many whole jobs, and in training the next one is rarely further off than that.
_PATIENCE = 1500


def enter(counters: Pointer, jobs: Pointer, role: int) -> None:
    """Work on the job from a seat, which says whose memory to use.

    A caller, whose `role` is the number of seats that it offers, has seat 0 and then waits only for those who took one.
    A helper takes a seat at one job after another. A member of an OpenMP team takes one if any is left, and returns.
    """
    seat = 0
    if role == AS_HELPER:
        seat = _wait_for_seat(counters)
    elif role == AS_MEMBER:
        seat = _take_seat(counters)
    elif role > 0:
        exchange(at(counters, SEATS), role)
    while seat >= 0:
        work(jobs[0], counters, seat)
        fetch_add(at(counters, LEFT), 1)
        seat = _wait_for_seat(counters) if role == AS_HELPER else -1
    if role > 0:
        seated = 1 + role - max(0, exchange(at(counters, SEATS), 0))
        while fetch(at(counters, LEFT)) < seated:
            give_way()


@inlined
def _wait_for_seat(counters: Pointer) -> int:
    for _ in range(_PATIENCE):
        seat = _take_seat(counters)
        if seat > 0:
            return seat
        give_way()
    return -1


@inlined
def _take_seat(counters: Pointer) -> int:
    """-1 if there is none. Only a seat gives the right to read the job, which is gone once its caller returns."""
    seat: int = fetch_add(at(counters, SEATS), -1) if fetch(at(counters, SEATS)) > 0 else 0
    return seat if seat > 0 else -1
