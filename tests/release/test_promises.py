"""What a release offered and stored goes on working."""

import copy
import gzip
import json
import subprocess
import sys
import tarfile

import pytest

from preflight import __version__
from preflight.client import verify_evidence
from preflight.standards.kinds import KINDS
from tests.console.people import Person
from tests.harness.backends import Postgres
from tests.harness.fixtures import started
from tests.harness.processes import Deployment, environment, preflight
from tests.harness.tenant import Tenant, ok
from tests.harness.web import Answer, page
from tests.office import slides
from tests.release import promises
from tests.release.freeze import FAULTY, OWNER, SECRET_KEY, answer_to, profile_of
from tests.release.promises import FROZEN

RELEASES = sorted(path.stem.removeprefix("client-") for path in FROZEN.glob("client-*.zip"))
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


@pytest.mark.parametrize("release", RELEASES)
def test_a_baseline_of_each_release_finds_nothing_new(release, tmp_path, examples):
    (baseline := tmp_path / "baseline.json").write_bytes(
        gzip.decompress((FROZEN / f"baseline-{release}.json.gz").read_bytes())
    )
    done = preflight("scan", *FAULTY, "--baseline", baseline, "--new-only", "--format", "json", cwd=examples)
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, len(reports)) == (0, len(FAULTY)), done.stderr
    for report in reports:
        assert (report["scan"]["baseline"]["new"], report["scan"]["baseline"]["recurring"] > 0) == (0, True)


@pytest.mark.parametrize("release", [*(each for each in RELEASES if each != __version__), None])
def test_a_program_of_the_first_release_works_with_each_client(release, tenant, web_server, examples, tmp_path):
    deck = slides.deck(slides.slide(slides.title(), slides.picture()))
    tenant.scan({"type": "upload", "upload_id": tenant.upload(deck, KINDS["pptx"].media_type)["id"]})
    routes = {"/a.pptx": Answer(deck, media_type=KINDS["pptx"].media_type), "/b": page("<input>")}
    site = web_server({"/": page(links=list(routes))} | routes)
    own = {"PYTHONPATH": FROZEN / f"client-{release}.zip"} if release else {}
    command = [sys.executable, FROZEN / "program.py", tenant.url, site.url, examples / "faulty.pdf"]
    done = subprocess.run(command, env=environment(api_key=tenant.api_key, **own), capture_output=True, text=True)
    assert done.stdout.strip() == (release or __version__), done.stderr


@pytest.fixture(scope="module")
def postgres():
    with started(Postgres()) as server:
        yield server


@pytest.mark.parametrize("release", RELEASES)
def test_the_data_of_each_release_opens_whole_and_its_queue_is_worked_off(release, request, tmp_path, examples):
    """With --fleet, the data that it wrote to PostgreSQL."""
    name = f"data-{release}{'-postgresql' if request.config.getoption('--fleet') else ''}"
    expected, archive = frozen(f"{name}.json"), FROZEN / f"{name}.tar.gz"
    with Deployment(tmp_path, secret_key=SECRET_KEY) as deployment:
        if request.config.getoption("--fleet"):
            load(request.getfixturevalue("postgres"), deployment, archive)
        else:
            deployment.admin("restore", archive)
        server = deployment.serve(command=[sys.executable, "-c", SET_BACK.format(**expected)])
        tenant = Tenant(server.url, **expected["tenant"])
        assert "faulty.pdf" in Person(server.url).sign_in(OWNER).text
        keys = ok(tenant.get("/.well-known/service-evidence-keys.json"))
        for path, then in expected["answers"].items():
            assert without_additions(answer_to(tenant, path), then) == then, path
            if path.endswith("/evidence"):
                assert verify_evidence(tenant.get(path).content, keys)
        assert (
            tenant.poll(expected["queued_upload"], lambda upload: upload["status"] != "validating")["status"] == "ready"
        )
        assert {tenant.wait({"links": {"self": path}})["status"] for path in expected["queued_scans"]} == {"completed"}
        if path := expected.get("queued_fix"):
            assert tenant.poll(path, lambda fix: fix["status"] not in ("queued", "running"))["status"] == "fixed"

        stored = next(each for each in expected["answers"].values() if isinstance(each, dict) and each.get("rule_pack"))
        same = {"rule_pack_id": stored["rule_pack"]["id"], "profiles": ["us-section-508-ict@latest"]}
        again = tenant.scan(
            tenant.asset_of(examples / "faulty.pdf"), options={"compare_to_baseline": stored["id"]}, **same
        )
        assert (again["baseline"]["new"], again["baseline"]["recurring"] > 0) == (0, True)
        assert tenant.fix(examples / "faulty.docx")[0]["status"] == "fixed"


def load(postgres, deployment, archive):
    data, url = deployment.settings["data_dir"], postgres.new_database()
    with tarfile.open(archive) as tar:
        tar.extractall(data)
    postgres.run("psql", url, "--quiet", "--set", "ON_ERROR_STOP=1", "--file", data / "database.sql")
    deployment.settings["database_url"] = url
