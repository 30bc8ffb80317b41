"""Fixes through the API, the client and the command."""

import csv
import hashlib
import io
import json
import os
import subprocess
import sys
import zipfile
from collections import Counter

import pikepdf
import pytest
from sqlalchemy import select

from preflight.client import Client, Conflict, InvalidRequest, NotFound
from preflight.fixes.drafts import draft_alt_text
from preflight.fixes.execution import run_fix
from preflight.fixes.tables import Fix
from preflight.reports.evidence import format_of_artifact, parse, verify
from tests.conftest import ROOT
from tests.console.people import Person, text_of
from tests.harness.tenant import DOCX, PDF, code_of, ok
from tests.harness.web import Answer, page, redirect
from tests.monitors.estate import items_of, run, watch
from tests.repair.doubting import REASON, doubted

FAULTY, WORD = ((ROOT / f"examples/faulty.{kind}").read_bytes() for kind in ("pdf", "docx"))


@pytest.fixture
def client(tenant):
    with Client(tenant.url, tenant.api_key) as client:
        yield client


def fixed(client, data=FAULTY, name="guide.pdf"):
    upload = client.upload(data, name, retention="24h")
    return upload, client.fixes.wait(client.fixes.create({"upload_id": upload.id}), timeout=90)


def picture_of(client, fix):
    return next(each for each in client.fixes.questions(fix) if each.kind == "alt_text")


def test_an_upload_is_fixed_answered_signed_and_charged_once(service, tenant, client):
    upload, fix = fixed(client)
    assert fix.status == "fixed" and fix.after.summary.failures < fix.before.summary.failures
    assert client.get_scan(fix.scan_id).summary.failures == fix.after.summary.failures
    asked = picture_of(client, fix)
    assert client.fixes.picture(asked).startswith(b"\xff\xd8")
    with pytest.raises(InvalidRequest):
        client.fixes.answer(fix, {asked.id: "Lost", "q_unknown": "Nothing"})
    assert client.fixes.get(fix).answered == []

    again = client.fixes.wait(client.fixes.answer(fix, {asked.id: "Beans in a jar"}))
    run_fix(service.bench, fix.id, 1)
    assert client.fixes.get(fix) == again and again.open_questions == fix.open_questions - 1
    data = client.fixes.file(fix)
    with pikepdf.open(io.BytesIO(data)) as pdf:
        assert any(
            isinstance(each, pikepdf.Dictionary) and each.get("/Alt") == "Beans in a jar" for each in pdf.objects
        )
    manifest = verify(parse(client.fixes.evidence(fix)), client.evidence_keys())
    assert manifest["source"]["sha256"] == hashlib.sha256(FAULTY).hexdigest()
    assert format_of_artifact(manifest, io.BytesIO(data)) == "pdf"
    assert [(each["answer"], each["by"][:4]) for each in manifest["answers"]] == [("Beans in a jar", "key_")]
    assert (tenant.usage()["used"], tenant.usage()["reserved"]) == (1, 0)

    stranger = service.tenant()
    for part in ("", "/questions", "/file", "/evidence", f"/questions/{asked.id}/picture"):
        assert stranger.get(f"/v1/fixes/{fix.id}{part}").status_code == 404

    tenant.delete(f"/v1/uploads/{upload.id}")
    with pytest.raises(Conflict):
        client.fixes.file(fix)
    tenant.delete(f"/v1/fixes/{fix.id}")
    assert list(service.runtime.store.listing(tenant.project_id)) == []


def test_questions_stay_open_once_the_source_is_gone_but_cannot_be_answered(service, tenant, client):
    upload, fix = fixed(client, WORD, "notes.docx")
    clerk, offer = Person.joined(service, tenant, "owner"), f"Answer {fix.open_questions} question"
    assert offer in text_of(clerk.open("moved_fix", fix_id=fix.id))
    tenant.delete(f"/v1/uploads/{upload.id}")
    tenant.poll(fix.links["questions"], lambda found: not found["data"])
    assert client.fixes.get(fix).open_questions == fix.open_questions
    assert offer not in text_of(clerk.open("moved_fix", fix_id=fix.id))


def test_a_site_is_fixed_with_one_request_and_a_picture_is_asked_once(service, tenant, client, web_server):
    documents = {"/a/guide.pdf": Answer(FAULTY, media_type=PDF), "/b/copy.pdf": Answer(FAULTY + b"\n", media_type=PDF)}
    documents |= {"/notes.docx": Answer(WORD, media_type=DOCX)}
    site = web_server({"/": page(links=list(documents))} | documents)
    scan = tenant.scan({"type": "site", "url": site.url, "include_documents": True})
    used = tenant.usage()["used"]
    site.routes["/notes.docx"] = Answer(WORD + b" ", media_type=DOCX)
    made = {each.name.rpartition("/")[2]: client.fixes.wait(each) for each in client.fixes.create_all(scan["id"])}
    assert made["notes.docx"].failure.code == "source_changed"
    assert code_of(tenant.get(made["notes.docx"].links["file"])) == (409, "fix_not_completed")

    asked = picture_of(client, made["guide.pdf"])
    client.fixes.wait(client.fixes.answer(made["guide.pdf"], {asked.id: "Beans"}))
    assert asked.id in client.fixes.wait(made["copy.pdf"]).answered
    assert tenant.usage()["used"] == used + 2
    archive, host = zipfile.ZipFile(io.BytesIO(client.fixes.archive(scan["id"]))), site.host.replace(":", "_")
    assert set(archive.namelist()) == {"index.csv", f"{host}/a/guide.pdf", f"{host}/b/copy.pdf"}
    index = list(csv.DictReader(io.StringIO(archive.read("index.csv").decode("utf-8-sig"))))
    assert {row["linked_from"] for row in index} == {f"{site.url}/"} and len(index) == 3

    tenant.delete(scan["links"]["self"])
    assert client.fixes.file(made["guide.pdf"]).startswith(b"%PDF")
    for item in client.items.all():
        tenant.delete(f"/v1/items/{item.id}")
    with pytest.raises(NotFound):
        client.fixes.get(made["guide.pdf"])
    assert list(service.runtime.store.listing(tenant.project_id)) == []


def test_the_second_person_to_answer_sees_the_first_answer_before_replacing_it(service, tenant, client):
    _, fix = fixed(client, WORD, "notes.docx")
    asked, (ann, bob) = picture_of(client, fix), (Person.joined(service, tenant, "owner") for _ in range(2))
    hers, his = (each.open("questions", {"only": fix.id, "question": asked.id}) for each in (ann, bob))
    ann.press(hers, "Save and go on", answer="Beans")
    assert code_of(tenant.get(fix.links["file"])) == (409, "fix_not_completed")

    warned = bob.press(his, "Save and go on", answer="Peas")
    assert warned.status_code == 409 and "“Beans”" in text_of(warned)
    bob.press(warned, "Save and go on")
    assert [each["answer"] for each in tenant.all(fix.links["questions"], answered=True)] == ["Peas"]


def test_a_draft_is_only_a_suggestion_and_needs_an_allowed_host(service, tenant, client, web_server):
    reply = json.dumps({"choices": [{"message": {"content": " A jar of\nbeans. "}}]}).encode()
    model = web_server({"/v1/chat/completions": Answer(reply, media_type="application/json")})
    service.configure(vision_url=f"{model.url}/v1", vision_model="small")
    _, fix = fixed(client, WORD, "notes.docx")
    assert fix.status == "fixed" and not model.requests_for("/v1/chat/completions")

    service.configure(vision_allow=(model.host,))
    _, fix = fixed(client, WORD, "notes.docx")
    tenant.poll(fix.links["questions"], lambda found: any(each["draft"] for each in found["data"]), 20)
    asked = picture_of(client, fix)
    assert (asked.draft, asked.answer) == ("A jar of beans.", None)
    assert ok(tenant.get(fix.links["self"]))["answered"] == []


@pytest.mark.parametrize(
    ("content", "reason", "draft"),
    [
        ("<think>It is round.</think>\nA jar.", "stop", "A jar."),
        ("<think>It is round, so", "stop", None),
        ("A jar of", "length", None),
        (None, "stop", None),
        ("A jar. " * 100, "stop", None),
    ],
    ids=["reasoning", "only reasoning", "cut off", "empty", "too long"],
)
def test_only_a_whole_reply_is_a_draft(service, client, web_server, content, reason, draft):
    reply = json.dumps({"choices": [{"message": {"content": content}, "finish_reason": reason}]})
    model = web_server({"/v1/chat/completions": Answer(reply, media_type="application/json")})
    _, fix = fixed(client, WORD, "notes.docx")
    service.configure(vision_url=f"{model.url}/v1", vision_model="small", vision_allow=(model.host,))
    draft_alt_text(service.bench, fix.id)
    assert (picture_of(client, fix).draft, set(json.loads(model.seen[0].body))) == (draft, {"model", "messages"})


@pytest.mark.any_backend
def test_the_command_fixes_through_a_server(tenant, client, tmp_path):
    asked = picture_of(client, fixed(client, WORD, "notes.docx")[1])
    (tmp_path / "answers.csv").write_text(f"id,answer\n{asked.id},Beans in a jar\n")
    command = [sys.executable, "-m", "preflight", "fix", ROOT / "examples/faulty.docx", "--output-dir", "out"]
    command += ["--server", tenant.url, "--answers", "answers.csv", "--format", "json"]
    environment = os.environ | {"PREFLIGHT_API_KEY": tenant.api_key}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and json.loads(done.stdout)["status"] == "fixed", done.stderr
    assert b"Beans in a jar" in zipfile.ZipFile(tmp_path / "out/faulty.docx").read("word/document.xml")
    (tmp_path / "out/faulty.docx").write_bytes(b"edited")
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert json.loads(done.stdout)["failure"]["code"] == "output_exists"
    assert (tmp_path / "out/faulty.docx").read_bytes() == b"edited"


def members_only(request):
    is_member = "pass=radish-9" in request.headers.get("Cookie", "")
    return Answer(WORD, media_type=DOCX) if is_member else redirect("/login")


@pytest.mark.any_backend
def test_a_document_behind_a_sign_in_is_fetched_with_the_one_that_is_given(service, tenant, client, web_server):
    form = '<form action="/enter"><label>Password <input name="word"></label><button>Go</button></form>'
    site = web_server({"/": page(links=["/notes.docx"]), "/notes.docx": members_only, "/login": page(form)})
    site.routes["/enter?word=radish-9"] = Answer(page(), headers={"Set-Cookie": "pass=radish-9"})
    scan = tenant.scan({"type": "site", "url": site.url, "include_documents": True, "cookies": {"pass": "radish-9"}})

    def fixed_with(sign_in):
        [fix] = client.fixes.create_all(scan["id"], sign_in=sign_in)
        return client.fixes.wait(fix)

    for sign_in, words in ((None, "only to those who sign in"), ({"cookies": {"pass": "old"}}, "did not accept")):
        failure = fixed_with(sign_in).failure
        assert failure.code == "login_required" and words in failure.message
    steps = [{"fill": "Password", "value": "radish-9"}, {"click": "Go"}]
    assert fixed_with({"login": {"start": "/login", "steps": steps}}).status == "fixed"
    with service.runtime.read() as db:
        assert set(db.scalars(select(Fix.sign_in).filter_by(project_id=tenant.project_id))) == {None}


def test_the_inventory_is_fixed_at_once_and_a_monitor_closes_the_issues_of_a_published_fix(
    service, tenant, client, web_server, examples
):
    site = web_server({"/": page(links=["/notes.docx"]), "/notes.docx": members_only})
    monitor = watch(tenant, site, asset={"cookies": {"pass": "radish-9"}})
    run(tenant, monitor)
    tenant.poll(monitor["links"]["self"], lambda now: now["last_run"])
    tenant.scan(tenant.asset_of(examples / "faulty.docx"))
    tenant.scan(tenant.asset_of(examples / "mended.docx", retention="0h"))
    clerk = Person.joined(service, tenant, "developer")
    assert "Fixing has started for 2 documents." in text_of(clerk.press(clerk.open("overview"), "Fix the documents"))
    made = [client.fixes.wait(each) for each in client.fixes.all()]
    assert [each.status for each in made] == ["fixed"] * 2
    assert "No document is left to fix." in text_of(clerk.press(clerk.open("items"), "Fix the", which="all"))

    [fix], item = [each for each in made if each.page_id], items_of(tenant, monitor)["/notes.docx"]
    fix = client.fixes.wait(client.fixes.answer(fix, {picture_of(client, fix).id: "Beans in a jar"}))

    def failing(state):
        found = tenant.all(monitor["links"]["issues"], item_id=item["id"], outcome="failed", state=state)
        return Counter(each["rule_id"] for each in found)

    before, after = (Counter({each.rule_id: each.failed for each in at.rules}) for at in (fix.before, fix.after))
    assert failing("open") == before != after
    site.routes["/notes.docx"] = Answer(client.fixes.file(fix), media_type=DOCX)
    second = run(tenant, monitor)
    tenant.poll(monitor["links"]["self"], lambda now: now["last_run"]["scan_id"] == second["id"])
    assert (failing("open"), failing("fixed")) == (after, before - after)


def test_a_doubt_refuses_an_answer_that_does_not_fit_it(tenant, client, tmp_path):
    fix = fixed(client, data := doubted())[1]
    amount, table = client.fixes.questions(fix)
    assert (amount.kind, amount.reason, amount.reading, amount.takes_text) == ("check", REASON, "527,000", True)
    assert client.fixes.picture(amount).startswith(b"\xff\xd8")
    with pytest.raises(InvalidRequest, match="yes or no"):
        client.fixes.answer(fix, {table.id: "Berth is a header"})
    (tmp_path / "fees.pdf").write_bytes(data)
    (tmp_path / "a.csv").write_text(f"id,answer\n{amount.id},2000\n{table.id},Berth is a header\n")
    command = [sys.executable, "-m", "preflight", "fix", "fees.pdf", "--output-dir", "out", "--server", tenant.url]
    command += ["--answers", "a.csv", "--format", "json"]
    environment = os.environ | {"PREFLIGHT_API_KEY": tenant.api_key}
    line = json.loads(subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True).stdout)
    assert [(each["id"], each["reading"]) for each in line["questions"]] == [(table.id, table.reading)]
    assert [each["code"] for each in line["notes"]] == ["answer_not_used"]
