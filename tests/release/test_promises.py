"""What a release offered and stored goes on working."""

import copy
import hashlib
import json
import sys

import pytest

from preflight.client import verify_evidence
from tests.console.people import Person
from tests.harness.processes import Deployment
from tests.harness.tenant import Tenant, ok
from tests.release import promises
from tests.release.freeze import OWNER, SECRET_KEY
from tests.release.promises import FROZEN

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


def test_the_api_has_no_breaking_change():
    assert list(promises.breaking_changes(frozen("openapi.json"), promises.openapi())) == []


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


def test_no_command_flag_setting_rule_job_or_python_name_is_gone():
    assert set(frozen("names.json")) - set(promises.names()) == set()


def test_the_examples_keep_their_fingerprints():
    assert set(frozen("fingerprints.json")) - set(promises.fingerprints()) == set()


def without_additions(now, then):
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: without_additions(now[name], then[name]) for name in then if name in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [without_additions(*pair) for pair in zip(now, then, strict=True)]
    return now


@pytest.mark.parametrize("archive", sorted(FROZEN.glob("data-*.tar.gz")), ids=lambda path: path.name)
def test_the_data_of_each_release_opens_whole_and_its_queue_is_worked_off(archive, tmp_path):
    expected = frozen(archive.name.replace(".tar.gz", ".json"))
    with Deployment(tmp_path, secret_key=SECRET_KEY) as deployment:
        deployment.admin("restore", archive)
        server = deployment.serve(command=[sys.executable, "-c", SET_BACK.format(**expected)])
        tenant = Tenant(server.url, **expected["tenant"])
        assert "faulty.pdf" in Person(server.url).sign_in(OWNER).text
        keys = ok(tenant.get("/.well-known/service-evidence-keys.json"))
        for path, then in expected["answers"].items():
            response = tenant.get(path)
            now = hashlib.sha256(response.content).hexdigest() if "/reports/" in path else ok(response)
            assert without_additions(now, then) == then, path
            if path.endswith("/evidence"):
                assert verify_evidence(response.content, keys)
        assert (
            tenant.poll(expected["queued_upload"], lambda upload: upload["status"] != "validating")["status"] == "ready"
        )
        assert {tenant.wait({"links": {"self": path}})["status"] for path in expected["queued_scans"]} == {"completed"}
