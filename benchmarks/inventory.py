"""Every list, in the API and the console, at 25,000 items against 2,500."""

import multiprocessing
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta

from sqlalchemy import inspect

from benchmarks.harness import Verdicts
from preflight.assessment.records import Summary
from preflight.console.app import ROUTES
from preflight.fixes.tables import AnswerRow, Fix, QuestionRow, Result
from preflight.inventory.tables import Issue, Item, Version
from preflight.monitors.points import add_point
from preflight.monitors.tables import Monitor, Run
from preflight.platform import clock
from preflight.platform.ids import new_id
from preflight.repair.contract import FixOptions, Question
from preflight.reports.item_model import FixState
from preflight.standards.rules import SEVERITIES
from tests.console.people import Person
from tests.harness.service import running_service
from tests.harness.web import WebServer
from tests.monitors.estate import watch

MOST = 3
SECTIONS = [{"name": f"Part {n}", "include": [f"/{n}/*"], "owner": f"Desk {n}"} for n in range(20)]
OF_ITEMS = (
    *("", "sort=name", "sort=newest", "sort=oldest&kind=documents", "section=Part+7", "owner=Desk+7&sort=name"),
    *("decision=archive&sort=due", "stage=needs_person", "stage=gone", "due_by=2030-01-03", "q=nothing", "q=item-7"),
)
OF_ISSUES = ("", "state=fixed", "section=Part+7&state=open", "severity=minor", "review=waiting", "rule_id=web.rule-3")
OF_MONITOR = ("", "/history", "/progress", "/items", "/items?search=nothing", "/issues", "/issues?state=fixed")
LISTS = (
    *(f"/v1/items?{each}" for each in OF_ITEMS),
    *(f"/v1/issues?{each}" for each in OF_ISSUES),
    *(f"/v1/monitors/{{monitor_id}}{each}" for each in OF_MONITOR),
    *(f"/v1/items/{{item_id}}{each}" for each in ("", "/versions", "/issues", "/scans", "/changes")),
    *("/v1/issue-groups", "/v1/issue-groups?by=rule", "/v1/issue-groups?section=Part+7"),
    *("/v1/answers", "/v1/answers?q=nothing", "/v1/fixes"),
)
FILTERED = {
    "items": ("search=item-7", "mine=yes", "of=Desk+7", "section=Part+7&sort=name", "kind=documents&stage=failing"),
    "issues": ("search=item-7", "search=nothing", "mine=yes", "of=Desk+7", "outcome=waiting"),
    "waiting": ("mine=yes", "of=Desk+7", "section=Part+7", "rule=web.rule-3"),
}


def rows_of(monitor, n):
    """As runs and fixes leave them: eight issues to an item, and a fix with questions for one item in eight."""
    url, now = f"https://www.example.org/{n % 20}/item-{n}", clock.now()
    ours = {"project_id": monitor.project_id, "environment": monitor.environment}
    placed = ours | {"monitor_id": monitor.id, "section": f"Part {n % 20}", "first_seen_at": now - timedelta(hours=n)}
    item = Item(id=new_id("itm"), name=url, url=url, scope=url, scope_key=url, linked_from=[], **placed)
    item.asset_type, item.is_document = ("url", False) if n % 4 else ("pdf", True)
    item.present = item.placed = True
    item.deleting = item.is_form = False
    item.result, item.summary, item.criteria_not_run = "detected_failures", Summary(major=n % 9, needs_review=2), 17
    item.section_owner, item.sha256 = f"Desk {n % 20}", None if n % 4 else f"{n:064x}"
    item.decision, item.due = (None, None) if n % 50 else ("archive", date(2030, 1, 1) + timedelta(days=n % 99))
    version = Version(id=new_id("ver"), item_id=item.id, project_id=item.project_id, kind="original", created_at=now)
    version.sha256, version.folder_name, item.version_id = f"{n:064x}", version.id, version.id
    version.is_paid = version.is_stored = version.lives_by_source = False
    rows = [item, version]
    for place in range(8):
        issue = Issue(id=new_id("iss"), item_id=item.id, state="open" if n % 10 else "fixed", **placed)
        issue.outcome, issue.severity = "failed" if place < 6 else "needs_review", SEVERITIES[place % 4]
        issue.rank, issue.rule_id = place % 4 + len(SEVERITIES) * (place >= 6), f"web.rule-{(n + place) % 30}"
        issue.component = f"{n if place == 7 else place:024x}"
        issue.fingerprint = issue.title = issue.message = issue.where = "text"
        issue.suppressed, issue.counted, issue.times_returned = False, False, 0
        issue.derive()
        rows.append(issue)
    if n % 8 == 0:
        fix = Fix(id=new_id("fix"), organization_id=monitor.organization_id, status="fixed", name=url, **ours)
        fix.item_id, fix.version_id, fix.asset_type, fix.source_sha256 = item.id, version.id, "pdf", version.sha256
        fix.profiles, fix.options, fix.edits, fix.result, fix.round = [], FixOptions(), [], Result(), 1
        fix.created_by, fix.created_at, fix.deleting = "operator", now, False
        item.fix = version.fix = FixState(fix.id, "fixed", 3, True)
        answer = AnswerRow(id=new_id("ans"), question_id=f"q_{n}_0", kind="alt_text", text=f"Picture {n}", **ours)
        answer.answered_by, answer.answered_at = "operator", now
        rows += [fix, answer]
        for place in range(4):
            asked = Question(f"q_{n}_{place}", "alt_text", "What does it show?")
            row = QuestionRow(fix_id=fix.id, id=asked.id, position=place, kind=asked.kind, question=asked)
            row.state, row.answer_id = ("open", None) if place else ("answered", answer.id)
            row.has_picture = False
            rows.append(row)
    item.derive()
    return rows


def values_of(row):
    """A column that was not set is left to its default."""
    return {
        column.name: getattr(row, key)
        for key, column in inspect(type(row)).columns.items()
        if key in vars(row) or not (column.default or column.server_default)
    }


def fill(runtime, monitor_id, count):
    """With 52 points of history. Gives the id of an item that has a fix."""
    with runtime.read() as db:
        monitor, tables = db.get_one(Monitor, monitor_id), {}
    for row in (row for n in range(count) for row in rows_of(monitor, n)):
        tables.setdefault(type(row), []).append(values_of(row))
    for table, rows in tables.items():
        for start in range(0, len(rows), 20_000):
            with runtime.write() as db:
                db.create_missing(table, rows[start : start + 20_000])
    with runtime.write() as db:
        point, runs = add_point(db, db.get_one(Monitor, monitor_id), "scn_none", None), map(new_id, ["run"] * 51)
        db.add_all(Run(id=each, monitor_id=monitor_id, point=replace(point, id=each)) for each in runs)
    return tables[Item][8]["id"]


def seconds(client, path):
    start = time.perf_counter()
    client.get(path).raise_for_status()
    return time.perf_counter() - start


def console_pages(owner, ids):
    """All that need no other id, and are no downloads."""
    for name, route in ROUTES.items():
        path = route.path
        for key, value in (owner.ids | ids).items():
            path = path.replace(f"{{{key}}}", value)
        if route.method == "GET" and "project_id" in route.path and "{" not in path and "." not in path:
            yield f"the console's {name}", path
            yield from ((f"the console's {name}?{each}", f"{path}?{each}") for each in FILTERED.get(name, ()))


def serve(count, pipe):
    """Sends the names of its lists, and then the time of each that it is asked for."""
    with (
        tempfile.TemporaryDirectory() as folder,
        WebServer() as site,
        running_service(data_dir=folder, egress_allow=(site.host,), rate_limit=0) as service,
    ):
        tenant = service.tenant()
        monitor, owner = watch(tenant, site, sections=SECTIONS), Person.joined(service, tenant, "owner")
        ids = {"monitor_id": monitor["id"], "item_id": fill(service.runtime, monitor["id"], count)}
        requests = {each: (tenant.http, each.format(**ids)) for each in LISTS}
        requests |= {name: (owner.http, path) for name, path in console_pages(owner, ids)}
        pipe.send(list(requests))
        for name in iter(pipe.recv, None):
            pipe.send(seconds(*requests[name]))


@contextmanager
def served(count):
    """In a process of its own, since one process runs one service."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=serve, args=(count, theirs))
    process.start()
    theirs.close()

    def timed(name):
        ours.send(name)
        return ours.recv()

    with ours:
        yield ours.recv(), timed
        ours.send(None)
    process.join()


def main():
    verdict = Verdicts()
    with served(2_500) as (names, small), served(25_000) as (_, large):
        for name in names:
            # In turns, since the machine's speed drifts.
            turns = [(small(name), large(name)) for _ in range(11)]
            few, many = (1000 * statistics.median(times) for times in zip(*turns, strict=True))
            verdict(many / few <= MOST, f"{name}: {many:.1f} ms against {few:.1f}, {many / few:.1f} ({MOST})")
    return verdict.status


if __name__ == "__main__":
    sys.exit(main())
