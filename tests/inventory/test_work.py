"""No work is lost, and what is deleted is gone."""

import io
import zipfile

import pikepdf
import pytest
from sqlalchemy import select

from preflight.fixes import editing, reviewing
from preflight.platform.errors import Outage, Refusal
from preflight.repair.edit_requests import Request
from preflight.service.schema import all_tables
from preflight.tenants.access import Actor
from tests.docx import builder
from tests.harness.tenant import PDF, WCAG, code_of, ok
from tests.harness.web import page
from tests.inventory.clerk import (
    answer,
    days_pass,
    fix_of,
    fix_upload,
    items,
    letter,
    moment,
    patch,
    question,
    say,
    served,
    settled,
    uploaded,
)
from tests.monitors.estate import FAULTY, run, watch
from tests.office import sheets
from tests.repair.doubting import fees

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
LINKED = builder.docx(builder.heading("Seeds"), builder.p(builder.link("click here")))
VAGUE = '<p><img src="data:," alt="IMG_2041.jpg" width=90 height=90></p>'


def dismiss(tenant, scan):
    [doubt] = tenant.findings(scan, rule_id="docx.link-text")
    decision = {"findings": [{"finding_id": doubt["id"], "decision": "dismiss"}]}
    ok(tenant.post(f"{scan['links']['self']}/reviews", decision), 201)


def text_in(tenant, fix, part="word/document.xml"):
    response = tenant.get(fix["links"]["file"])
    assert response.is_success, response.text
    return zipfile.ZipFile(io.BytesIO(response.content)).read(part).decode()


def test_a_daily_monitor_keeps_a_fix_with_its_file_and_charges_once(service, tenant, web_server, monkeypatch):
    service.configure(monitor_runs_kept=1)
    site = web_server({"/": page(links=["/a.docx"]), "/a.docx": served(letter())})
    first = run(tenant, monitor := watch(tenant, site))
    [fix] = ok(tenant.post(f"/v1/scans/{first['id']}/fixes", {}), 202)["data"]
    fix = answer(tenant, fix, question(tenant, settled(tenant, fix)), "Beans in a jar")
    used, last = tenant.usage()["used"], run(tenant, monitor)
    assert ok(tenant.post(f"/v1/scans/{last['id']}/fixes", {}), 202)["data"] == []
    assert tenant.usage()["used"] == used
    tenant.poll("/v1/scans?project_id=" + tenant.project_id, lambda listed: len(listed["data"]) == 1)
    assert [each["id"] for each in tenant.all("/v1/fixes", scan_id=last["id"])] == [fix["id"]]

    days_pass(service, monkeypatch, 400)
    assert (fix_of(tenant, items(tenant)["a.docx"]), "Beans in a jar" in text_in(tenant, fix)) == (fix, True)
    assert (fix["has_files"], fix["files_retained_until"]) == (True, None)

    service.change(tenant, allowed_retentions=["0h", "7d"])
    for days in (0, 8):
        days_pass(service, monkeypatch, days)
    assert code_of(tenant.get(fix["links"]["file"])) == (409, "source_expired")
    again = fix_of(tenant, items(tenant)["a.docx"])
    assert ("Beans in a jar" in text_in(tenant, again), tenant.usage()["used"]) == (True, 0)


def test_an_upload_keeps_its_files_for_the_time_that_it_asked_for(service, tenant, monkeypatch):
    kept, brief = (
        fix_upload(tenant, uploaded(tenant, letter(name), name, retention=retention))
        for name, retention in (("kept.docx", "until_deleted"), ("brief.docx", "7d"))
    )
    answer(tenant, brief, question(tenant, brief), "Beans in a jar")
    settled(tenant, kept)
    days_pass(service, monkeypatch, 8)
    assert [tenant.get(each["links"]["file"]).status_code for each in (kept, brief)] == [200, 409]
    assert items(tenant)["brief.docx"]["stage"] == "failing"
    assert code_of(tenant.post(f"/v1/items/{brief['item_id']}/fixes")) == (409, "source_expired")
    assert "Beans in a jar" in text_in(tenant, fix_upload(tenant, uploaded(tenant, letter("brief.docx"), "brief.docx")))

    service.change(tenant, keeps_files=False)
    refused = tenant.post("/v1/uploads", tenant.declaration(b"x", PDF, retention="until_deleted"))
    assert code_of(refused) == (422, "retention_policy_not_allowed")
    for days in (0, 31):
        days_pass(service, monkeypatch, days)
    assert [key for key, _ in service.runtime.store.listing(tenant.project_id) if "/scn_" not in key] == []


def test_an_inherited_answer_is_seen_and_changed_after_the_first_upload_is_gone(tenant):
    first = fix_upload(tenant, asset := uploaded(tenant, letter("May"), "may.docx"))
    answer(tenant, first, question(tenant, first), "Peas")
    tenant.delete(f"/v1/uploads/{asset['upload_id']}")
    heir = fix_upload(tenant, uploaded(tenant, letter("June"), "june.docx"))
    inherited = question(tenant, heir, answered=True)
    assert (inherited["answer"], tenant.get(inherited["picture_url"]).content[:2]) == ("Peas", b"\xff\xd8")
    [listed] = tenant.all("/v1/answers", project_id=tenant.project_id)
    assert ([each["name"] for each in listed["items"]], listed["author"][:4]) == (["may.docx", "june.docx"], "key_")

    path = f"/v1/answers/{listed['id']}"
    assert code_of(patch(tenant, path, answer="image1.png")) == (422, "invalid_request")
    ok(patch(tenant, path, answer="Beans in a jar"))
    assert "Beans in a jar" in text_in(tenant, settled(tenant, heir))
    tenant.delete(f"/v1/items/{first['item_id']}")
    assert [each["name"] for each in ok(tenant.get(path))["items"]] == ["june.docx"]
    tenant.delete(heir["links"]["self"])
    assert tenant.get(path).status_code == 404


def test_answers_come_back_after_a_no_and_after_decoration(service, tenant):
    fix = fix_upload(tenant, uploaded(tenant, FAULTY.body, "guide.pdf", PDF))
    picture, actor = question(tenant, fix), Actor("usr_ann", tenant.organization_id, tenant.project_id)
    answer(tenant, fix, picture, "Beans in a jar")
    with service.runtime.write() as db:
        [key] = [
            each.key for each in reviewing.open_review(db, actor, fix["id"], 1).page.blocks if "Beans" in each.text
        ]
        editing.edit_tags(db, actor, fix["id"], Request(1, "decoration", (key,)))
    assert picture["id"] not in settled(tenant, fix)["answered"]
    with service.runtime.write() as db:
        editing.undo_edit(db, actor, fix["id"])
    assert picture["id"] in settled(tenant, fix)["answered"]

    untagged = fix_upload(tenant, uploaded(tenant, _untagged(FAULTY.body), "untagged.pdf", PDF))
    confirm, before = question(tenant, untagged, "confirm"), set(untagged["answered"])
    assert before and not before & set(answer(tenant, untagged, confirm, "no")["answered"])
    assert before < set(answer(tenant, untagged, confirm, "yes")["answered"])


def _untagged(data):
    with pikepdf.open(io.BytesIO(data)) as pdf:
        del pdf.Root.StructTreeRoot, pdf.Root.MarkInfo
        pdf.save(out := io.BytesIO())
    return out.getvalue()


def test_an_unusable_answer_never_takes_the_place_of_a_good_one(tenant):
    def add_sheet(book, _sheet):
        book.add_worksheet("Fees").write("A1", "Fees")

    data = sheets.workbook(sheets.rows(), add_sheet, name="Sheet1")
    fix = fix_upload(tenant, uploaded(tenant, data, "walks.xlsx", XLSX))
    asked = question(tenant, fix, "name")
    answer(tenant, fix, asked, "Walks")
    assert "31 characters" in say(tenant, fix, asked, "Walks/2030").json()["error"]["message"]
    # Only the file can tell that this name is taken.
    answer(tenant, fix, asked, "Fees")
    now = question(tenant, fix, "name", answered=True)
    assert (now["answer"], "name of its own" in now["problem"]) == ("Walks", True)
    assert 'name="Walks"' in text_in(tenant, fix, "xl/workbook.xml")


def test_two_people_do_not_overwrite_each_other_unseen(service, tenant):
    bob, fix = service.other_key(tenant), fix_upload(tenant, uploaded(tenant, letter()))
    asked, path, looked = question(tenant, fix), f"/v1/items/{fix['item_id']}", moment()
    ok(say(tenant, fix, asked, "Beans", seen_at=looked), 202)
    late = say(bob, fix, asked, "Peas", seen_at=looked)
    assert (code_of(late), "“Beans”" in late.json()["error"]["message"]) == ((409, "question_answered"), True)
    ok(patch(tenant, path, owner="Ann", seen_at=looked))
    assert code_of(patch(bob, path, owner="Bob", note="Mine", seen_at=looked)) == (409, "item_changed")
    item = ok(patch(bob, path, note="Mine", seen_at=looked))
    assert (item["owner"], item["note"]) == ("Ann", "Mine")
    assert ok(patch(bob, path, owner="Bob", seen_at=moment()))["owner"] == "Bob"


def test_undo_takes_back_ones_own_correction(service, tenant):
    fix = fix_upload(tenant, uploaded(tenant, fees(), "fees.pdf", PDF))
    ann, bob = (Actor(each, tenant.organization_id, tenant.project_id) for each in ("usr_ann", "usr_bob"))

    def do(operation, actor, *arguments):
        with service.runtime.write() as db:
            return operation(db, actor, fix["id"], *arguments)

    one, two, *_ = (each.key for each in do(reviewing.open_review, ann, 1).page.blocks if not each.rows)
    for actor, key, role in ((ann, one, "Note"), (bob, two, "Caption"), (ann, two, "BlockQuote")):
        do(editing.edit_tags, actor, Request(1, "role", (key,), role))
    with pytest.raises(Refusal, match="builds on yours"):
        do(editing.undo_edit, bob)
    assert [do(editing.undo_edit, ann)[0].value for _ in range(2)] == ["BlockQuote", "Note"]
    with pytest.raises(Refusal, match="no correction"):
        do(editing.undo_edit, ann)
    assert do(reviewing.open_review, bob, 1).to_undo[0].value == "Caption"
    assert do(reviewing.open_review, bob, 1).to_redo == []
    do(editing.edit_tags, bob, Request(1, "decoration", (one,)))
    assert do(editing.redo_edit, ann)[0].value == "Note"
    seen = do(reviewing.open_review, bob, 1).revision
    do(editing.redo_edit, ann)
    with pytest.raises(Refusal, match="Someone else has just corrected"):
        do(editing.edit_tags, bob, Request(1, "role", (two,), "P"), seen)


def test_verdicts_and_decisions_hold_for_the_same_file_whatever_came_between(tenant):
    asset = uploaded(tenant, LINKED)

    def reviews_of(scan):
        found = tenant.all(f"{scan['links']['self']}/reviews")
        verdicts = sorted(each["requirement_id"] for review in found for each in review["requirements"])
        return verdicts, [each["decision"] for review in found for each in review["findings"]]

    first = tenant.scan(asset)
    verdicts = [{"requirement_id": each, "verdict": "supports"} for each in ("1.1.1", "2.4.6")]
    ok(tenant.post(f"{first['links']['self']}/reviews", {"requirements": verdicts}), 201)
    other = tenant.scan(asset, profiles=["wcag-2.0-aa@latest"])
    ok(tenant.post(f"{other['links']['self']}/reviews", {"requirements": verdicts[:1]}), 201)
    dismiss(tenant, first)
    assert [each["review"] for each in tenant.all("/v1/issues", rule_id="docx.link-text")] == ["dismiss"]
    tenant.delete(first["links"]["self"])
    assert reviews_of(tenant.scan(asset, profiles=[WCAG])) == (["1.1.1", "2.4.6"], ["dismiss"])
    assert reviews_of(tenant.scan(uploaded(tenant, letter()))) == ([], [])


def test_a_group_is_decided_at_once_and_bulk_changes_are_undone(service, tenant, web_server):
    site = web_server(
        {"/": page(VAGUE, ["/a", "/b"]), "/a": page(VAGUE + "A", title="A"), "/b": page(VAGUE, title="B")}
    )
    scan, bob = run(tenant, monitor := watch(tenant, site)), service.other_key(tenant)
    [group] = tenant.all("/v1/issue-groups", rule_id="web.image-alt-placeholder")
    named = {name: group[name] for name in ("rule_id", "component")}

    def decisions(scan):
        return sum(
            len(each["findings"]) - len(each["reopened"]) for each in tenant.all(f"/v1/scans/{scan['id']}/reviews")
        )

    done = ok(tenant.post("/v1/issues/decisions", {"group": named, "decision": "confirm"}))
    assert (group["count"], done["count"], decisions(scan), len(items(tenant, stage="failing"))) == (3, 3, 3, 3)
    one = tenant.all("/v1/issues", review="confirm")[0]
    ok(bob.post("/v1/issues/decisions", {"ids": [one["id"]], "decision": "dismiss"}))
    assert code_of(bob.post(f"/v1/changes/{done['change_id']}/undo")) == (409, "not_your_change")
    undone = ok(tenant.post(f"/v1/changes/{done['change_id']}/undo"))
    assert (undone["count"], undone["left_alone"], decisions(run(tenant, monitor))) == (2, 1, 1)
    assert [each["count"] for each in tenant.all("/v1/issue-groups", rule_id=named["rule_id"], by="rule")] == [2]

    ids = [each["id"] for each in items(tenant, sort="name").values()]
    ok(patch(tenant, f"/v1/items/{ids[0]}", due="2030-01-01"))
    done = ok(patch(tenant, "/v1/items", ids=ids, change={"due": "2031-01-01", "owner": "Ann"}))
    ok(patch(bob, f"/v1/items/{ids[2]}", owner="Bob"))
    assert ok(tenant.post(f"/v1/changes/{done['change_id']}/undo"))["left_alone"] == 1
    plans = [(each["due"], each["owner"]) for each in items(tenant, sort="name").values()]
    assert plans == [("2030-01-01", None), (None, None), (None, "Bob")]


def places_of(service, word):
    """The tables that hold it."""
    with service.runtime.read() as db:
        rows = {each.name: db.connection().execute(select(each)).all() for each in all_tables().sorted_tables}
    return [name for name, found in rows.items() if any(word in str(value) for row in found for value in row)]


@pytest.mark.parametrize("what", ["asset", "item"])
def test_deletion_erases_every_word(service, tenant, monkeypatch, what):
    word = f"Kohlrabi{what}"
    first, second = (uploaded(tenant, letter(word), f"{word}.docx", retention="until_deleted") for _ in range(2))
    fix = fix_upload(tenant, first)
    answer(tenant, fix, question(tenant, fix), f"A {word} in a jar")
    fix_upload(tenant, second)
    ok(patch(tenant, f"/v1/items/{fix['item_id']}", note=word))
    scan = tenant.scan(first, asset_key=f"{word} 1" if what == "asset" else f"{word}.docx")
    assert {"items", "issues", "answers", "fixes", "findings", "scans", "uploads"} < set(places_of(service, word))

    # The store is down once, in the middle.
    delete_folder, outages = service.runtime.store.delete_folder, [Outage("storage_unavailable", "It is down.")]

    def flaky(folder):
        if scan["id"] in folder and outages:
            raise outages.pop()
        delete_folder(folder)

    monkeypatch.setattr(service.runtime.store, "delete_folder", flaky)
    tenant.delete(f"/v1/assets/{scan['asset_id']}" if what == "asset" else f"/v1/items/{fix['item_id']}")
    assert (places_of(service, word), list(service.runtime.store.listing(tenant.project_id)), outages) == ([], [], [])


def test_deleting_one_item_leaves_what_another_needs(service, tenant):
    asset = uploaded(tenant, LINKED, retention="until_deleted")
    scan, _ = (tenant.scan(asset, asset_key=each) for each in ("two", "one"))
    dismiss(tenant, scan)
    fix, tester = fix_of(tenant, items(tenant)["two"]), service.other_key(tenant, live=False)
    tester.scan(uploaded(tester, LINKED), asset_key="two")
    for who, name in ((tester, "two"), (tenant, "one")):
        who.delete(f"/v1/items/{items(who)[name]['id']}")
    assert tenant.get(fix["links"]["file"]).is_success
    assert len(tenant.all(f"/v1/scans/{tenant.scan(asset, asset_key='two')['id']}/reviews")) == 1


def test_a_dismissal_outlives_its_scan_but_does_not_pass_another_file(service, tenant, monkeypatch):
    service.configure(report_retention_days=5)
    dismiss(tenant, tenant.scan(uploaded(tenant, LINKED)))
    days_pass(service, monkeypatch, 6)
    tenant.poll("/v1/items", lambda listed: listed["data"][0]["scan_id"] is None)
    assert "Seeds" not in str(tenant.all("/v1/issues"))
    other = builder.docx(builder.heading("Bulbs"), builder.p(builder.link("click here")))
    for data, stage in ((LINKED, "passing"), (other, "needs_person"), (LINKED, "passing")):
        tenant.scan(uploaded(tenant, data))
        assert items(tenant)["letter.docx"]["stage"] == stage


def test_two_sources_with_one_fixed_copy_each_have_it(tenant):
    data = builder.docx(builder.heading("Seeds"), title="")
    fix_upload(tenant, asset := uploaded(tenant, data))
    tenant.delete(f"/v1/uploads/{asset['upload_id']}")
    parts = zipfile.ZipFile(io.BytesIO(data))
    again = builder.zipped({name: parts.read(name) for name in parts.namelist()}, zipfile.ZIP_STORED)
    fix = fix_upload(tenant, uploaded(tenant, again))
    assert (fix["status"], tenant.get(fix["links"]["file"]).status_code) == ("fixed", 200)
