"""Twelve weeks of a monitor, by the clock."""

import csv
import io
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from preflight.client import Client
from preflight.monitors.running import start_due
from preflight.monitors.schedules import next_time
from preflight.monitors.tables import Monitor
from preflight.platform import clock
from tests.harness.backends import wait_until
from tests.harness.mail import mail_server
from tests.harness.tenant import WCAG, code_of, ok
from tests.harness.web import Answer, WebServer, page, sitemap
from tests.monitors.estate import FAULTY, MENDED, NO_ALT, home, items_of, run, watch

BERLIN = ZoneInfo("Europe/Berlin")


def test_twelve_weeks(service, tenant, web_server, monkeypatch):
    def go_to(moment):
        monkeypatch.setattr(clock, "offset", moment - datetime.now(UTC))

    service.configure(monitor_runs_kept=3)
    year = clock.now().year + 1
    go_to(datetime(year, 2, 20, tzinfo=UTC))
    site = web_server({"/": home("/hours", "/guide.pdf", "/old.pdf"), "/hours": page(NO_ALT), "/guide.pdf": FAULTY})
    site.routes["/old.pdf"] = Answer(FAULTY.body + b"\n", media_type=FAULTY.media_type)
    sections = [{"name": "Documents", "include": ["*.pdf"], "owner": "Front desk"}]
    monitor = watch(tenant, site, schedule="30 2 * * 0", timezone="Europe/Berlin", sections=sections)
    path, outage = monitor["links"]["self"], Answer(status=403)

    def week(**routes):
        site.routes |= {f"/{name.replace('home', '').replace('_', '.')}": each for name, each in routes.items()}
        before = ok(tenant.get(path))
        due = datetime.fromisoformat(before["next_run_at"])
        go_to(due + timedelta(seconds=1))
        for _ in range(2):
            start_due(service.bench)
        point = tenant.poll(path, lambda now: now["last_run"] != before["last_run"])["last_run"]
        times.append(due.astimezone(BERLIN))
        return tuple(point["standing"][name] for name in ("open_failures", "new", "returned", "fixed", "removed"))

    times, gone = [], Answer(status=404)
    total, *_ = week()
    each = (total - 1) // 2
    guide = items_of(tenant, monitor)["/guide.pdf"]
    ok(tenant.send("PATCH", f"{path}/items/{guide['id']}", json={"decision": "fix", "due": f"{year}-06-01"}))
    first = tenant.all(monitor["links"]["issues"], item_id=guide["id"], outcome="failed")[0]
    match = {"fingerprint": first["fingerprint"], "asset_key": f"{site.url}/"}
    assert week() == (total, 0, 0, 0, 0)
    assert week(hours=page()) == (total - 1, 0, 0, 1, 0)
    tenant.create("/v1/suppressions", reason="Replaced in June", match=match)
    assert week() == (total - 2, 0, 0, 0, 0)
    linked = home("/hours", "/guide2.pdf", "/old.pdf")
    assert week(home=linked, guide_pdf=gone, guide2_pdf=FAULTY) == (total - 2, 0, 0, 0, 0)
    changes = ok(tenant.get(f"/v1/scans/{ok(tenant.get(path))['last_scan_id']}"))["baseline"]
    assert (changes["new"], changes["removed"], changes["unchecked"]) == (0, 0, 0)
    renamed = items_of(tenant, monitor)["/guide2.pdf"]
    assert (renamed["id"], renamed["decision"], renamed["owner"]) == (guide["id"], "fix", "Front desk")
    assert week(home=outage) == (total - 2, 0, 0, 0, 0)
    assert (ok(tenant.get(path))["last_run"]["status"], len(items_of(tenant, monitor))) == ("failed", 4)
    assert week(home=linked, hours=page(NO_ALT)) == (total - 1, 0, 1, 0, 0)
    assert week(hours=outage) == (total - 1, 0, 0, 0, 0)
    assert ok(tenant.get(path))["last_run"]["standing"]["not_seen"] == 1
    assert week(hours=page(), old_pdf=gone) == (each - 1, 0, 0, 1, each)
    assert week(guide2_pdf=MENDED) == (0, 0, 0, each - 1, 0)
    assert week() == (0, 0, 0, 0, 0)
    assert week(old_pdf=Answer(FAULTY.body + b"\n", media_type=FAULTY.media_type)) == (each, 0, each, 0, 0)

    # On the night that skips 02:30, it runs at 03:00.
    assert sorted((each.hour, each.minute) for each in times) == [(2, 30)] * 11 + [(3, 0)]
    points = tenant.all(monitor["links"]["history"])
    assert [each["status"] for each in points] == ["completed"] * 5 + ["failed"] + ["completed"] * 6
    assert points[-1]["sections"]["Documents"]["documents_without_failures"] == 1
    assert [tenant.get(f"/v1/scans/{each['scan_id']}").status_code for each in points] == [404] * 9 + [200] * 3

    go_to(clock.now() + timedelta(weeks=5))
    for _ in range(3):
        start_due(service.bench)
    now = tenant.poll(path, lambda now: now["last_run"]["id"] != points[-1]["id"])
    assert (len(tenant.all(monitor["links"]["history"])), now["running_scan_id"]) == (13, None)
    ok(tenant.send("DELETE", path), 204)
    assert code_of(tenant.get(path)) == (404, "not_found")


def test_the_hour_that_comes_twice_runs_once():
    first = next_time("30 2 * * *", "Europe/Berlin", datetime(2027, 10, 30, 12, tzinfo=UTC))
    assert next_time("30 2 * * *", "Europe/Berlin", first) - first == timedelta(hours=25)


def test_a_broken_monitor_says_so_and_does_not_stop_the_others(service, tenant, web_server):
    site = web_server({"/": home()})
    unreadable, no_schedule, sound = (watch(tenant, site, "url") for _ in range(3))
    with service.runtime.write() as db:
        for each in (unreadable, no_schedule, sound):
            db.get_one(Monitor, each["id"]).next_run_at = clock.now()
        db.get_one(Monitor, unreadable["id"]).request = {"asset": {}, "profiles": []}
        db.get_one(Monitor, no_schedule["id"]).timezone = "Nowhere/Gone"
    start_due(service.bench)
    ok(tenant.send("DELETE", no_schedule["links"]["self"]), 204)
    [point] = tenant.all(unreadable["links"]["history"])
    assert (point["status"], point["failure"]["code"]) == ("failed", "service_unavailable")
    assert tenant.poll(sound["links"]["self"], lambda now: now["last_run"])["last_run"]["status"] == "completed"


def test_the_inventory_through_the_client(service, tenant, web_server):
    site = web_server({"/": home("/=a.pdf", "/b.pdf", "/c.wpd"), "/=a.pdf": FAULTY, "/b.pdf": FAULTY})
    asset = {"type": "site", "url": site.url, "include_documents": True, "cookies": {"pass": "radish-9"}}
    law = {"jurisdiction": "US", "public_sector": True, "entity_population": 9000, "special_district": False}
    with Client(service.url, tenant.api_key) as client:
        monitors, due = client.monitors, clock.now().date() + timedelta(weeks=2)
        monitor = monitors.create("=Town", asset, "0 0 29 2 *", [WCAG, "us-ada-title-ii"], legal_context=law)
        assert (monitor.has_login, "radish" in repr(monitor), site.seen) == (True, False, [])
        scan = monitors.run(monitor)
        assert code_of(tenant.post(monitor.links["runs"])) == (409, "scan_state_conflict")
        tenant.wait({"links": scan.links})
        assert site.seen[-1].headers["Cookie"] == "pass=radish-9"
        first, second, unread = monitors.items(monitor, kind="documents")
        assert (first.copies, first.linked_from, unread.result) == (1, [f"{site.url}/"], None)
        changed = monitors.change_items(monitor, [first, second], decision="archive", due=due, published="2001-01-01")
        assert {each.article for each in changed[0].legal_indications} == {"28 CFR 35.201(a)", "28 CFR 35.201(b)"}
        monitors.change(monitor, sections=[{"name": "B", "include": ["/b*"], "owner": "Clerk"}], target_date=due)
        for filters in ({"section": "B"}, {"owner": "Clerk"}, {"search": "B.PDF", "decision": "archive"}):
            assert [each.url for each in monitors.items(monitor, **filters)] == [f"{site.url}/b.pdf"]
        progress, failures = monitors.progress(monitor, "B"), first.summary.failures
        assert (progress.standing.open_failures, progress.pace_needed) == (failures, failures / 2)
        issues = list(monitors.issues(monitor))
        rows = list(csv.reader(io.StringIO(monitors.export(monitor, "issues.csv").decode("utf-8-sig"))))
        book = openpyxl.load_workbook(io.BytesIO(monitors.export(monitor)))
    assert len(rows) == book["Issues"].max_row == len(issues) + 1
    assert (book["About"]["A1"].value, book["About"]["A1"].data_type) == ("=Town", "s")
    assert (book["Pages and documents"].max_row, book["History"].max_row) == (5, 2)


def test_a_page_is_checked_alone_only_while_the_last_run_is_kept(tenant, web_server):
    site = web_server({"/": page(NO_ALT)})
    scan = run(tenant, monitor := watch(tenant, site))
    path = f"/v1/items/{items_of(tenant, monitor)['/']['id']}"
    site.routes["/"] = page()
    ok(tenant.post(f"{path}/check"), 202)
    assert tenant.poll(path, lambda now: not now["checking"])["stage"] == "passing"
    tenant.delete(f"/v1/scans/{scan['id']}")
    refused = tenant.post(f"{path}/check")
    assert refused.status_code == 409 and "was deleted" in refused.text


def test_monitors_are_guarded(service, tenant, web_server):
    site = web_server({"/": home()})
    monitor = watch(tenant, site, "url")
    run(tenant, monitor)
    [item], path = items_of(tenant, monitor).values(), monitor["links"]["self"]
    reader = service.other_key(tenant, ["scans:read"])
    for other, status in ((service.tenant(), 404), (service.other_key(tenant, live=False), 404), (reader, 403)):
        calls = [("PATCH", ""), ("DELETE", ""), ("POST", "/runs"), ("PATCH", f"/items/{item['id']}")]
        calls += [("GET", f"/{each}") for each in ("items", "issues", "history", "progress") if status == 404]
        calls += [("GET", "/exports/all.xlsx")]
        assert {other.send(method, path + rest, json={}).status_code for method, rest in calls} == {status}
    for bad in ({"schedule": "0 0 31 2 *"}, {"schedule": "* * * * * *"}, {"timezone": "../x"}, {"name": None}):
        assert code_of(tenant.send("PATCH", path, json=bad)) == (422, "invalid_request")
    assert ok(tenant.send("PATCH", path, json={"paused": True}))["next_run_at"] is None


def test_an_owner_is_mailed_what_is_new_and_text_stays_text(service, tenant, web_server):
    site = web_server({"/": home("/a"), "/a": page(NO_ALT)})
    name = "<b>Seeds</b>\r\nBcc: other@example.org =?utf-8?q?=0A?="
    sections = [{"name": "A", "include": ["/a"], "owner": "desk@example.org"}]
    with mail_server(service) as received:
        monitor = watch(tenant, site, name=name, sections=sections)
        for _ in range(2):
            run(tenant, monitor)
        site.routes["/a"] = page(NO_ALT + "<input>")
        run(tenant, monitor)
        wait_until(lambda: len(received) == 2)
    (to, message), (_, later) = received
    assert (to, message["Bcc"], message.get_content_type()) == (["desk@example.org"], None, "text/plain")
    assert message["Subject"].startswith("1 new failure in <b>Seeds</b> Bcc: other@example.org")
    assert (f"{site.url}/a" in message.get_content(), "label" in later.get_content()) == (True, True)


@pytest.mark.any_backend
def test_a_run_survives_a_kill(deployment):
    with WebServer() as site:
        deployment.settings |= {"egress_allow": site.host, "worker_timeout_seconds": 4}
        site.routes |= {"/sitemap.xml": sitemap([f"{site.url}/a", f"{site.url}/b"]), "/": page(), "/a": page(NO_ALT)}
        site.routes["/b"] = [site.hang, page(NO_ALT)]
        server = deployment.serve(site_concurrency=1)
        tenant = deployment.tenant(server)
        monitor = watch(tenant, site)
        ok(tenant.post(monitor["links"]["runs"]), 202)
        wait_until(lambda: site.requests_for("/b"), 120)
        server.kill()
        server.wait()
        deployment.serve(port=server.port)
        now = tenant.poll(monitor["links"]["self"], lambda now: now["last_run"])
    assert (now["last_run"]["standing"]["open_failures"], len(tenant.all(monitor["links"]["history"]))) == (2, 1)


@pytest.mark.parametrize(
    ("zone", "change"),
    [
        ("Europe/Berlin", datetime(2027, 10, 31, 1, tzinfo=UTC)),
        ("America/Chicago", datetime(2027, 11, 7, 7, tzinfo=UTC)),
    ],
)
@pytest.mark.parametrize("schedule", ["30 1,2 * * *", "15,45 0-3 * * *", "*/20 * * * *"])
def test_the_next_time_is_never_past_when_summer_time_ends(zone, change, schedule):
    for now in (change + timedelta(minutes=each) for each in range(-90, 90, 10)):
        assert now < next_time(schedule, zone, now) <= now + timedelta(hours=25)
