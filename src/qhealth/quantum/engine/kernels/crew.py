"""The kernels' entry point, where a caller and its helper threads share out a job."""

from qhealth.quantum.engine.kernels.lanes import Pointer, at, exchange, fetch, fetch_add, give_way, inlined
from qhealth.quantum.engine.kernels.tables import AS_HELPER, AWAKE, LEFT, SEATS
from qhealth.quantum.engine.kernels.worker import work

# How often a helper looks for another job before it goes to sleep: about half a millisecond. Waking it takes longer
# than many whole jobs, and in training the next one is rarely further off than that.
_PATIENCE = 2000


def enter(counters: Pointer, jobs: Pointer, helpers: int) -> None:
    if helpers == AS_HELPER:
        _help(counters, jobs)
        return
    exchange(at(counters, SEATS), helpers)
    work(jobs[0], counters, 0)
    seated = helpers - max(0, exchange(at(counters, SEATS), 0))
    while fetch(at(counters, LEFT)) < seated:
        give_way()


@inlined
def _help(counters: Pointer, jobs: Pointer) -> None:
    """The job may be read only from a seat: the caller waits for whoever took one, and for nobody else."""
    fetch_add(at(counters, AWAKE), 1)
    looks = 0
    while looks < _PATIENCE:
        looks += 1
        seat = fetch_add(at(counters, SEATS), -1) if fetch(at(counters, SEATS)) > 0 else 0
        if seat > 0:
            work(jobs[0], counters, seat)
            fetch_add(at(counters, LEFT), 1)
            looks = 0
        else:
            give_way()
    fetch_add(at(counters, AWAKE), -1)
