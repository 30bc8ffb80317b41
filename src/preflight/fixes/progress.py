"""Keeps how far a round of a fix has come, for those who watch it."""

import time

from sqlalchemy import update

from preflight.fixes.tables import Fix
from preflight.platform.progress import PageProgress
from preflight.platform.runtime import Runtime

_QUIET_SECONDS = 2


class Recorder:
    def __init__(self, runtime: Runtime, fix_id: str, number: int) -> None:
        self._runtime, self._written_at = runtime, time.monotonic()
        self._change = update(Fix).where(Fix.id == fix_id, Fix.round == number)

    def __call__(self, progress: PageProgress) -> None:
        if time.monotonic() - self._written_at > _QUIET_SECONDS:
            with self._runtime.write() as db:
                db.change(self._change.values(progress=progress))
            self._written_at = time.monotonic()
