"""Progress of long jobs, on standard error."""

import sys
from collections.abc import Iterable, Iterator
from time import monotonic

_SECONDS_BETWEEN_LINES = 3.0


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def track[Step](steps: Iterable[Step], description: str, total: int) -> Iterator[Step]:
    """Yield the steps, with a line of progress every few seconds.

    Lines, not a bar: queued experiments and CI write to logs, where a bar shows nothing until it ends.
    """
    started = reported = monotonic()
    for done, step in enumerate(steps, start=1):
        yield step
        if (now := monotonic()) - reported >= _SECONDS_BETWEEN_LINES:
            say(f"{description}: {done:,} of {total:,} ({now - started:.0f} s)")
            reported = now
