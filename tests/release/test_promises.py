"""What a release offered goes on working."""

import copy
import gzip
import json
import subprocess
import sys

import pytest

from preflight import __version__
from preflight.standards.kinds import KINDS
from tests.harness.processes import environment, preflight
from tests.harness.web import Answer, page
from tests.office import slides
from tests.release import promises
from tests.release.freeze import FAULTY, profile_of
from tests.release.promises import FROZEN, RELEASES, frozen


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
