"""One record for each page and document, however it arrived."""

import csv
import io

import openpyxl

from preflight.client import Client
from tests.harness.tenant import code_of, ok
from tests.harness.web import page
from tests.inventory.clerk import answer, fix_of, fix_upload, items, letter, patch, question, served, uploaded
from tests.monitors.estate import NO_ALT, items_of, run, watch


def test_a_file_goes_through_its_stages_as_one_item(service, tenant):
    scan = tenant.scan(uploaded(tenant, letter()))
    [item] = items(tenant).values()
    assert (item["name"], item["url"], item["stage"], item["scan_id"]) == ("letter.docx", None, "failing", scan["id"])

    fix = fix_of(tenant, item)
    assert (fix_of(tenant, item)["id"], items(tenant)["letter.docx"]["stage"]) == (fix["id"], "needs_person")
    for asked in tenant.all(fix["links"]["questions"]):
        fix = answer(tenant, fix, asked, "yes" if asked["kind"] == "confirm" else "Beans in a jar")
    [item] = items(tenant, stage="ready", fix_id=fix["id"]).values()
    assert (item["summary"]["critical"], item["fix"]["failures_left"]) == (1, 0)
    [asset] = tenant.all("/v1/assets")
    assert (asset["latest_scan_id"], len(tenant.all("/v1/scans", project_id=tenant.project_id))) == (scan["id"], 1)
    assert tenant.report(ok(tenant.get(f"/v1/scans/{fix['scan_id']}")))["scan"]["summary"] == fix["after"]["summary"]

    tenant.scan(uploaded(tenant, tenant.get(fix["links"]["file"]).content))
    [item], path = items(tenant).values(), f"/v1/items/{item['id']}"
    newest, *_, original = tenant.all(f"{path}/versions")
    assert (item["stage"], item["fix_id"]) == ("passing", fix["id"])
    assert (newest["kind"], newest["is_present"], newest["made_from"]) == ("fixed", True, original["id"])
    assert {each["state"] for each in tenant.all(f"{path}/issues")} == {"fixed"}
    assert [each["result"] for each in tenant.all(f"{path}/scans")] == ["no_detected_failures", "detected_failures"]

    routes = [("GET", each) for each in ("", "/versions", "/issues", "/scans", "/changes")]
    routes += [("PATCH", ""), ("DELETE", ""), ("POST", "/fixes")]
    for other in (service.tenant(), service.other_key(tenant, live=False)):
        assert {other.send(method, path + rest, json={}).status_code for method, rest in routes} == {404}
        assert other.all("/v1/items") == other.all("/v1/issues") == other.all("/v1/answers") == []
    assert code_of(service.tenant().get("/v1/items", project_id=tenant.project_id)) == (404, "not_found")
    reader = service.other_key(tenant, ["scans:read"])
    assert {reader.send(method, path + rest, json={}).status_code for method, rest in routes[-3:]} == {403}


def test_a_file_that_is_fixed_without_a_scan_has_its_issues(tenant):
    fix = fix_upload(tenant, uploaded(tenant, letter()))
    [item] = items(tenant).values()
    assert (item["id"], item["summary"]) == (fix["item_id"], fix["before"]["summary"])
    assert tenant.all("/v1/assets") == []
    tenant.delete(fix["links"]["self"])
    assert items(tenant) == {}


def test_a_page_is_one_item_alone_in_a_site_and_in_a_monitor(tenant, web_server):
    site = web_server({"/": page(NO_ALT, ["/a.docx"]), "/a.docx": served(letter())})
    depth = {"options": {"depth": "standard"}}
    tenant.scan({"type": "url", "url": site.url}, **depth)
    [home], [issue] = items(tenant).values(), tenant.all("/v1/issues")
    ok(patch(tenant, f"/v1/items/{home['id']}", owner="Clerk"))
    tenant.scan({"type": "site", "url": site.url, "include_documents": True})
    known = {name: each["id"] for name, each in items(tenant).items()}
    monitor = watch(tenant, site)
    run(tenant, monitor)
    assert {path[1:]: each["id"] for path, each in items_of(tenant, monitor).items()} == known
    assert (known[""], items(tenant)[""]["owner"]) == (home["id"], "Clerk")
    assert [each["id"] for each in tenant.all(f"/v1/items/{home['id']}/issues")] == [issue["id"]]

    # Another scan has other standards and suppressions, so it is only history.
    site.routes["/"] = page()
    tenant.scan({"type": "url", "url": site.url}, **depth)
    assert (items(tenant)[""]["stage"], len(tenant.all(f"/v1/items/{home['id']}/scans"))) == ("failing", 4)

    ok(tenant.send("DELETE", monitor["links"]["self"]), 204)
    tenant.poll(f"/v1/items/{home['id']}", lambda now: now["monitor_id"] is None)
    assert items(tenant)[""]["owner"] == "Clerk"


def test_lists_are_searched_sorted_and_exported_as_filtered(tenant):
    for name, pictures in (("=Été.docx", 2), ("b_50%.docx", 1), ("Clean.docx", 0)):
        tenant.scan(uploaded(tenant, letter(name, pictures), name))
    assert list(items(tenant)) == ["=Été.docx", "b_50%.docx", "Clean.docx"]
    assert list(items(tenant, sort="name", limit=1)) == ["=Été.docx", "b_50%.docx", "Clean.docx"]
    assert [list(items(tenant, q=each)) for each in ("ÉTÉ", "%", "e_n")] == [["=Été.docx"], ["b_50%.docx"], []]
    with Client(tenant.url, tenant.api_key) as client:
        [clean] = client.items.all(stage="passing")
        client.items.change([clean], due="2030-01-02", decision="archive")
        for filters in ({"due": "2030-01-02"}, {"due_by": "2031-01-01"}, {"decision": "archive"}, {"name": clean.name}):
            assert [each.id for each in client.items.all(**filters)] == [clean.id]
        rows = list(csv.DictReader(io.StringIO(client.items.export("csv", stage="failing").decode("utf-8-sig"))))
        book = openpyxl.load_workbook(io.BytesIO(client.items.export(q="été")))
    assert [(each["Address"], each["Failures"]) for each in rows] == [("'=Été.docx", "2"), ("b_50%.docx", "1")]
    sheet = book["Pages and documents"]
    assert (sheet.max_row, sheet["A2"].data_type) == (2, "s")
    assert tenant.get("/v1/issues.csv", severity="critical").text.count("docx.image-alt") == 3


def test_deleting_a_scan_takes_its_words_out_of_the_item(tenant):
    first, second = (tenant.scan(uploaded(tenant, letter(*each))) for each in (("Beans", 1), ("Radish", 2)))
    assert "Radish" in str(tenant.all("/v1/issues"))
    tenant.delete(second["links"]["self"])
    [item] = items(tenant).values()
    assert (item["scan_id"], item["summary"], "Radish" in str(tenant.all("/v1/issues"))) == (
        *(first["id"], first["summary"], False),
    )
    tenant.delete(first["links"]["self"])
    assert items(tenant) == {}


def test_a_fix_belongs_to_the_version_that_it_was_made_of(tenant):
    tenant.scan(uploaded(tenant, first := letter("May")))
    fix = fix_of(tenant, items(tenant)["letter.docx"])
    answer(tenant, fix, question(tenant, fix), "Beans in a jar")
    tenant.scan(uploaded(tenant, letter("June")))
    assert [(each["stage"], each["fix_id"]) for each in items(tenant).values()] == [("failing", None)]
    tenant.scan(uploaded(tenant, first))
    assert items(tenant)["letter.docx"]["fix_id"] == fix["id"]
