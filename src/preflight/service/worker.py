"""Runs queued jobs as DBOS workflows. One process has at most one worker."""

import contextvars
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import get_args

import psycopg
import structlog
from dbos import DBOS, DBOSPortableJSONSerializer, error
from sqlalchemy import select

from preflight.engines.runner import Engines
from preflight.monitors import running
from preflight.platform import clock
from preflight.platform.errors import Outage
from preflight.platform.ids import new_id
from preflight.platform.jobs import APPLICATION, QUEUE_FORMAT, WAKE_CHANNEL, Handler, Queue
from preflight.platform.runtime import Runtime
from preflight.retention import sweeps
from preflight.scans.tables import Scan
from preflight.service.handlers import HANDLERS, run_job
from preflight.service.liveness import Liveness
from preflight.workbench import Workbench

log = structlog.get_logger()
QUEUES: tuple[Queue, ...] = get_args(Queue)
TAKEN: dict[str, tuple[Queue, ...]] = {
    "all": QUEUES,
    "documents": ("documents", "webhooks", "chores"),
    "web": ("web", "site-pages", "webhooks", "chores"),
}
WEBHOOKS_AT_ONCE, WEBHOOKS_PER_ENDPOINT = 32, 2
CHORES_AT_ONCE, CHORES_PER_TENANT = 6, 3
POLL_SECONDS = 0.5
SCHEDULE = sweeps.SCHEDULE | running.SCHEDULE


class Worker:
    def __init__(self, runtime: Runtime, engines: Engines | None = None) -> None:
        self.id = new_id("wrk")
        self.bench = Workbench(runtime, engines)
        self._runtime = runtime
        self._queues = TAKEN[runtime.settings.worker_takes]
        self._liveness = Liveness(runtime, self.id)
        self._stopped = threading.Event()
        self._threads: list[threading.Thread] = []
        self._running: set[str] = set()
        self._freed: set[Queue] = set()
        self._job_ended = threading.Event()
        self._scheduled: set[str] = set()

    def start(self) -> None:
        # A short request should not wait 5 ms for a busy job at each of its many turns.
        sys.setswitchinterval(0.001)
        self._liveness.beat()
        self._launch()
        self._runtime.wake = self._wake
        beat_seconds = min(self._runtime.settings.worker_timeout_seconds / 6, 3)
        self._repeat(self._liveness.beat, beat_seconds)
        self._repeat(self._supervise, beat_seconds)
        self._repeat(self._pass_on_cancellations, 0.2)
        self._repeat(self._refill, 0)
        if not self._runtime.on_sqlite:
            self._repeat(self._listen, 1)
        if "documents" in self._queues:
            self.bench.engines.sandbox.server.start()
        log.info("worker_started", worker=self.id, queues=self._queues)

    def stop(self) -> bool:
        """Takes no new job, and gives those under way time to end. If some have not, it returns False: the process
        must then exit at once, and another worker takes them over."""
        self.bench.draining.set()
        self._runtime.wake = lambda queue: None
        DBOS.destroy(
            destroy_registry=True,
            workflow_completion_timeout_sec=self._runtime.settings.drain_seconds if self._running else 0,
        )
        drained = not self._running
        self._stopped.set()
        self._job_ended.set()
        for thread in self._threads:
            thread.join(timeout=5)
        with suppress(Outage):
            self._liveness.leave()
        if drained:
            self.bench.engines.close()
        log.info("worker_stopped", worker=self.id, drained=drained)
        return drained

    def _launch(self) -> None:
        slots = self._runtime.settings.worker_slots
        limits = {"webhooks": (WEBHOOKS_AT_ONCE, WEBHOOKS_PER_ENDPOINT), "chores": (CHORES_AT_ONCE, CHORES_PER_TENANT)}
        DBOS(
            config={
                "name": APPLICATION,
                "system_database_url": self._runtime.engine.url.render_as_string(hide_password=False),
                "system_database_engine": self._runtime.engine,
                "application_version": QUEUE_FORMAT,
                "executor_id": self.id,
                "serializer": DBOSPortableJSONSerializer(),
                "run_migrations": False,
                "use_listen_notify": False,
                "log_level": "WARNING",
            }
        )
        for name, handler in HANDLERS.items():
            DBOS.workflow(name=name, max_recovery_attempts=None)(self._workflow(handler))
        for queue in self._queues:
            in_all, in_turn = limits.get(queue, (slots, slots))
            self._runtime.queue.register_queue(
                queue,
                worker_concurrency=in_all,
                partition_worker_concurrency=in_turn,
                polling_interval_sec=POLL_SECONDS,
            )
        DBOS.listen_queues(list(self._queues))
        DBOS.launch()

    def _workflow(self, handler: Handler) -> Callable[..., None]:
        def workflow(*arguments: str | int) -> None:
            job_id = DBOS.workflow_id or ""
            self._running.add(job_id)
            try:
                # A job keeps its progress in our own tables, so it needs no steps. DBOS would take calls to its
                # client for some, unless they come from outside its context.
                contextvars.Context().run(lambda: run_job(self.bench, handler, arguments, self._deaths(job_id)))
            finally:
                self._running.discard(job_id)
                self._freed.add(handler.job.queue)
                self._job_ended.set()

        return workflow

    def _deaths(self, job_id: str) -> int:
        with suppress(Exception):  # An outage here must not fail the job.
            [job] = self._runtime.queue.list_workflows(workflow_ids=[job_id], load_input=False, load_output=False)
            return (job.recovery_attempts or 1) - 1
        return 0

    def _wake(self, queue: Queue) -> None:
        if queue in self._queues:
            with suppress(error.DBOSException):  # It is shutting down.
                DBOS.wake_queue(queue)

    def _repeat(self, task: Callable[[], None], seconds: float) -> None:
        def loop() -> None:
            while not self._stopped.is_set():
                try:
                    task()
                except Outage:
                    pass
                except Exception as failure:
                    log.warning("worker_task_failed", task=task.__name__, cause=type(failure).__name__)
                self._stopped.wait(seconds)

        self._threads.append(threading.Thread(target=loop, name=task.__name__, daemon=True))
        self._threads[-1].start()

    def _supervise(self) -> None:
        if self.bench.draining.is_set():
            return
        if self._liveness.recover_the_dead():
            for queue in self._queues:
                self._wake(queue)
        now = clock.now().timestamp()
        due = {f"{job.name}-{now // every.total_seconds():.0f}": job for job, every in SCHEDULE.items()}
        for name in due.keys() - self._scheduled:
            with self._runtime.write() as db:
                db.enqueue(due[name], turn="sweeps", once=name)
        self._scheduled = set(due)

    def _pass_on_cancellations(self) -> None:
        if watched := dict(self.bench.watched):
            going_on = select(Scan.id).where(Scan.id.in_(watched.values()), Scan.ended_at.is_(None), ~Scan.stopping)
            with self._runtime.read() as db:
                wanted = set(db.scalars(going_on))
            for stop, scan_id in watched.items():
                if scan_id not in wanted:
                    stop.set()

    def _refill(self) -> None:
        """DBOS does not poll when a job ends, and frees its slot a moment after the job's last line."""
        self._job_ended.wait()
        self._job_ended.clear()
        freed, self._freed = self._freed, set()
        for pause in (0.006, 0.02, 0.06):
            if self._job_ended.wait(pause):
                self._freed |= freed
            for queue in freed:
                self._wake(queue)
            if self._job_ended.is_set():
                return

    def _listen(self) -> None:
        """Other processes announce the work that they queue."""
        url = self._runtime.engine.url.set(drivername="postgresql").render_as_string(hide_password=False)
        with suppress(psycopg.OperationalError), psycopg.connect(url, autocommit=True, connect_timeout=3) as listener:
            listener.execute(f"LISTEN {WAKE_CHANNEL}")
            while not self._stopped.is_set():
                for notice in listener.notifies(timeout=0.5):
                    self._wake(notice.payload)  # type: ignore[arg-type]
