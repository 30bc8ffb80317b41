"""A monitor's lists at 25,000 items against 2,500, and an unchanged rescan against the first. Names choose parts."""

import os
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import Verdicts, deployed, started_cpu
from preflight.assessment.records import Summary
from preflight.monitors.recording import add_point
from preflight.monitors.tables import Issue, Item, Monitor, Run
from preflight.platform import clock
from preflight.platform.ids import new_id
from tests.console.people import Person
from tests.harness.service import running_service
from tests.harness.tenant import ok
from tests.harness.web import WebServer, page, serve_folder, sitemap
from tests.monitors.estate import watch

DOCUMENTATION = Path("/usr/share/doc/python3.11/html")
CORPORA = Path(os.environ.get("PREFLIGHT_CORPORA", Path(__file__).parents[2] / "shared/corpora"))
SECTIONS = [{"name": f"Part {n}", "include": [f"/{n}/*"], "owner": f"Desk {n}"} for n in range(20)]
LISTS = (
    *("", "/history", "/progress", "/items", "/items?sort=url", "/items?sort=oldest&kind=documents"),
    *("/items?section=Part+7", "/items?owner=Desk+7", "/items?decision=archive&sort=due", "/items?search=nothing"),
    *("/issues", "/issues?state=fixed", "/issues?section=Part+7&state=open", "/issues?severity=minor"),
)


def fill(db, monitor_id, count):
    """Rows as runs would leave them: eight issues to an item, and 52 points."""
    now, items, issues = clock.now(), [], []
    for n in range(count):
        url, section = f"https://www.example.org/{n % 20}/item-{n}", f"Part {n % 20}"
        item = {"id": new_id("itm"), "monitor_id": monitor_id, "url": url, "sort_url": url, "section": section}
        item |= {"scope": url, "scope_key": url, "asset_type": "url" if n % 4 else "pdf", "is_document": not n % 4}
        item |= {"present": True, "result": "detected_failures", "summary": Summary(major=n % 9), "rank": -(n % 9)}
        item |= {"linked_from": [], "first_seen_at": now, "met_in": "", "responsible": f"Desk {n % 20}", "age": n}
        items.append(item | {"sha256": f"{n:064x}", "decision": None if n % 50 else "archive", "due_order": n % 99})
        for rank in range(8):
            issue = {"id": new_id("iss"), "monitor_id": monitor_id, "item_id": item["id"], "section": section}
            issue |= {"state": "open" if n % 10 else "fixed", "rank": rank % 4, "first_seen_at": now}
            issue |= {"severity": ("blocker", "critical", "major", "minor")[rank % 4], "outcome": "failed"}
            issue |= dict.fromkeys(("fingerprint", "rule_id", "title", "message", "place", "changed_in"), "text")
            issues.append(issue | {"suppressed": False, "times_returned": 0})
    db.create_missing(Item, items)
    db.create_missing(Issue, issues)
    point = add_point(db, db.get_one(Monitor, monitor_id), None, None)
    db.add_all(Run(id=(run := new_id("run")), monitor_id=monitor_id, point=replace(point, id=run)) for _ in range(51))


def seconds(client, path):
    def once():
        start = time.perf_counter()
        client.get(path).raise_for_status()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(15))


def lists(verdict):
    times = []
    for count in (2_500, 25_000):
        with (
            tempfile.TemporaryDirectory() as folder,
            WebServer() as site,
            running_service(data_dir=folder, egress_allow=(site.host,)) as service,
        ):
            tenant = service.tenant()
            monitor, owner = watch(tenant, site, sections=SECTIONS), Person.joined(service, tenant, "owner")
            with service.runtime.write() as db:
                fill(db, monitor["id"], count)
            overview = seconds(owner.http, owner.path("monitor_progress", monitor_id=monitor["id"]))
            own = {each or "monitor": seconds(tenant.http, monitor["links"]["self"] + each) for each in LISTS}
            times.append(own | {"the console's overview": overview})
    for name, small in times[0].items():
        large = times[1][name]
        verdict(
            large <= 3 * small, f"{name}: {1000 * large:.1f} ms against {1000 * small:.1f}, {large / small:.1f} (3)"
        )


def rescan(verdict, every=1):
    pages = sorted(each.relative_to(DOCUMENTATION).as_posix() for each in DOCUMENTATION.rglob("*.html"))[::every]
    files = [each.relative_to(CORPORA).as_posix() for each in sorted(CORPORA.glob("pdf-real/**/*.pdf"))][:80:every]
    pictures, documents = serve_folder(DOCUMENTATION), serve_folder(CORPORA)
    with WebServer() as site, deployed(egress_allow=site.host) as deployment:
        site.routes["*"] = lambda request: (documents if request.path.endswith(".pdf") else pictures)(request)
        site.routes["/files"] = page(links=[f"/{each}" for each in files])
        site.routes["/sitemap.xml"] = sitemap(f"{site.url}/{each}" for each in (*pages, "files"))
        server = deployment.serve()
        tenant, runs = deployment.tenant(server), []
        monitor = watch(tenant, site)
        for _ in range(2):
            before, scan = started_cpu(), ok(tenant.post(monitor["links"]["runs"]), 202)
            while ok(tenant.get(monitor["links"]["self"]))["running_scan_id"]:
                time.sleep(2)
            cpu, scan = started_cpu() - before, tenant.wait(scan)
            runs.append((cpu, scan["site"]["counters"], sorted(each["fingerprint"] for each in tenant.findings(scan))))
    (first, _, found), (second, counters, again) = runs
    print(f"{len(pages)} pages and {len(files)} PDFs, on a server with no validators: {counters}")
    verdict(second <= first / 10, f"The rescan takes {second:.1f} CPU s against {first:.1f}: 1/{first / second:.0f}")
    verdict(found == again, f"It has the same {len(found):,} findings")


def main(*chosen):
    verdict = Verdicts()
    for name in chosen or ("lists", "rescan"):
        {"lists": lists, "rescan": rescan, "sample": lambda each: rescan(each, every=8)}[name](verdict)
    return verdict.status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
