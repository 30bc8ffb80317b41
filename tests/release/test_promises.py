"""What a release offered and stored goes on working."""

import copy
import gzip
import io
import json
import re
import subprocess
import sys
import tarfile
import zipfile
from contextlib import contextmanager

import pikepdf
import pytest

from preflight import __version__
from preflight.client import verify_evidence
from preflight.standards.kinds import KINDS
from tests.console.people import Person, text_of
from tests.harness.backends import Postgres
from tests.harness.fixtures import started
from tests.harness.processes import Deployment, environment, preflight
from tests.harness.tenant import Tenant, ok
from tests.harness.web import Answer, page
from tests.inventory.clerk import items, patch, settled
from tests.office import slides
from tests.release import promises
from tests.release.freeze import FAULTY, OWNER, SECRET_KEY, answer_to, profile_of
from tests.release.promises import FROZEN

RELEASES = ("1.0.0b1", "1.1.0b1")
# The service runs on the day of the release, since by now the sample's uploads would rightly have expired.
SET_BACK = """
import datetime, time
from preflight.cli.main import main
from preflight.platform import clock
clock.offset = datetime.timedelta(seconds={written_at} - time.time())
main()
"""


def frozen(name):
    return json.loads((FROZEN / name).read_text())


def promised(kind, release):
    """The first release's files have no version in their names."""
    return frozen(f"{kind}.json" if release == RELEASES[0] else f"{kind}-{release}.json")


@pytest.mark.parametrize("release", RELEASES)
def test_the_api_has_no_breaking_change(release):
    assert list(promises.breaking_changes(promised("openapi", release), promises.openapi())) == []


@pytest.mark.parametrize(
    "change",
    [
        lambda paths, _: paths.pop("/v1/me"),
        lambda paths, _: paths["/v1/scans"]["get"]["parameters"].append({"name": "x", "required": True, "schema": {}}),
        lambda _, types: types["Finding"]["properties"].pop("fingerprint"),
        lambda _, types: types["Finding"]["properties"]["title"].update(anyOf=[{"type": "string"}, {"type": "null"}]),
        lambda _, types: types["CreateScan"]["required"].append("metadata"),
        lambda _, types: types["CreateUpload"]["properties"]["retention"]["enum"].pop(),
        lambda _, types: types["SiteAsset"]["properties"]["max_pages"].update(maximum=100),
    ],
)
def test_a_breaking_change_would_be_noticed(change):
    old = frozen("openapi.json")
    new = copy.deepcopy(old)
    change(new["paths"], new["components"]["schemas"])
    assert list(promises.breaking_changes(old, new))


@pytest.mark.parametrize("release", RELEASES)
def test_no_command_flag_setting_rule_job_or_python_name_is_gone(release):
    assert set(promised("names", release)) - set(promises.names()) == set()


@pytest.mark.parametrize("release", RELEASES)
def test_the_examples_keep_their_fingerprints(release):
    assert set(promised("fingerprints", release)) - set(promises.fingerprints(profile_of(release))) == set()


def without_additions(now, then):
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: without_additions(now[name], then[name]) for name in then if name in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [without_additions(*pair) for pair in zip(now, then, strict=True)]
    return now


@pytest.mark.parametrize("name", sorted(each.name for each in FROZEN.glob("*baseline-*.json.gz")))
def test_a_baseline_of_each_release_finds_nothing_new(name, tmp_path, examples):
    (baseline := tmp_path / "baseline.json").write_bytes(gzip.decompress((FROZEN / name).read_bytes()))
    done = preflight("scan", *FAULTY, "--baseline", baseline, "--new-only", "--format", "json", cwd=examples)
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, len(reports)) == (0, len(FAULTY)), done.stderr
    for report in reports:
        assert (report["scan"]["baseline"]["new"], report["scan"]["baseline"]["recurring"] > 0) == (0, True)


def test_a_program_that_follows_the_manual_works(tenant, web_server, examples, tmp_path):
    deck = slides.deck(slides.slide(slides.title(), slides.picture()))
    tenant.scan({"type": "upload", "upload_id": tenant.upload(deck, KINDS["pptx"].media_type)["id"]})
    routes = {"/a.pptx": Answer(deck, media_type=KINDS["pptx"].media_type), "/b": page("<input>")}
    site = web_server({"/": page(links=list(routes))} | routes)
    command = [sys.executable, FROZEN / "program.py", tenant.url, site.url, examples / "faulty.pdf"]
    done = subprocess.run(command, env=environment(api_key=tenant.api_key), capture_output=True, text=True)
    assert done.stdout.strip() == __version__, done.stderr


@pytest.fixture(scope="module")
def postgres():
    with started(Postgres()) as server:
        yield server


@contextmanager
def upgraded(name, request, folder):
    """With --fleet, what the release wrote to PostgreSQL."""
    name += "-postgresql" * request.config.getoption("--fleet")
    expected, archive = frozen(f"{name}.json"), FROZEN / f"{name}.tar.gz"
    with Deployment(folder, secret_key=SECRET_KEY, worker_timeout_seconds=4) as deployment:
        if request.config.getoption("--fleet"):
            load(request.getfixturevalue("postgres"), deployment, archive)
        else:
            deployment.admin("restore", archive)
        server = deployment.serve(command=[sys.executable, "-c", SET_BACK.format(**expected)])
        yield server, Tenant(server.url, **expected["tenant"]), expected


@pytest.mark.parametrize("release", RELEASES)
def test_the_data_of_each_release_opens_whole_and_its_queue_is_worked_off(release, request, tmp_path, examples):
    with upgraded(f"data-{release}", request, tmp_path) as (server, tenant, expected):
        assert "faulty.pdf" in (owner := Person(server.url, project_id=tenant.project_id)).sign_in(OWNER).text
        keys = ok(tenant.get("/.well-known/service-evidence-keys.json"))
        for path, then in expected["answers"].items():
            assert without_additions(answer_to(tenant, path), then) == then, path
            if path.endswith("/evidence"):
                assert verify_evidence(tenant.get(path).content, keys)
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


def load(postgres, deployment, archive):
    data, url = deployment.settings["data_dir"], postgres.new_database()
    with tarfile.open(archive) as tar:
        tar.extractall(data)
    postgres.run("psql", url, "--quiet", "--set", "ON_ERROR_STOP=1", "--file", data / "database.sql")
    deployment.settings["database_url"] = url
