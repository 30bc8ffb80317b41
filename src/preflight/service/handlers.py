"""Every job's handler, and how one is run."""

import time
from collections.abc import Callable

import structlog

from preflight.fixes import drafts
from preflight.fixes import execution as fixing
from preflight.monitors import digests, managing, page_checks, recording, running
from preflight.platform.errors import Outage
from preflight.platform.jobs import Handler
from preflight.publishing import looking, writing
from preflight.retention import erasure, files, sweeps
from preflight.scans import execution
from preflight.sites import discovery, finishing, lanes
from preflight.uploads import validation
from preflight.webhooks import delivery
from preflight.workbench import Workbench

log = structlog.get_logger()
HANDLERS: dict[str, Handler] = {
    handler.job.name: handler
    for feature in (
        validation,
        execution,
        discovery,
        lanes,
        finishing,
        delivery,
        erasure,
        files,
        sweeps,
        managing,
        running,
        recording,
        digests,
        fixing,
        drafts,
        writing,
        looking,
        page_checks,
    )
    for handler in feature.HANDLERS
}
MAX_WORKER_DEATHS = 10
MAX_CRASHES = 3
LONGEST_OUTAGE_PAUSE = 5


def run_job(bench: Workbench, handler: Handler, arguments: tuple[str | int, ...], deaths: int) -> None:
    """`deaths` counts the workers that were lost under this job."""
    subject = {"scan_id" if str(each).startswith("scn_") else "subject": each for each in arguments[:1]}
    with structlog.contextvars.bound_contextvars(job=handler.job.name, **subject):
        if deaths < MAX_WORKER_DEATHS and _persist(lambda: handler.run(bench, *arguments)):
            return
        log.error("job_given_up", worker_deaths=deaths)
        if give_up := handler.give_up:
            _persist(lambda: give_up(bench, *arguments))


def _persist(work: Callable[[], None]) -> bool:
    """Waits out an outage however long it lasts, since that is no fault of the job."""
    crashes, pause = 0, 0.25
    while crashes < MAX_CRASHES:
        try:
            work()
        except Outage:
            pause = min(pause * 2, LONGEST_OUTAGE_PAUSE)
        except Exception:
            crashes += 1
            log.exception("job_crashed")
        else:
            return True
        time.sleep(pause)
    return False
