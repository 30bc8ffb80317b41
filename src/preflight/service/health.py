"""Whether the service can work, and its figures for Prometheus."""

import io
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import get_args

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from preflight.platform import clock
from preflight.platform.clamd import scan_for_malware
from preflight.platform.errors import Outage
from preflight.platform.failures import FailureStatus
from preflight.platform.jobs import Queue
from preflight.platform.runtime import Db, Runtime
from preflight.scans.tables import Scan
from preflight.service.tables import WorkerRow
from preflight.webhooks.tables import Delivery, DeliveryStatus

RECENT = timedelta(minutes=15)


def require_ready(runtime: Runtime) -> dict[str, str | int]:
    """Raises Outage without the database or the store. With no worker or scanner, requests can still be served."""
    with runtime.read() as db:
        workers = count_workers(db)
    runtime.store.check()
    return {"status": "ready", "workers": workers, "malware_scanner": scanner_state(runtime.settings.clamd)}


def scanner_state(address: str | None) -> str:
    if address is None:
        return "not_configured"
    return "ready" if scan_for_malware(address, io.BytesIO(b"ready")) == "clean" else "unavailable"


def count_workers(db: Db) -> int:
    since = clock.now() - timedelta(seconds=db.settings.worker_timeout_seconds)
    return db.scalars(select(func.count()).where(WorkerRow.seen_at > since)).one()


class FleetMetrics(Collector):
    """Read from the database, so every API process reports the same for the whole fleet."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def collect(self) -> Iterator[Metric]:
        try:
            with self._runtime.read() as db:
                metrics = [*_scans(db), *_deliveries(db), _gauge("workers", "Live workers.", count_workers(db))]
            metrics += self._queues()
        except Outage:
            metrics = []
        yield _gauge("database_up", "1 when the database answers.", bool(metrics))
        yield from metrics

    def _queues(self) -> Iterator[Metric]:
        waiting: dict[str | None, list[float]] = defaultdict(list)
        for job in self._runtime.queue.list_workflows(status="ENQUEUED", load_input=False, load_output=False):
            waiting[job.queue_name].append(time.time() - max(job.created_at or 0, job.delay_until_epoch_ms or 0) / 1000)
        queues = get_args(Queue)
        yield _gauges("queue_depth", "Jobs that wait for a worker.", "queue", {q: len(waiting[q]) for q in queues})
        ages = {queue: max(waiting[queue], default=0) for queue in queues}
        yield _gauges("queue_oldest_seconds", "How long the oldest job has waited.", "queue", ages)


def _scans(db: Db) -> Iterator[Metric]:
    yield _gauge(
        "scans_open", "Scans not yet ended.", db.scalars(select(func.count()).where(Scan.ended_at.is_(None))).one()
    )
    ended = db.execute(
        select(Scan.status, Scan.created_at, Scan.ended_at).where(Scan.ended_at > clock.now() - RECENT)
    ).all()
    counts = {status: sum(row[0] == status for row in ended) for status in ("completed", *get_args(FailureStatus))}
    yield _gauges("scans_ended_recently", "Scans that ended in the last 15 minutes.", "status", counts)
    seconds = [(end - start).total_seconds() for status, start, end in ended if end and status == "completed"]
    cuts = statistics.quantiles(seconds * 2, n=100, method="inclusive") if seconds else []
    quantiles = {f"0.{percent}": cuts[percent - 1] for percent in (50, 95, 99) if cuts}
    yield _gauges("scan_seconds", "From creation to completion, in the last 15 minutes.", "quantile", quantiles)


def _deliveries(db: Db) -> Iterator[Metric]:
    current = (Delivery.status == "pending") | (Delivery.last_attempt_at > clock.now() - RECENT)
    found = db.execute(select(Delivery.status, func.count()).where(current).group_by(Delivery.status)).all()
    counts = dict.fromkeys(get_args(DeliveryStatus), 0) | dict(found)
    yield _gauges("webhook_deliveries", "Those pending, and those settled in the last 15 minutes.", "status", counts)


def _gauge(name: str, text: str, value: float) -> Metric:
    return GaugeMetricFamily(f"preflight_{name}", text, value)


def _gauges(name: str, text: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"preflight_{name}", text, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
