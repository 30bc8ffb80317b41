"""Which workers are alive, and the recovery of the others' work."""

import fcntl
import time
from datetime import datetime
from pathlib import Path

import structlog
from dbos import DBOS
from sqlalchemy import delete, select, update

from preflight.platform import clock
from preflight.platform.runtime import Runtime
from preflight.service.tables import WorkerRow

log = structlog.get_logger()


class Liveness:
    """A worker is dead when its row has not changed for a while by the observer's own clock, so that machines need
    not agree on the time. On one machine, a lock file tells at once."""

    def __init__(self, runtime: Runtime, worker_id: str) -> None:
        self._runtime = runtime
        self._id = worker_id
        self._folder = runtime.settings.data_dir / "workers"
        self._folder.mkdir(mode=0o700, exist_ok=True)
        (self._folder / worker_id).touch(mode=0o600)
        self._held = (self._folder / worker_id).open()
        fcntl.flock(self._held, fcntl.LOCK_EX)
        self._last_change: dict[str, tuple[datetime, float]] = {}
        self._looked_at = time.monotonic()

    def beat(self) -> None:
        values = {"takes": self._runtime.settings.worker_takes, "seen_at": clock.now()}
        with self._runtime.write() as db:
            if not db.change(update(WorkerRow).where(WorkerRow.id == self._id).values(values)):
                db.create_missing(WorkerRow, [{"id": self._id, **values}])

    def recover_the_dead(self) -> bool:
        """True when some work was queued again. Call it from a plain thread."""
        # In this order: a worker has its row before it takes a job.
        running = self._runtime.queue.list_workflows(status="PENDING", load_input=False, load_output=False)
        with self._runtime.read() as db:
            seen = dict(db.execute(select(WorkerRow.id, WorkerRow.seen_at)).all())
        dead = self._dead_among(seen)
        if dead:
            self._forget(*dead)
        holders = {job.executor_id for job in running if job.executor_id}
        if orphaned := sorted(holders - (seen.keys() - dead) - {self._id}):
            log.warning("work_recovered", workers=orphaned, jobs=len(DBOS.recover_workflows(orphaned)))
        return bool(orphaned)

    def leave(self) -> None:
        self._held.close()
        self._forget(self._id)

    def _dead_among(self, seen: dict[str, datetime]) -> set[str]:
        now, timeout = time.monotonic(), self._runtime.settings.worker_timeout_seconds
        # After an outage, or a freeze of our own, silence proves nothing.
        earlier = self._last_change if now - self._looked_at < timeout * 2 / 3 else {}
        self._looked_at = now
        self._last_change = {
            worker: earlier[worker] if worker in earlier and earlier[worker][0] == at else (at, now)
            for worker, at in seen.items()
        }
        return {
            worker
            for worker, (_, changed) in self._last_change.items()
            if worker != self._id and (now - changed > timeout or _is_abandoned(self._folder / worker))
        }

    def _forget(self, *workers: str) -> None:
        with self._runtime.write() as db:
            db.change(delete(WorkerRow).where(WorkerRow.id.in_(workers)))
        for worker in workers:
            (self._folder / worker).unlink(missing_ok=True)


def _is_abandoned(lock_file: Path) -> bool:
    try:
        with lock_file.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:
        return False
    return True
