"""The work on pages and documents: their next steps, plans, answers and decisions, alone and in bulk."""

import csv
import io
import zipfile

import lxml.html
import pytest

from preflight.fixes.tables import QuestionRow
from preflight.retention.sweeps import sweep_expired
from tests.console.people import Person, text_of
from tests.console.queuing import written
from tests.console.test_work import FILES, result_of, rows, scan_file
from tests.harness.backends import wait_until
from tests.harness.tenant import ok
from tests.harness.web import Answer, page
from tests.reports.reading import records, sheets

LIST = "Pages and documents"


@pytest.fixture
def other(service, tenant):
    return Person.joined(service, tenant, "developer")


@pytest.fixture
def add(owner, tenant, examples):
    """Adds one Word file under each name, and gives their items' ids."""

    def added(*names, **form):
        for name in names:
            scan_file(owner, tenant, examples / "faulty.docx", name, **form)
        return [tenant.all("/v1/items", name=name)[0]["id"] for name in names]

    return added


def plans(tenant, *members):
    return [tuple(each[name] for name in members) for each in tenant.all("/v1/items", sort="name")]


def step_of(person, item_id):
    return lxml.html.fromstring(person.open("one_item", item_id=item_id).text).xpath("string(//*[@id='live']/h2)")


def answer_all(person, tenant):
    written(tenant)
    while "No question is open" not in text_of(shown := person.open("questions")):
        kind = lxml.html.fromstring(shown.text).findtext(".//main//h2")
        text = {"Language": "en", "Title": "Seed guide"}.get(kind, "Beans in a jar")
        assert (
            person.press(shown, *(["Yes"] if kind == "Confirmation" else ["Save and"]), answer=text).status_code == 200
        )
    written(tenant)


def test_a_file_goes_from_step_to_step_and_its_answers_outlast_it(service, owner, tenant, examples, add, travel):
    assert 'value="until_deleted" selected' in owner.open("new_scan").text
    [item] = add("guide.docx", retention="24h")
    owner.ids["item_id"] = item
    assert step_of(owner, item) == "Next: fix it"
    form = owner.open("one_item")
    for _ in range(2):
        owner.press(form, "Fix it")
    written(tenant)
    assert (len(tenant.all("/v1/fixes")), step_of(owner, item)[:12]) == (1, "Next: answer")
    answer_all(owner, tenant)
    assert step_of(owner, item) == "Next: publish the fixed copy"
    assert owner.follow(owner.open("one_item"), "Download the fixed copy").content.startswith(b"PK")

    travel(hours=25)
    sweep_expired(service.bench)
    wait_until(lambda: step_of(owner, item) == "Next: upload it again")
    shown = owner.open("one_item")
    assert "Beans in a jar" in text_of(shown)
    form = lxml.html.fromstring(owner.follow(shown, "Upload it again").text).forms[-1]
    files = {"files": ("renamed.docx", (examples / "faulty.docx").read_bytes())}
    landed = owner.http.post(
        form.action, data=dict(form.form_values()) | FILES | {"retention": form.fields["retention"]}, files=files
    )
    assert (landed.url.path, result_of(tenant, landed)["status"]) == (owner.path("one_item"), "completed")
    owner.press(owner.open("one_item"), "Fix it")
    written(tenant)
    assert step_of(owner, item) == "Next: publish the fixed copy"
    assert "kept until you delete them" in text_of(owner.open("one_item"))
    owner.press(owner.open("one_item"), "Delete it all")
    assert (owner.open("one_item").status_code, "No answers here" in text_of(owner.open("answers"))) == (404, True)


def test_an_organization_can_forbid_keeping_files(owner):
    owner.press(owner.open("organization_settings"), "Save the settings", keeps_files="")
    form = lxml.html.fromstring(owner.open("new_scan").text).forms[-1]
    assert (form.fields["retention"], form.inputs["retention"].value_options[-1]) == ("30d", "30d")


def test_a_shared_answer_is_seen_where_it_is_inherited_and_changed_everywhere(owner, other, tenant, add):
    first, second = add("a.docx", "b.docx")
    owner.send("fix_item", item_id=first)
    answer_all(owner, tenant)
    started = owner.press(owner.open("items"), "Fix the documents", which="all")
    written(tenant)
    assert "1 that had been given answers" in text_of(owner.press(started, "Undo"))
    assert "used in 2 documents" in text_of(owner.open("one_item", item_id=second))
    found = owner.open("answers", {"search": "beans", "kind": "alt_text"})
    hers, his = (each.follow(found, "Beans in a jar") for each in (owner, other))
    [picture] = lxml.html.fromstring(hers.text).xpath("//main//img/@src")
    assert owner.http.get(picture).headers["Content-Type"] == "image/jpeg"
    changed = owner.press(hers, "Change it in all 2", answer="Peas in a pod")
    written(tenant)
    with zipfile.ZipFile(io.BytesIO(owner.open("download_all_fixed", {"search": "b.docx"}).content)) as archive:
        assert archive.namelist() == ["b.docx", "index.csv"]
        assert b"Peas in a pod" in zipfile.ZipFile(archive.open("b.docx")).read("word/document.xml")
    warned = other.press(his, "Change it", answer="Corn")
    assert (warned.status_code, "“Peas in a pod”" in text_of(warned)) == (409, True)
    assert "Alt text, now “Peas in a pod”" in text_of(owner.open("audit_trail"))
    assert "Peas in a pod" in owner.open("download_answers", {"search": "peas"}, table="csv").text
    owner.press(changed, "Undo")
    assert tenant.all("/v1/answers", q="peas") == []
    assert "Nothing matches" in text_of(other.open("items", {"mine": "yes"}))
    assert "No question is open" in text_of(other.open("waiting", {"mine": "yes"}))


def test_two_people_share_a_plan_and_see_each_others_changes(owner, other, tenant, add):
    [item] = add("a.docx")
    hers, his = (each.open("one_item", item_id=item) for each in (owner, other))
    owner.press(hers, "Save the plan", owner="Front desk", note="Ask\r\nthe vendor")
    other.press(his, "Save the plan", decision="fix")
    assert plans(tenant, "owner", "decision", "note") == [("Front desk", "fix", "Ask\nthe vendor")]
    mistaken = other.press(his, "Save the plan", owner="Library", due="soon")
    warned = other.press(mistaken, "Save the plan", due="")
    assert (mistaken.status_code, warned.status_code, "“Front desk”" in text_of(warned)) == (422, 409, True)
    saved = other.press(warned, "Save the plan")
    assert plans(tenant, "owner", "decision", "note") == [("Library", "fix", "Ask\nthe vendor")]
    change, who, _ = rows(saved, "Changes by people")[0]
    assert (change.startswith("Owner: from “Front desk” to “Library”"), who) == (True, "The developer")
    assert "Undo this change" not in text_of(owner.open("one_item", item_id=item))


def test_a_refused_bulk_change_keeps_its_list_and_one_that_is_made_can_be_undone(owner, other, tenant, add):
    first, _, _ = add("minutes-1.docx", "minutes-2.docx", "budget.docx")
    shown = owner.open("items", {"search": "minutes", "sort": "name"})
    refused = owner.press(shown, "Change the plan", ids=first, due="soon")
    form = lxml.html.fromstring(refused.text).forms[-1]
    assert (refused.status_code, rows(refused, LIST), list(form.fields["ids"])) == (422, rows(shown, LIST), [first])
    done = owner.press(refused, "Change the plan", due="", which="all", decision="archive")
    assert (plans(tenant, "decision"), rows(done, LIST)[0][-1]) == ([(None,), ("archive",), ("archive",)], "Archive")
    exported = owner.follow(done, "Download this list (CSV)").content.decode("utf-8-sig")
    assert [row[0] for row in csv.reader(io.StringIO(exported))][1:] == ["minutes-1.docx", "minutes-2.docx"]
    assert len(records(sheets(owner.follow(done, "Download this list (Excel)").content)[LIST])) == 2

    other.press(other.open("one_item", item_id=first), "Save the plan", decision="remove")
    assert "1 that had been changed again since stays" in text_of(owner.press(done, "Undo"))
    assert "Nothing was undone" in text_of(owner.press(done, "Undo"))
    assert plans(tenant, "decision") == [(None,), ("remove",), (None,)]

    add("minutes-3.docx")
    assert "has grown from 2 to 3" in text_of(owner.press(shown, "Change the plan", which="all", owner="Me"))
    started = owner.press(shown, "Fix the documents", ids=first)
    assert len(tenant.all("/v1/fixes")) == 1
    owner.press(started, "Undo")
    assert (tenant.all("/v1/fixes"), step_of(owner, first)) == ([], "Next: fix it")


def test_like_findings_are_decided_at_once_and_then_need_no_review_anywhere(owner, other, tenant, examples):
    scans = [scan_file(owner, tenant, examples / "faulty.pdf", name) for name in ("mine.pdf", "theirs.pdf")]
    item, doubt = (
        tenant.all("/v1/items", name="mine.pdf")[0]["id"],
        tenant.findings(scans[0], outcome="needs_review")[0],
    )
    owner.ids |= {"item_id": item, "scan_id": scans[0]["id"], "finding_id": doubt["id"]}
    owner.press(owner.open("one_item"), "Save the plan", owner=owner.email.upper())
    stale_list, stale_finding = (other.open(route, **owner.ids) for route in ("one_item", "one_finding"))
    waiting = len(tenant.all("/v1/issues", review="waiting"))
    done = owner.press(owner.follow(owner.open("waiting"), "Split into like findings"), "Confirm")
    assert 0 < len(tenant.all("/v1/issues", review="waiting")) < waiting
    owner.press(done, "Undo")
    assert len(tenant.all("/v1/issues", review="waiting")) == waiting

    while "No finding waits" not in text_of(shown := owner.open("waiting", {"mine": "yes"})):
        owner.press(shown, "Dismiss")
    assert {each["name"] for each in tenant.all("/v1/issues", review="waiting")} == {"theirs.pdf"}
    for route in ("one_item", "one_finding", "scan_findings", "suppress_finding_form"):
        text = text_of(owner.open(route))
        assert "Dismissed" in text and "Needs review" not in text, route
    assert [other.press(each, "Confirm").status_code for each in (stale_list, stale_finding)] == [409, 409]
    assert "Needs review" in text_of(owner.press(owner.open("one_finding"), "Take the decision back"))
    assert len(tenant.all(f"/v1/items/{item}/issues", review="waiting")) == 1


def test_undo_in_the_review_of_tags_takes_back_only_the_own_correction_that_it_names(owner, other, tenant, examples):
    fix = tenant.fix(examples / "faulty.pdf")[0]
    owner.ids["fix_id"] = other.ids["fix_id"] = fix["id"]
    [key, *_] = lxml.html.fromstring(owner.open("review_tags").text).xpath("//*[@role='option']/@data-key")
    for role in ("H3", "H2"):
        shown = owner.send("edit_tags", {"page": 1, "action": "role", "keys": key, "value": role}).json()["html"]
    assert "Undo giving" not in text_of(other.open("review_tags"))
    [undo] = lxml.html.fromstring(shown).xpath("//*[@data-command='undo']")
    assert "Undo giving a block the role “Heading level 2” on page 1" in undo.text
    assert [owner.send("undo_tag_edit", {"step": undo.get("data-step")}).status_code for _ in range(2)] == [200, 409]
    assert "Undo giving a block the role “Heading level 3”" in text_of(owner.open("review_tags"))
    assert ok(tenant.get(fix["links"]["self"]))["item_id"] in str(owner.open("moved_fix").url)


def test_a_question_says_why_its_last_answer_could_not_be_used(service, owner, tenant, examples):
    fix, question = tenant.fix(examples / "faulty.docx")
    with service.runtime.write() as db:
        db.get(QuestionRow, (fix["id"], question["id"])).problem = "It only names the file."
    shown = owner.open("questions", {"only": fix["id"], "question": question["id"]})
    assert "could not be used. It only names the file." in text_of(shown)


def test_a_page_says_what_to_do_about_it_until_it_is_gone(owner, tenant, web_server):
    vague = '<p><a href="/">click here</a></p>'
    site = web_server()
    answers = {
        "Next: correct 1 failure": page(f"{vague}<input>"),
        "Next: check it again": Answer(status=403),
        "Next: decide 1 finding": page(vague),
        "Nothing is left to do": Answer(status=404),
    }
    for step, answer in answers.items():
        site.routes["/"] = answer
        scan = tenant.scan({"type": "url", "url": site.url}, options={"depth": "standard"})
        [item] = tenant.all("/v1/items")
        assert step_of(owner, item["id"]) == step, scan
    assert ("No pages" in text_of(owner.open("items")), len(rows(owner.open("items", {"stage": "gone"}), LIST))) == (
        True,
        1,
    )


def test_a_file_that_was_only_ever_fixed_takes_a_new_version(owner, tenant, examples):
    item = tenant.fix(examples / "faulty.docx")[0]["item_id"]
    form = lxml.html.fromstring(owner.open("new_scan", {"item": item}).text).forms[-1]
    files = {"files": ("mended.docx", (examples / "mended.docx").read_bytes())}
    result_of(tenant, owner.http.post(form.action, data=dict(form.form_values()) | FILES, files=files))
    assert step_of(owner, item) == "It passes the automatic checks"
