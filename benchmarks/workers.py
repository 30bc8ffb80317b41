"""Whether a second worker, on a second core, doubles the documents scanned."""

import os
import sys
from datetime import datetime
from pathlib import Path

from benchmarks.harness import Verdicts, deployed
from tests.harness.backends import S3, Postgres

CORPUS = Path(os.environ.get("PREFLIGHT_CORPORA", Path(__file__).parents[2] / "shared/corpora")) / "pdf-real"


def seconds_with(workers: int, postgres: Postgres, s3: S3) -> float:
    """From the first scan's start to the last one's end, with the queue filled beforehand."""
    settings = {"database_url": postgres.new_database(), "storage_url": s3.new_prefix(), **s3.environment}
    with deployed(worker_slots=1, worker_takes="documents", **settings) as deployment:
        tenant, intake = deployment.tenant(deployment.serve("--no-worker")), deployment.worker()
        assets = [tenant.asset_of(file) for file in sorted(CORPUS.rglob("*.pdf"))]
        intake.terminate()
        intake.wait()
        scans = [tenant.start(asset) for asset in assets * 2]
        for _ in range(workers):
            deployment.spawn("worker")
        tenant.poll(scans[-1]["links"]["self"], lambda scan: scan["completed_at"], 1800)
        ended = [tenant.wait(scan) for scan in scans]
    assert {scan["status"] for scan in ended} == {"completed"}
    times = [datetime.fromisoformat(each["at"]) for scan in ended for each in scan["state_transitions"][2:]]
    return (max(times) - min(times)).total_seconds()


if __name__ == "__main__":
    verdict = Verdicts()
    with Postgres() as database, S3() as store:
        one, two = (seconds_with(count, database, store) for count in (1, 2))
    verdict(
        one / two >= 1.6,
        f"One worker {one:.0f} s, two {two:.0f} s: {one / two:.2f} times as fast (at least 1.6)",
    )
    sys.exit(verdict.status)
