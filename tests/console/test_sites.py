"""A site in the console: adding it, its figures, its settings, and the links to it that people keep."""

from datetime import UTC, datetime
from types import SimpleNamespace

import lxml.html

from preflight.console.standing import failures_by_day
from preflight.reports.monitor_model import Standing
from tests.console.people import Person, text_of
from tests.console.test_work import result_of, rows
from tests.harness.tenant import DOCX, ok
from tests.harness.web import Answer, page


def checked(tenant, monitor_id):
    return tenant.poll(f"/v1/monitors/{monitor_id}", lambda each: each["last_run"] and not each["running_scan_id"])


def test_a_site_is_watched_by_default_and_its_figures_add_up(service, owner, tenant, web_server, examples):
    word, mended = (Answer((examples / f"{each}.docx").read_bytes(), media_type=DOCX) for each in ("faulty", "mended"))
    site = web_server({"/": page(links=["/library/a.docx", "/library/b.docx"]), "/library/a.docx": [word, mended]})
    site.routes["/library/b.docx"] = [word, Answer(status=403)]
    form = owner.open("new_scan", {"kind": "site"})
    landed = owner.press(form, "Add it", url=site.url, depth="standard", sections="Library | /library, /archive")
    owner.ids["monitor_id"] = monitor_id = landed.url.path.rpartition("/")[2]
    first = checked(tenant, monitor_id)["last_run"]["standing"]
    assert (first["documents"], "Checked once" in text_of(owner.open("monitors"))) == (2, False)
    [item] = tenant.all("/v1/items", q="a.docx")
    owner.press(owner.open("monitor_progress"), "Check it now")
    last = checked(tenant, monitor_id)["last_run"]
    assert "It passes the automatic checks" in text_of(owner.open("one_item", item_id=item["id"]))

    shown = owner.open("monitor_progress")
    (before, *gains, fixed, removed, aside, now), earlier = (
        [int(n) for n in row[1:]] for row in rows(shown, "The latest checks")
    )
    assert before == earlier[-1] == first["open_failures"] and fixed > 0
    assert before + sum(gains) - fixed - removed - aside == now == last["standing"]["open_failures"]
    for text in (text_of(shown), text_of(owner.open("overview"))):
        assert last["warning"] in text and "%" not in text.partition("What to do next")[0]
        assert f"{last['standing']['criteria_not_run']} criteria were not fully run on any page" in text
    assert rows(owner.open("monitors"), "Sites at their last check")[0][1:5] == ["2", "0", "0", "1"]

    tab = owner.open("monitor_settings")
    assert "/archive of the section “Library” matches no" in text_of(tab) and "The path /library" not in text_of(tab)
    stale = (other := Person.joined(service, tenant, "admin")).open("monitor_settings", monitor_id=monitor_id)
    owner.press(tab, "Save the settings", sections="Books | /library", exclude="/old")
    assert other.press(warned := other.press(stale, "Save the settings"), "Save the sign-in").status_code == 200
    assert warned.status_code == 409
    trail = owner.open("audit_trail")
    assert "exclude: from none to “/old”" in text_of(trail) and "No longer kept" not in text_of(trail)
    assert owner.path("monitor_progress") in trail.text
    for route in (
        "items",
        "download_items",
        "download_all_fixed",
        "waiting",
        "download_export",
        "moved_monitor_issues",
    ):
        answer = owner.open(route, {"section": "Library"}, table="csv", export="all.xlsx")
        assert (route, answer.status_code, "sections are now: Books" in text_of(answer)) == (route, 404, True)


def test_what_a_site_is_checked_for_can_be_changed_and_its_sign_in_stays_with_its_origin(owner, tenant, web_server):
    site, elsewhere = web_server(), web_server()
    body = tenant.scan_body(
        {"type": "site", "url": site.url, "cookies": {"pass": "1"}}, name="Town", schedule="0 3 1 1 *"
    )
    path = tenant.create("/v1/monitors", **body)["links"]["self"]
    owner.ids["monitor_id"], pack = path.rpartition("/")[2], tenant.create("/v1/rule-packs", name="Ours")
    owner.press(
        owner.open("monitor_settings"),
        "Save the settings",
        include="/news",
        include_documents="yes",
        rule_pack_id=pack["id"],
    )
    now = ok(tenant.get(path))
    assert (now["asset"]["include"], now["asset"]["include_documents"], now["rule_pack_id"]) == (
        ["/news"],
        True,
        pack["id"],
    )
    assert (now["has_login"], now["profiles"], now["schedule"]) == (True, body["profiles"], body["schedule"])
    refused = owner.press(owner.open("monitor_settings"), "Save the settings", url=elsewhere.url)
    assert (refused.status_code, "for another site" in text_of(refused)) == (422, True)
    owner.press(refused, "Save the settings", keep_sign_in="", profiles="wcag-2.1-aa@latest")
    now = ok(tenant.get(path))
    assert (now["asset"]["url"].rstrip("/"), now["has_login"], now["profiles"]) == (
        elsewhere.url,
        False,
        ["wcag-2.1-aa@latest"],
    )


def test_links_in_mail_and_bookmarks_land_on_the_right_thing(service, furnished):
    tenant, ids, _ = furnished
    reader = Person.joined(service, tenant, "viewer")
    reader.ids = ids
    document, site = (ok(tenant.get(f"/v1/scans/{ids[each]}")) for each in ("scan_id", "site_id"))

    def heading(route, **query):
        return lxml.html.fromstring(reader.open(route, query).text).xpath("string(//h1)")

    assert heading("moved_scans", asset=document["asset_id"]) == "Seed guide.pdf"
    assert (heading("moved_fix"), heading("moved_monitor_item")[-10:]) == ("faulty.pdf", "/guide.pdf")
    issues = reader.open("moved_monitor_issues")
    assert issues.url.params["site"] == ids["monitor_id"] and rows(issues, "Issues")
    for found in (
        reader.open("moved_monitor_items", {"kind": "documents"}),
        reader.open("moved_fixes", {"scan": site["id"]}),
    ):
        assert ["/guide.pdf" in row[0] for row in rows(found, "Pages and documents")] == [True]
    assert len(rows(reader.open("monitors"), "Checked once")) == 1


def test_a_site_can_be_checked_once_and_its_decided_findings_need_no_review(owner, tenant, web_server):
    site = web_server({"/": page('<p><a href="/">click here</a></p>')})
    form = owner.follow(owner.open("new_scan", {"kind": "site"}), "check it once")
    owner.ids["scan_id"] = result_of(tenant, owner.press(form, "Check now", url=site.url))["id"]
    assert (tenant.all("/v1/monitors"), "Needs review" in text_of(owner.open("site_groups"))) == ([], True)
    listed = owner.follow(owner.follow(owner.open("scan_summary"), "Its pages and documents"), "Issues")
    owner.press(listed, "Dismiss")
    assert "Needs review" not in text_of(owner.open("site_groups"))
    for route, label in (("monitors", "Checked once"), ("site_pages", "Pages")):
        assert rows(owner.open(route), label)[0][1] == "No failures detected"


def test_an_edited_webhook_leaves_its_deliveries_their_address(owner, tenant, web_server):
    site = web_server({"*": Answer(status=204)})
    owner.ids["endpoint_id"] = tenant.create("/v1/webhook-endpoints", url=f"{site.url}/old")["id"]
    owner.send("test_webhook")
    tenant.poll(
        f"/v1/webhook-deliveries?project_id={tenant.project_id}",
        lambda found: found["data"][0]["status"] == "succeeded",
    )
    saved = owner.press(owner.open("edit_webhook"), "Save the webhook", url=f"{site.url}/new")
    assert f"{site.url}/old" in rows(saved, "Deliveries")[0][0]


def test_the_trend_counts_each_site_by_its_last_completed_check():
    def point(day, failures, status="completed"):
        return SimpleNamespace(
            at=datetime(2030, 1, day, tzinfo=UTC), status=status, standing=Standing(open_failures=failures)
        )

    days = failures_by_day([[point(1, 10), point(3, 4)], [point(1, 0, "failed"), point(2, 5)]])
    assert [(day.day, count) for day, count in days.items()] == [(1, 10), (2, 15), (3, 9)]
