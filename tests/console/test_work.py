"""What is done in the console, seen through the API."""

import io

import lxml.html
import pytest
from PIL import Image

from preflight.console.charts import chart_of
from tests.console.furnishing import SITE, pages_of
from tests.console.people import Person, secret_in, text_of
from tests.harness.tenant import WCAG, Tenant, ok
from tests.harness.web import page

FILES = {"kind": "files", "profiles": WCAG, "retention": "7d"}
QUICK = {"profiles": WCAG, "depth": "standard"}


def result_of(tenant, response):
    assert response.status_code == 200, text_of(response)
    key = response.url.path.rpartition("/")[2]
    scan_id = tenant.all(f"/v1/items/{key}/scans")[0]["scan_id"] if key.startswith("itm_") else key
    return tenant.wait(ok(tenant.get(f"/v1/scans/{scan_id}")))


def scan_file(owner, tenant, file, name="guide.pdf", **form):
    return result_of(tenant, owner.send("start_scan", FILES | form, {"files": (name, file.read_bytes())}))


def rows(response, label):
    found = lxml.html.fromstring(response.text).xpath("//table[@aria-label=$label]/tbody/tr", label=label)
    return [[" ".join(cell.text_content().split()) for cell in row] for row in found]


def test_one_bad_file_does_not_stop_the_others(owner, tenant, examples):
    files = [("files", (name, (examples / name).read_bytes())) for name in ("faulty.pdf", "faulty.docx")]
    files += [("files", ("empty.pdf", b"")), ("files", ("broken.pdf", b"%PDF-1.7 and no more"))]
    answer = owner.send("start_scan", FILES | {"profiles": [WCAG, "pdfua-1@latest"]}, files)
    assert "2 files could not be added" in text_of(answer) and "empty.pdf This file is empty" in text_of(answer)
    scans = tenant.all("/v1/scans", project_id=tenant.project_id)
    assert {each["asset_key"]: len(each["resolved_profiles"]) for each in scans} == {"faulty.pdf": 2, "faulty.docx": 1}


def test_scanning_again_compares_with_the_last_result(owner, tenant, examples):
    first = scan_file(owner, tenant, examples / "faulty.pdf")
    second = scan_file(owner, tenant, examples / "mended.pdf")
    count = len(tenant.findings(first))
    assert second["options"]["compare_to_baseline"] == first["id"]
    assert f"New0Resolved{count}" in text_of(owner.open("scan_comparison", scan_id=second["id"]))
    kept = lxml.html.fromstring(owner.open("new_scan", {"again": second["id"]}).text).forms[-1]
    third = result_of(tenant, owner.send("start_scan", dict(kept.form_values()) | {"profiles": WCAG}))
    assert (third["asset"]["upload_id"], third["asset_id"]) == (second["asset"]["upload_id"], first["asset_id"])


def test_a_start_page_does_not_take_its_site_s_place(owner, tenant, web_server):
    site = web_server(dict(SITE))
    scans = [result_of(tenant, owner.send("start_scan", QUICK | {"kind": k, "url": site.url})) for k in ("site", "url")]
    assert [each["asset_key"] for each in scans] == [f"{site.url}/", f"{site.url}/ (one page)"]


def test_a_login_is_sent_to_the_page(owner, tenant, web_server):
    site = web_server({"/": page()})
    login = {"kind": "url", "url": site.url, "cookies": "a=1; b=2", "headers": "X-Team: seeds"}
    assert result_of(tenant, owner.send("start_scan", QUICK | login))["status"] == "completed"
    assert (site.seen[0].headers["Cookie"], site.seen[0].headers["X-Team"]) == ("a=1; b=2", "seeds")


@pytest.mark.parametrize(
    ("form", "field"),
    [
        ({"kind": "url", "url": ""}, "url"),
        ({"kind": "site", "url": "example.org", "max_pages": "many"}, "max_pages"),
        ({"kind": "site", "url": "example.org", "max_pages": "25,001"}, "max_pages"),
        ({"kind": "url", "url": "example.org", "cookies": "nameless"}, "cookies"),
        ({"kind": "html", "html": "<p>Kept", "profiles": ""}, "profiles"),
        ({"kind": "html", "html": "<p>Kept", "law": "us-ada-title-ii@latest"}, "public_sector"),
    ],
)
def test_a_refused_form_points_at_the_field_and_keeps_what_was_typed(owner, form, field):
    path = owner.path("start_scan") + f"?kind={form['kind']}"
    answer = owner.http.post(path, data={"csrf": owner.csrf()} | QUICK | form)
    shown = lxml.html.fromstring(answer.text)
    assert (answer.status_code, shown.xpath("//*[@id='problem']//a/@href")) == (422, [f"#{field}"]), text_of(answer)
    typed = next(name for name in ("url", "html") if name in form)
    assert shown.xpath(f"//*[@id='{field}']") and shown.forms[-1].fields[typed].strip() == form[typed]


def test_a_day_with_no_figure_is_a_gap_in_the_chart():
    [line] = chart_of({"Risk": [None, 50, None, 0, 100]}).lines
    assert line.path == "M25.0 50.0h0M75.0 100.0h0L100.0 0.0"


def test_a_page_is_drawn_only_while_its_pdf_is_kept(owner, tenant, examples):
    scan = scan_file(owner, tenant, examples / "faulty.pdf")
    owner.ids |= {"scan_id": scan["id"], "finding_id": tenant.findings(scan, rule_id="pdf.figure-alt")[0]["id"]}
    assert owner.path("page_picture", number=1) in owner.open("one_finding").text
    assert len(Image.open(io.BytesIO(owner.open("page_picture", number=1).content)).getcolors(1 << 20)) > 10
    assert owner.open("page_picture", number=2).status_code == 404
    owner.send("delete_source")
    assert "This is a sketch" in text_of(owner.open("one_finding"))
    assert owner.open("page_picture", number=1).status_code == 404


def test_reviews_are_signed_and_the_acknowledgement_settles_the_gate(owner, tenant, examples):
    gate = {"gate": "yes", "require_manual_checklist_acknowledgement": "yes"}
    scan = scan_file(owner, tenant, examples / "faulty.pdf", **gate)
    doubt = tenant.findings(scan, outcome="needs_review")[0]
    owner.ids["scan_id"] = scan["id"]
    owner.send("decide_finding", {"decision": "dismiss", "note": "It is a layout"}, finding_id=doubt["id"])
    assert "1 of" in text_of(owner.send("save_verdicts", {"verdict-0": "does_not_support", "note-0": "No text"}))
    decided, judged = sorted(tenant.all(f"{scan['links']['self']}/reviews"), key=lambda each: each["id"])
    assert (decided["reviewer"], decided["findings"][0]["decision"]) == ("The owner", "dismiss")
    assert [(each["requirement_id"], each["note"]) for each in judged["requirements"]] == [("1.1.1", "No text")]
    owner.send("acknowledge_checklist")
    assert [each["quality_gate"]["status"] for each in (scan, tenant.wait(scan))] == [
        "pending_acknowledgement",
        "passed",
    ]


def test_a_rule_pack_is_edited_by_one_person_at_a_time(owner, tenant, examples):
    made = owner.send("create_rule_pack", {"name": "Ours", "pdf.title": "off", "pdf.language": "minor"})
    owner.ids["rule_pack_id"] = pack = made.url.path.rpartition("/")[2]
    unchanged = dict(lxml.html.fromstring(owner.open("edit_rule_pack").text).forms[-1].form_values())
    assert [owner.send("save_rule_pack", unchanged).status_code for _ in range(2)] == [200, 409]
    scan = scan_file(owner, tenant, examples / "faulty.pdf", rule_pack_id=pack)
    found = {each["rule_id"]: each["severity"] for each in tenant.findings(scan)}
    assert (scan["rule_pack"]["version"], found["pdf.language"], "pdf.title" in found) == (2, "minor", False)


def test_a_key_is_shown_once_and_works_until_revoked(service, owner, tenant):
    key = secret_in(owner.send("create_key", {"name": "Pipeline", "scopes": "scans:read"}))
    caller = Tenant(service.url, tenant.organization_id, tenant.project_id, key)
    assert (ok(caller.get("/v1/me"))["scopes"], key in owner.open("api_keys").text) == (["scans:read"], False)
    revoke = lxml.html.fromstring(owner.open("api_keys").text).xpath("//tr//form/@action")[0]
    owner.http.post(revoke, data={"csrf": owner.csrf()})
    assert caller.get("/v1/me").status_code == 401


def test_long_lists_go_on_to_their_end(owner, tenant):
    for number in range(55):
        tenant.create("/v1/suppressions", reason=f"Reason {number}", match={"rule_id": "pdf.title"})
    first = lxml.html.fromstring(owner.open("suppressions").text)
    second = lxml.html.fromstring(owner.http.get(first.xpath("//a[@rel='next']/@href")[0]).text)
    assert len({reason for each in (first, second) for reason in each.xpath("//p[@class='quote']/text()")}) == 55


def test_users_text_stays_text_on_every_page(service, furnished, examples):
    markup = "\"'><blink x=`{{7*7}}`>"
    tenant, ids, others = furnished
    owner = Person.joined(service, tenant, "owner")
    owner.ids = ids
    ids["scan_id"] = scan_file(owner, tenant, examples / "faulty.pdf", asset_key=markup)["id"]
    ids["finding_id"] = tenant.all(f"/v1/scans/{ids['scan_id']}/findings", outcome="needs_review")[0]["id"]
    form = dict.fromkeys(("name", "note", "note-0", "reason"), markup) | {"version": "1", "scopes": "scans:read"}
    form |= {"decision": "confirm", "verdict-0": "supports", "reach": "asset", "allowed_retentions": "7d"}
    routes = ("rename_self", "rename_project", "save_organization", "save_rule_pack", "create_key", "decide_finding")
    for route in (*routes, "save_verdicts", "acknowledge_checklist", "suppress_finding"):
        assert (route, owner.send(route, form).status_code) == (route, 200)
    form |= {
        "owner": markup,
        "answer": markup,
        "decision": "fix",
        "sections": f"{markup} | /{markup}",
        "profiles": WCAG,
    }
    form |= {"url": ok(tenant.get(f"/v1/monitors/{ids['monitor_id']}"))["asset"]["url"], "include_documents": "yes"}
    # An earlier test may have furnished the project, and the service has forgotten its site since.
    service.configure(egress_allow=(form["url"].split("/")[2],))
    for route in ("save_plan", "change_answer", "save_monitor"):
        saved = owner.send(route, form | {"repeat": "1 * *", "time": "03:00"})
        assert saved.status_code == 200, text_of(saved)[:300]
    for name, path in pages_of(ids, others).items():
        shown = owner.http.get(path).text
        assert "&lt;blink" in shown and "<blink" not in shown, name
