"""What a worker lends to each job."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from preflight.engines.contract import ViewKind
from preflight.engines.runner import Engines
from preflight.pipeline.reuse import Reuse
from preflight.platform.runtime import Runtime

TURN_SECONDS = 0.5


class Workbench:
    def __init__(self, runtime: Runtime, engines: Engines | None = None) -> None:
        settings = runtime.settings
        self.runtime = runtime
        self.engines = engines or Engines(
            browser=settings.browser, seconds=settings.document_seconds, memory_mb=settings.document_memory_mb
        )
        # The cache of a local run.
        self.reuse: Reuse | None = None
        # Only a local run, which stores nothing, may take screenshots of a site.
        self.site_views: ViewKind = "drawing"
        self.draining = threading.Event()
        self.watched: dict[threading.Event, str] = {}
        self._awaited_jobs = 0
        self._change = threading.Condition()
        self._bulk = threading.local()

    @contextmanager
    def watch(self, scan_id: str) -> Iterator[threading.Event]:
        """The worker sets the event once the scan has been told to stop."""
        stop = threading.Event()
        self.watched[stop] = scan_id
        try:
            yield stop
        finally:
            del self.watched[stop]

    @contextmanager
    def awaited(self) -> Iterator[None]:
        """Marks work that someone is waiting for."""
        with self._change:
            self._awaited_jobs += 1
        try:
            yield
        finally:
            with self._change:
                self._awaited_jobs -= 1
                self._change.notify_all()

    def give_way(self) -> None:
        """Bulk work calls this between batches, since all jobs share one interpreter, and on SQLite one writer.
        While awaited work never lets up, bulk work gets every other turn."""
        if time.monotonic() < getattr(self._bulk, "turn_ends_at", 0):
            return
        with self._change:
            if not self._change.wait_for(lambda: not self._awaited_jobs, TURN_SECONDS):
                self._bulk.turn_ends_at = time.monotonic() + TURN_SECONDS
