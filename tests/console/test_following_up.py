"""What happens after a first scan: deciding, scanning again, and finding out who did what."""

import pytest

from preflight.retention.sweeps import sweep_expired
from tests.console.furnishing import SITE
from tests.console.people import Person, text_of
from tests.console.test_work import FILES, QUICK, result_of, rows, scan_file
from tests.harness.backends import wait_until
from tests.harness.tenant import ok
from tests.harness.web import Answer, page
from tests.reports.reading import records, sheets

SECTION_508 = {"profiles": "us-section-508-ict@latest"}


def test_decisions_show_everywhere_and_are_carried_to_the_same_content_alone(owner, tenant, examples, tmp_path):
    scan = scan_file(owner, tenant, examples / "faulty.pdf", **SECTION_508)
    owner.ids["scan_id"] = scan["id"]
    first, *others = tenant.findings(scan, outcome="needs_review")
    owner.send("decide_finding", {"decision": "confirm", "note": "It is a heading"}, finding_id=first["id"])
    for _ in others:
        owner.press(owner.open("scan_findings", {"outcome": "undecided"}), "Dismiss")
    owner.send("save_verdicts", {"verdict-0": "does_not_support"})
    failures = str(len(tenant.findings(scan, outcome="failed")) + 1)
    again = scan_file(owner, tenant, examples / "faulty.pdf", **SECTION_508)
    for each in (scan, again):
        owner.ids["scan_id"] = each["id"]
        criteria = records(sheets(owner.open("download_reviewed_acr", format="acr").content)["Criteria"])
        assert "Needs review" not in {row["Scan status"] for row in criteria}
        assert any("It is a heading" in row["Scan evidence"] for row in criteria)
        assert "decide on the findings" not in text_of(owner.open("scan_summary"))
        assert "No finding matches" in text_of(owner.open("scan_findings", {"outcome": "undecided"}))
    assert rows(owner.open("items"), "Pages and documents")[0][1:3] == ["Has failures", failures]
    assert "Carried over" in text_of(owner.open("scan_checklist"))
    (tmp_path / "edited.pdf").write_bytes((examples / "faulty.pdf").read_bytes() + b"\n")
    edited = scan_file(owner, tenant, tmp_path / "edited.pdf", **SECTION_508)
    assert tenant.all(f"{edited['links']['self']}/reviews") == []


def test_a_stale_tab_does_not_overwrite_a_newer_verdict(service, owner, tenant, examples):
    owner.ids["scan_id"] = scan_file(owner, tenant, examples / "mended.pdf")["id"]
    tab = owner.open("scan_checklist")
    assert "cannot give a conformance report" not in text_of(tab)
    Person.joined(service, tenant, "developer").send("save_verdicts", {"verdict-0": "supports"}, **owner.ids)
    refused = owner.press(tab, "Save the verdicts", **{"verdict-0": "does_not_support", "verdict-1": "supports"})
    assert (refused.status_code, "Supports, by The developer" in text_of(refused)) == (409, True)
    outdated = owner.press(refused, "Save the verdicts", csrf="of another session")
    assert outdated.status_code == 403
    assert "2 verdicts saved" in text_of(owner.press(outdated, "Save the verdicts", **{"verdict-was-0": "supports"}))


def test_scanning_again_keeps_the_login_in_mind_the_retention_and_the_kind(owner, tenant, web_server, examples):
    site = web_server({"/": page()})
    scan = result_of(tenant, owner.send("start_scan", QUICK | {"kind": "url", "url": site.url, "cookies": "a=1"}))
    refused = owner.press(owner.open("new_scan", {"again": scan["id"]}), "Check now")
    assert (refused.status_code, "was signed in" in text_of(refused)) == (422, True)
    assert result_of(tenant, owner.press(refused, "Check now", no_login="yes"))["status"] == "completed"

    scan = scan_file(owner, tenant, examples / "faulty.pdf", retention="0h")
    assert 'value="0h" selected' in owner.open("new_scan", {"again": scan["id"]}).text
    word = {"files": ("guide.docx", (examples / "faulty.docx").read_bytes())}
    answer = owner.http.post(
        f"{owner.path('start_scan')}?again={scan['id']}", data=FILES | {"csrf": owner.csrf()}, files=word
    )
    assert "of another kind (Word document)" in text_of(answer)


def test_pasted_pages_stand_apart_and_a_first_scan_has_nothing_to_compare(owner, tenant):
    def paste(body):
        return result_of(tenant, owner.send("start_scan", QUICK | {"kind": "html", "html": page(body)}))

    first, other, same = paste("<input>"), paste("<p>Sound</p>"), paste("<input>")
    assert first["asset_id"] == same["asset_id"] != other["asset_id"]
    assert all(
        "No earlier scan" in text_of(owner.open("scan_comparison", scan_id=each["id"])) for each in (first, other)
    )


def test_a_failed_rescan_leaves_the_last_figures_in_the_inventory(owner, tenant, web_server):
    site = web_server({"/": [page("<input>"), Answer(status=403)]})
    first, _ = (tenant.scan({"type": "url", "url": site.url}, options={"depth": "standard"}) for _ in range(2))
    [row] = rows(owner.open("items"), "Pages and documents")
    assert ("The latest check did not see it" in row[1], row[2]) == (
        True,
        str(len(tenant.findings(first, outcome="failed"))),
    )


def test_a_suppression_is_made_once_is_named_and_ends_with_its_last_day(service, owner, tenant, examples, travel):
    scan = scan_file(owner, tenant, examples / "faulty.pdf", retention="24h")
    [finding] = tenant.findings(scan, rule_id="pdf.title")
    owner.ids |= {"scan_id": scan["id"], "finding_id": finding["id"]}
    form = owner.open("suppress_finding_form")
    until = {"reason": "Known", "expires_at": scan["created_at"][:10]}
    assert [owner.press(form, "Suppress", **until).status_code for _ in range(2)] == [200, 409]
    assert owner.path("one_finding") in owner.open("suppressions").text
    again = scan_file(owner, tenant, examples / "faulty.pdf")
    assert finding["title"] in text_of(owner.open("scan_findings", {"outcome": "suppressed"}, scan_id=again["id"]))

    travel(hours=25)
    sweep_expired(service.bench)
    assert scan_file(owner, tenant, examples / "faulty.pdf")["summary"]["suppressed"] == 0
    assert "Known" in text_of(owner.open("suppressions", {"state": "expired"}))
    wait_until(lambda: ok(tenant.get(f"/v1/uploads/{scan['asset']['upload_id']}"))["status"] in ("expired", "deleted"))
    assert "No longer kept" in text_of(owner.open("scan_summary"))


def test_removing_a_member_shows_their_keys_and_the_audit_trail_remembers_them(service, owner, tenant, examples):
    admin = Person.joined(service, tenant, "admin")
    admin.send("create_key", {"name": "Night build", "scopes": "scans:read"})
    scan = scan_file(admin, tenant, examples / "mended.pdf", name="Façade.pdf")
    owner.send("create_project", {"name": "Second"})
    shown = owner.open("one_member", user_id=admin.id)
    assert "Night build" in text_of(shown) and "Where we stand" in shown.text
    key_id = shown.text.partition('name="revoke" value="')[2].partition('"')[0]
    assert "1 of 1 are revoked" in text_of(owner.press(shown, "Remove them", revoke=key_id))
    trail = owner.open("audit_trail")
    assert "The admin (no longer a member)" in text_of(trail) and "Façade.pdf, Scan 1" in text_of(trail)
    download = owner.open("download_report", scan_id=scan["id"], format="html")
    assert download.headers["Content-Disposition"].endswith("Fa%C3%A7ade-pdf-scan-1.html")


def test_a_sites_pages_can_be_searched_and_sorted(owner, tenant, web_server):
    site = web_server(
        SITE | {"/about": page("<input><button></button>", ["/guide.pdf", "/café"]), "/caf%C3%A9": page()}
    )
    owner.ids["scan_id"] = tenant.scan({"type": "site", "url": site.url})["id"]
    [found] = rows(owner.open("site_pages", {"search": "café"}), "Pages")
    [document] = rows(owner.open("site_pages", {"kind": "documents"}), "Pages")
    assert (found[0], f"{site.url}/, {site.url}/about" in document[0]) == (f"{site.url}/café", True)
    assert rows(owner.open("site_pages", {"sort": "risk"}), "Pages")[0][0] == f"{site.url}/about"


@pytest.mark.parametrize(
    ("form", "words"),
    [({"max_pages": "25001"}, "give at most 25,000"), ({"gate": "yes", "max_major_new": "9" * 17}, "is too large")],
)
def test_a_refusal_is_in_the_consoles_words(owner, form, words):
    assert words in text_of(owner.send("start_scan", QUICK | {"kind": "site", "url": "example.org"} | form))


def test_a_wcag_scan_gives_an_acr_and_supports_on_a_failure_is_warned_of(owner, tenant, examples):
    scan = scan_file(owner, tenant, examples / "faulty.pdf")
    owner.ids["scan_id"] = scan["id"]
    assert "Warning" not in text_of(owner.send("save_verdicts", {"verdict-0": "partially_supports"}))
    saved = text_of(owner.send("save_verdicts", {"verdict-0": "supports", "verdict-was-0": "partially_supports"}))
    assert "the scan has failures of 1.1.1" in saved
    assert "Warning: the verdict is “Supports”" in text_of(owner.open("scan_checklist"))
    downloads = text_of(owner.open("scan_downloads"))
    assert ("Reviewed ACR" in downloads, "OpenACR" in downloads, "report_acr" in scan["links"]) == (True, False, False)
    rows = records(sheets(owner.open("download_reviewed_acr", format="acr").content)["Criteria"])
    assert (len(rows), {each["Table"] for each in rows}) == (55, {"Level A", "Level AA"})
    assert (rows[0]["Conformance level"], rows[0]["Scan evidence"][:8]) == ("Supports", "Warning:")
    assert "Required by Section 508" not in rows[0]
    assert owner.open("download_reviewed_acr", format="openacr").status_code == 404


@pytest.mark.parametrize(("route", "waiting"), [("scan_findings", "undecided"), ("issues", "waiting")])
def test_deciding_keeps_the_place_in_the_list(owner, tenant, web_server, route, waiting):
    site = web_server({"/": page("<p><a href=/a>Click here</a></p><video src=/a.mp4 controls></video>")})
    owner.ids["scan_id"] = tenant.scan({"type": "url", "url": site.url}, options={"depth": "standard"})["id"]
    for query in ({"outcome": waiting}, {}):
        after = owner.press(owner.open(route, query), "Dismiss")
        assert after.url.fragment
        assert f'id="{after.url.fragment}"' in after.text
