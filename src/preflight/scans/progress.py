"""Keeps how far a scan or a fix of a long document has come, for those who watch it."""

import time

from sqlalchemy import Update

from preflight.platform.progress import PageProgress
from preflight.platform.runtime import Runtime

_QUIET_SECONDS = 2


class Recorder:
    """`change` is of the row that has the column `progress`."""

    def __init__(self, runtime: Runtime, change: Update) -> None:
        self._runtime, self._change, self._written_at = runtime, change, time.monotonic()

    def __call__(self, progress: PageProgress) -> None:
        if time.monotonic() - self._written_at > _QUIET_SECONDS:
            with self._runtime.write() as db:
                db.change(self._change.values(progress=progress))
            self._written_at = time.monotonic()
