"""Pictures, recordings and the screen reader's view, from a scan in the service to its reports and the console."""

import io
import zipfile

import openpyxl
from sqlalchemy import func, select

from preflight.pipeline.pictures import recognizing
from preflight.retention.sweeps import sweep_expired
from preflight.scans.readings import StoredReadings
from preflight.scans.tables import PictureReading
from preflight.sites import lanes
from tests.console.people import Person, text_of
from tests.harness.web import Answer, page
from tests.web.flyers import FLYER

STANDARD = {"depth": "standard"}
SHARED = "<img src=/swap.png alt=Swap><a href=/talk.mp3>Our talk</a>"


def test_a_site_reads_a_picture_once_lists_its_recordings_and_keeps_its_first_views(
    service, tenant, owner, web_server, monkeypatch
):
    read, recognize = [], recognizing.recognize
    monkeypatch.setattr(recognizing, "recognize", lambda *given: read.append(1) or recognize(*given))
    monkeypatch.setattr(lanes, "PAGES_PER_TURN", 1)
    monkeypatch.setattr(lanes, "MAX_VIEWS", 2)
    routes = {"/": page(SHARED, ["/a", "/b"]), "/a": page(SHARED + "Kale"), "/b": page(SHARED + "Leek")}
    site = web_server(routes | {"/swap.png": Answer(FLYER, media_type="image/png")})
    scan = tenant.scan({"type": "site", "url": site.url})
    report = tenant.report(scan)
    flyers = [each for each in report["findings"] if each["rule_id"] == "web.image-text-missing"]
    assert (len(read), ["201-4477" in each["location"]["excerpt"] for each in flyers]) == (1, [True] * 3)
    # A lane that was too late leaves nothing behind either.
    StoredReadings(service.runtime, scan["id"]).claim("late")
    with service.runtime.read() as db:
        assert db.scalar(select(func.count()).where(PictureReading.scan_id == scan["id"])) == 0

    [talk] = report["embeds"]
    assert (talk["name"], talk["page_count"], talk["pages"]) == ("Our talk", 3, [site.url + each for each in routes])
    assert [each["page"] for each in report["views"]] == talk["pages"][:2]
    files = {name: tenant.get(scan["links"][f"report_{name}"]).content for name in ("html", "xlsx", "data")}
    assert b"On 3 pages" in files["html"] and b"data:image/jpeg" not in files["html"]
    assert openpyxl.load_workbook(io.BytesIO(files["xlsx"]))["Recordings and embeds"]["C2"].value == "Our talk"
    assert b"talk.mp3" in zipfile.ZipFile(io.BytesIO(files["data"])).read("embeds.ndjson")

    def shown(route, **query):
        return owner.open(route, query, scan_id=scan["id"])

    assert "On 3 pages" in text_of(shown("scan_embeds", search="TALK"))
    assert "No recording or embed matches" in text_of(shown("scan_embeds", kind="video"))
    assert "Our talk link" in text_of(shown("scan_view", address=f"{site.url}/a"))
    form = owner.follow(shown("scan_view", address=f"{site.url}/b"), "Check this page by itself")
    assert f'value="{site.url}/b"' in form.text

    service.tenant().scan({"type": "url", "url": f"{site.url}/a"}, options=STANDARD)
    assert len(read) == 2


def test_the_screenshot_of_a_view_is_in_no_report_and_lasts_a_day(service, tenant, web_server, travel):
    service.change(tenant, screenshots_allowed=True)
    asset = {"type": "url", "url": web_server({"/": page(links=["/a"])}).url}
    scan = tenant.scan(asset, options=STANDARD | {"include_screenshots": True})
    [view] = tenant.report(scan)["views"]
    assert (view["layout"]["picture_jpeg_base64"], view["stops"][0]["name"]) == (None, "Read about /a")
    member = Person.joined(service, tenant, "viewer")
    picture = member.open("view_picture", scan_id=scan["id"])
    assert (
        picture.content.startswith(b"\xff\xd8")
        and "A screenshot of" in member.open("scan_view", scan_id=scan["id"]).text
    )
    travel(hours=24)
    member = Person.joined(service, tenant, "viewer")
    assert member.open("view_picture", scan_id=scan["id"]).status_code == 404
    assert "A drawing of the page" in member.open("scan_view", scan_id=scan["id"]).text
    sweep_expired(service.bench)
    digest = picture.headers["ETag"].strip('"')
    assert not any(digest in key for key, _ in service.runtime.store.listing(tenant.project_id))


def test_views_and_embeds_hold_no_secret_and_quote_nothing_when_told_so(tenant, owner, web_server):
    token = "s3cr3t0123456789abcdef"
    body = f"<h2>Key {token}</h2>{SHARED}<a href=/{token}/a.mp3>Hear {token}</a>"
    site = web_server({"/": page(body), "/swap.png": Answer(FLYER, media_type="image/png")})
    asset = {"type": "url", "url": site.url, "cookies": {"session": token}}
    report = tenant.get(tenant.scan(asset, options=STANDARD)["links"]["report_json"]).text
    assert (token in report, "Key [secret]" in report, "Hear [secret]" in report) == (False, True, True)
    quiet = tenant.scan(asset, options=STANDARD | {"include_excerpts": False})
    report = tenant.get(quiet["links"]["report_json"]).text
    assert [each for each in ("talk.mp3", "phone number", "Our talk", "201-4477", "Seeds") if each in report] == [
        "talk.mp3",
        "phone number",
    ]
    assert "told to quote nothing" in text_of(owner.open("scan_view", scan_id=quiet["id"]))
