"""Shares SQLite's one writer between this process's threads, the queue and other processes."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

# A little over the longest sleep of a connection that waits for SQLite's lock.
_PAUSE_SECONDS = 0.11
_MAX_RUN_SECONDS = 0.5


class WriteTurn:
    """Threads wait here, since SQLite's own wait is a growing sleep, which starves some writers.

    The queue and other processes have only that sleep, so a run of transactions pauses until they have woken.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._next_in_line = threading.Lock()
        self._freed_at = time.monotonic()
        # Time held less time free, so that only writing for most of the time leads to a pause.
        self._run = 0.0

    @contextmanager
    def take(self) -> Iterator[None]:
        with ExitStack() as held:
            # A lock alone would go back to the thread that has just freed it, before a waiting one wakes.
            with self._next_in_line:
                held.enter_context(self._lock)
            self._pause_after_run()
            held.callback(self._count, time.monotonic())
            yield

    def _pause_after_run(self) -> None:
        free = time.monotonic() - self._freed_at
        self._run = 0 if free >= _PAUSE_SECONDS else max(0, self._run - free)
        if self._run >= _MAX_RUN_SECONDS:
            time.sleep(_PAUSE_SECONDS - free)
            self._run = 0

    def _count(self, taken_at: float) -> None:
        self._freed_at = time.monotonic()
        self._run += self._freed_at - taken_at
