"""Fixes through the API, the client and the command."""

import csv
import hashlib
import io
import json
import os
import subprocess
import sys
import zipfile

import pikepdf
import pytest

from preflight.client import Client, Conflict, InvalidRequest, NotFound
from preflight.fixes.answering import answer_questions
from preflight.fixes.execution import run_fix
from preflight.fixes.inputs import Answers
from preflight.platform.errors import Refusal
from preflight.reports.evidence import format_of_artifact, parse, verify
from preflight.tenants.access import operator
from tests.conftest import ROOT
from tests.console.people import Person, text_of
from tests.harness.tenant import DOCX, PDF, code_of, ok
from tests.harness.web import Answer, page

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
    with pytest.raises(NotFound):
        client.fixes.get(made["guide.pdf"])
    assert list(service.runtime.store.listing(tenant.project_id)) == []


def test_the_second_person_to_answer_sees_the_first_answer_before_replacing_it(service, tenant, client):
    _, fix = fixed(client, WORD, "notes.docx")
    asked, (ann, bob) = picture_of(client, fix), (Person.joined(service, tenant, "owner") for _ in range(2))
    hers, his = (each.open("questions", {"only": fix.id, "question": asked.id}) for each in (ann, bob))
    ann.press(hers, "Save and go on", answer="Beans")
    assert code_of(tenant.get(fix.links["file"])) == (409, "fix_not_completed")

    late, actor = (
        Answers(answers=[{"id": asked.id, "answer": "Peas"}]),
        operator(tenant.organization_id, fix.project_id),
    )
    with pytest.raises(Refusal) as refusal, service.runtime.write() as db:
        answer_questions(db, actor, fix.id, late, replaces=False)
    assert refusal.value.code == "question_answered"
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


def test_the_command_fixes_through_a_server(tenant, client, tmp_path):
    asked = picture_of(client, fixed(client, WORD, "notes.docx")[1])
    (tmp_path / "answers.csv").write_text(f"id,answer\n{asked.id},Beans in a jar\n")
    command = [sys.executable, "-m", "preflight", "fix", ROOT / "examples/faulty.docx", "--output-dir", "out"]
    command += ["--server", tenant.url, "--answers", "answers.csv", "--format", "json"]
    environment = os.environ | {"PREFLIGHT_API_KEY": tenant.api_key}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and json.loads(done.stdout)["status"] == "fixed", done.stderr
    assert b"Beans in a jar" in zipfile.ZipFile(tmp_path / "out/faulty.docx").read("word/document.xml")
