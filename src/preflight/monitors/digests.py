"""Tells each owner by mail which failures a run has newly found in their pages and documents."""

import re
from collections import Counter

import structlog
from sqlalchemy import ColumnElement, select

from preflight.engines.common.wording import counted
from preflight.inventory.tables import Issue, Item
from preflight.monitors.tables import Monitor
from preflight.platform import mail
from preflight.platform.jobs import Handler, Job
from preflight.platform.runtime import Db
from preflight.reports.monitor_model import Point
from preflight.reports.text import printable, readable_url
from preflight.workbench import Workbench

log = structlog.get_logger()
SEND_DIGEST = Job("monitors.send-digest", "webhooks")
# Seconds before each further attempt.
RETRIES = (60, 600, 3600, 6 * 3600)
_ADDRESS = re.compile(r"[\w.!#$%&'*+/^`{|}~-]+@[\w.-]+")
_ITEMS_NAMED = 10


def queue_digests(db: Db, monitor: Monitor, point: Point) -> None:
    if db.settings.smtp_url and point.scan_id:
        opened = select(Issue.item_id).where(*_opened_in(monitor.id, point.scan_id))
        for owner in db.scalars(select(Item.responsible).where(Item.id.in_(opened)).distinct()).all():
            if owner and _ADDRESS.fullmatch(owner):
                db.enqueue(SEND_DIGEST, monitor.id, point.scan_id, owner, 0, turn="mail")


def send_digest(bench: Workbench, monitor_id: str, scan_id: str, owner: str, attempt: int) -> None:
    runtime = bench.runtime
    theirs = select(Issue, Item.name).join(Item).where(*_opened_in(monitor_id, scan_id), Item.responsible == owner)
    titles: dict[str, Counter[str]] = {}
    with runtime.read() as db:
        monitor = db.get(Monitor, monitor_id)
        for issue, url in db.execute(theirs.order_by(Issue.rank, Issue.id).execution_options(yield_per=2000)):
            if issue.failing:
                titles.setdefault(url, Counter())[f"{issue.title} ({issue.severity})"] += 1
    if monitor is None or monitor.deleting or not titles:
        return
    total = counted(sum(each.total() for each in titles.values()), "new failure")
    try:
        text = _text(monitor, total, titles, runtime.settings.base_url)
        mail.send(runtime.settings, owner, f"{total} in {monitor.name}", text)
    except mail.NotSent as error:
        log.warning("digest_not_sent", monitor_id=monitor_id, cause=str(error), attempt=attempt + 1)
        if attempt < len(RETRIES):
            with runtime.write() as db:
                db.enqueue(SEND_DIGEST, monitor_id, scan_id, owner, attempt + 1, turn="mail", delay=RETRIES[attempt])


def _opened_in(monitor_id: str, scan_id: str) -> tuple[ColumnElement[bool], ...]:
    return Issue.monitor_id == monitor_id, Issue.counted_in == scan_id, Issue.counted_as.in_(("new", "returned"))


def _text(monitor: Monitor, total: str, titles: dict[str, Counter[str]], base_url: str | None) -> str:
    name = " ".join(printable(monitor.name).split())
    lines = [f"The latest scan of {name} found {total} in the pages and documents that you look after.", ""]
    for url, found in list(titles.items())[:_ITEMS_NAMED]:
        lines += [readable_url(url), *(f"  {title} ({count:,})" for title, count in found.most_common(3)), ""]
    if len(titles) > _ITEMS_NAMED:
        lines += [f"More pages and documents with new failures: {len(titles) - _ITEMS_NAMED:,}.", ""]
    if base_url:
        path = f"/console/projects/{monitor.project_id}/monitors/{monitor.id}/issues"
        lines.append(f"See them all, and how to fix them: {base_url.rstrip('/')}{path}")
    return "\n".join(lines)


HANDLERS = [Handler(SEND_DIGEST, send_digest)]
