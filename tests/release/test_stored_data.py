"""What a release stored opens whole, and its work goes on."""

import hashlib
import io
import re
import sys
import tarfile
import zipfile
from contextlib import contextmanager

import pikepdf
import pyotp
import pytest

from preflight.client import verify_evidence
from tests.console.people import COOKIE, Person, text_of
from tests.console.queuing import written
from tests.console.test_series import fixed, roles
from tests.harness.backends import Postgres
from tests.harness.fixtures import started
from tests.harness.processes import Deployment
from tests.harness.tenant import PDF, Tenant, ok
from tests.inventory.clerk import answer, items, patch, question, settled, uploaded
from tests.publishing.town import Town
from tests.release.freeze import OWNER, SECRET_KEY, answer_to
from tests.release.promises import FROZEN, RELEASES, frozen
from tests.repair.pdf_fixing import outline

# The service runs on the day of the release, since by now the sample's uploads would rightly have expired.
SET_BACK = """
import datetime, time
from preflight.cli.main import main
from preflight.platform import clock
clock.offset = datetime.timedelta(seconds={written_at} - time.time())
main()
"""


def without_additions(now, then):
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: without_additions(now[name], then[name]) for name in then if name in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [without_additions(*pair) for pair in zip(now, then, strict=True)]
    return now


def assert_answers(tenant, answers):
    keys = ok(tenant.get("/.well-known/service-evidence-keys.json"))
    for path, then in answers.items():
        assert without_additions(answer_to(tenant, path), then) == then, path
        if path.endswith("/evidence"):
            assert verify_evidence(tenant.get(path).content, keys)


@pytest.fixture(scope="module")
def postgres():
    with started(Postgres()) as server:
        yield server


@contextmanager
def upgraded(name, request, folder, *commands):
    """With --fleet, what the release wrote to PostgreSQL. An operator runs `commands` before the start."""
    name += "-postgresql" * request.config.getoption("--fleet")
    expected, archive = frozen(f"{name}.json"), FROZEN / f"{name}.tar.gz"
    with Deployment(folder, secret_key=SECRET_KEY, worker_timeout_seconds=4) as deployment:
        if request.config.getoption("--fleet"):
            load(request.getfixturevalue("postgres"), deployment, archive)
        else:
            deployment.admin("restore", archive)
        for command in commands:
            deployment.admin(*command)
        server = deployment.serve(command=[sys.executable, "-c", SET_BACK.format(**expected)])
        yield server, Tenant(server.url, **expected["tenant"]), expected


@pytest.mark.parametrize("release", RELEASES)
def test_the_data_of_each_release_opens_whole_and_its_queue_is_worked_off(release, request, tmp_path, examples):
    with upgraded(f"data-{release}", request, tmp_path) as (server, tenant, expected):
        assert "faulty.pdf" in (owner := Person(server.url, project_id=tenant.project_id)).sign_in(OWNER).text
        assert_answers(tenant, expected["answers"])
        assert (
            tenant.poll(expected["queued_upload"], lambda upload: upload["status"] != "validating")["status"] == "ready"
        )
        assert {tenant.wait({"links": {"self": path}})["status"] for path in expected["queued_scans"]} == {"completed"}
        for path in filter(re.compile(r"/v1/fixes/\w+").fullmatch, expected["answers"]):
            assert "Beans" in text_of(owner.open("review_tags", fix_id=path.rpartition("/")[2]))
        if path := expected.get("queued_fix"):
            assert tenant.poll(path, lambda fix: fix["status"] not in ("queued", "running"))["status"] == "fixed"

        stored = next(each for each in expected["answers"].values() if isinstance(each, dict) and each.get("rule_pack"))
        same = {"rule_pack_id": stored["rule_pack"]["id"], "profiles": ["us-section-508-ict@latest"]}
        again = tenant.scan(
            tenant.asset_of(examples / "faulty.pdf"), options={"compare_to_baseline": stored["id"]}, **same
        )
        assert (again["baseline"]["new"], again["baseline"]["recurring"] > 0) == (0, True)
        assert tenant.fix(examples / "faulty.docx")[0]["status"] == "fixed"


def test_the_work_in_the_data_of_1_1_is_in_the_inventory(request, tmp_path, examples):
    with upgraded("work-1.1.0b1", request, tmp_path) as (_, tenant, expected):
        for path, then in expected["answers"].items():
            # A site's document is now kept until it is deleted.
            lasts = {"files_retained_until": None} if path.endswith(expected["fixes"]["site"]) else None
            assert without_additions(answer_to(tenant, path), then) == (then | lasts if lasts else then), path
        found = items(tenant)
        fixes = {"a.pdf": "site", "d.docx": "interrupted", "The guide": "heir"}
        assert {name: each["fix_id"] for name, each in found.items()} == {
            "": None,
            **{name: expected["fixes"][key] for name, key in fixes.items()},
        }
        assert (found["a.pdf"]["note"], found["a.pdf"]["owner"]) == ("Ask the library", "Front desk")
        assert (found["The guide"]["stage"], found["The guide"]["summary"]["critical"] > 0) == ("needs_person", True)
        assert [len(tenant.all(f"/v1/items/{found[each]['id']}/scans")) for each in ("a.pdf", "The guide")] == [2, 1]
        assert len(tenant.all("/v1/assets")) == 2

        interrupted = settled(tenant, {"id": expected["fixes"]["interrupted"]})
        word = zipfile.ZipFile(io.BytesIO(tenant.get(interrupted["links"]["file"]).content))
        assert b"The list of seeds" in word.read("word/document.xml")

        [shared] = tenant.all("/v1/answers", q="beans")
        assert {"a.pdf", "The guide"} <= {each["name"].rpartition("/")[2] for each in shared["items"]}
        ok(patch(tenant, f"/v1/answers/{shared['id']}", answer="Peas in a pod"))
        fix = settled(tenant, {"id": expected["fixes"]["site"]})
        with pikepdf.open(io.BytesIO(tenant.get(fix["links"]["file"]).content)) as pdf:
            tags = [(each.get("/S"), each.get("/Alt")) for each in pdf.objects if isinstance(each, pikepdf.Dictionary)]
        assert (("/Figure", "Peas in a pod") in tags, ("/BlockQuote", None) in tags) == (True, True)

        again = tenant.scan(tenant.asset_of(examples / "faulty.pdf"), asset_key="The guide")
        [review] = tenant.all(f"{again['links']['self']}/reviews")
        assert [each["verdict"] for each in review["requirements"]] == ["does_not_support"]


def test_the_work_in_the_data_of_1_2_goes_on(request, tmp_path, examples):
    (folder := tmp_path / "files").mkdir()
    (folder / "queued.pdf").write_bytes(source := (examples / "faulty.pdf").read_bytes() + b"\n")
    moved = ("locations", "remove", "files"), ("locations", "add", "files", folder)
    with upgraded("work-1.2.0b1", request, tmp_path, *moved) as (server, tenant, expected):
        town, ids, people = Town(server, tenant), expected["ids"], expected["people"]
        assert_answers(tenant, expected["answers"])
        copies = {each: tenant.get(f"/v1/fixes/{ids[each]}/file").content for each in ("doubted", "scan")}

        # A publication that was waiting, and the undoing of one that was done.
        queued = town.publications.wait(town.publications.get(ids["queued"]), timeout=120)
        assert (folder / "queued.pdf").read_bytes() == tenant.get(f"/v1/fixes/{queued.fix_id}/file").content != source
        done = town.publications.get(ids["publication"])
        (folder / "guide.pdf").write_bytes(tenant.get(f"/v1/fixes/{done.fix_id}/file").content)
        undone = town.undo(done)
        assert hashlib.sha256((folder / "guide.pdf").read_bytes()).hexdigest() == done.files[0].replaced

        # A member from single sign-on, and one with a second factor.
        (member := Person(server.url, project_id=tenant.project_id)).http.cookies.set(COOKIE, people["signed_on"])
        assert "parks@example.org" in text_of(member.open("account")) and "guide.pdf" not in member.open("items").text
        next_code = pyotp.TOTP(people["app"]).at(undone.undone_at, counter_offset=1)
        for code in (next_code, people["recovery_code"]):
            owner = Person(server.url, project_id=tenant.project_id)
            assert "guide.pdf" in owner.press(owner.sign_in(OWNER), "Sign in", code=code).text

        # Answers, corrections and a confirmation can still be changed.
        title, *_ = tenant.all("/v1/answers", q="Map of")
        ok(patch(tenant, f"/v1/answers/{title['id']}", answer="Plan of the hall"))
        assert "Plan of the hall" in tenant.get(settled(tenant, {"id": ids["page"]})["links"]["file"]).text
        recognized = settled(tenant, {"id": ids["scan"]})
        recognized = answer(tenant, recognized, question(tenant, recognized), "The seal")
        said = [block.text for block in outline(tenant.get(recognized["links"]["file"]).content)[0].blocks]
        assert {"The seal", "Harbour accounts"} <= set(said)
        owner.send("redo_tag_edit", fix_id=ids["series"]).raise_for_status()
        assert roles(tenant, {"id": ids["series"]})[1:4] == ["BlockQuote", "P", "H2"]
        assert roles(tenant, fixed(tenant, 3))[3] == "H2"
        owner.press(owner.open("one_batch", batch_id=ids["batch"]), "Take the confirmation back")
        unconfirmed = [name for name, each in written(tenant).items() if "minutes" in name and each["open_questions"]]
        assert len(unconfirmed) == 2

        # A copy that has left the service still says what was guessed and doubted in it.
        for name, rule in (("doubted", "pdf.doubtful-reading"), ("scan", "pdf.inferred-changes")):
            scan = tenant.scan(uploaded(tenant, copies[name], "copy.pdf", PDF))
            assert rule in {each["rule_id"] for each in tenant.findings(scan)}


def load(postgres, deployment, archive):
    data, url = deployment.settings["data_dir"], postgres.new_database()
    with tarfile.open(archive) as tar:
        tar.extractall(data)
    postgres.run("psql", url, "--quiet", "--set", "ON_ERROR_STOP=1", "--file", data / "database.sql")
    deployment.settings["database_url"] = url
