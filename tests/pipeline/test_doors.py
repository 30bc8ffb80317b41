"""One table of cases through every door: the same input gets the same verdict."""

import io
import json
import zipfile
from contextlib import ExitStack

import pytest

from preflight.pipeline import fetching
from preflight.sites import recording
from tests.harness.processes import preflight
from tests.harness.tenant import ZIP
from tests.harness.web import Answer, WebServer
from tests.pipeline.cases import CASES

STATIC = {name: case for name, case in CASES.items() if case.static}
OPTIONS = {"options": {"depth": "standard"}}


@pytest.fixture(scope="module")
def servers():
    with ExitStack() as stack:
        yield {name: stack.enter_context(WebServer({"/": case.start} | case.others)) for name, case in CASES.items()}


@pytest.fixture
def urls(service, servers):
    service.configure(egress_allow=tuple(each.host for each in servers.values()))
    return [each.url for each in servers.values()]


def files_of(case):
    start = "/index.xhtml" if isinstance(case.start, Answer) else "/index.html"
    routes = {start: case.start} | case.others
    return {path[1:]: each.body if isinstance(each, Answer) else each for path, each in routes.items()}


def outcome(record, limitations):
    failure = record["failure"]
    words = failure["message"] if failure else " ".join(each["message"] for each in limitations)
    return (failure["code"] if failure else record["result"]), words


def check(cases, outcomes):
    found = dict(zip(cases, outcomes, strict=True))
    assert {name: verdict for name, (verdict, _) in found.items()} == {name: c.verdict for name, c in cases.items()}
    assert {name: words for name, (_, words) in found.items() if cases[name].says not in words} == {}


def command(*arguments, **settings):
    done = preflight("scan", *arguments, "--depth", "standard", "--jobs", "4", "--format", "json", **settings)
    assert done.returncode == 2, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def outcomes_of(reports):
    return [outcome(each["scan"], each["limitations"]) for each in reports]


def served(tenant, scan):
    scan = tenant.wait(scan)
    return outcome(scan, tenant.report(scan)["limitations"] if scan["result"] else [])


def test_urls_by_the_local_command(service, urls):
    reports = command(*urls, egress_allow=",".join(service.runtime.settings.egress_allow))
    check(CASES, outcomes_of(reports))
    logins = [each["scan"]["asset"]["final_url"] for each in reports if "login" in str(each["scan"]["failure"])]
    assert [url.rpartition("/")[2] for url in logins] == ["login", "door", "door", "login", "login"]
    passed = [each["scan"]["quality_gate"]["status"] == "passed" for each in reports]
    assert passed == [case.verdict == "no_detected_failures" for case in CASES.values()]


@pytest.mark.slow
def test_urls_through_a_server_and_its_api(service, tenant, urls):
    reports = command(*urls, "--server", service.url, api_key=tenant.api_key)
    check(CASES, outcomes_of(reports))
    check(CASES, [served(tenant, each["scan"]) for each in reports])


def test_urls_as_sites(tenant, urls, monkeypatch):
    for module in (fetching, recording):
        monkeypatch.setattr(module, "pause_after", lambda *_: 0.01)
    outcomes = []
    for scan in [tenant.start({"type": "site", "url": url}) for url in urls]:
        scan = tenant.wait(scan)
        first = tenant.all(scan["links"]["pages"])[0] if scan["result"] else scan
        outcomes.append(outcome(first, tenant.report(scan)["limitations"] if scan["result"] else []))
        assert scan["result"] in (first["result"], "incomplete" if first["failure"] else first["result"])
    check(CASES, outcomes)


def test_files_by_the_local_command_a_server_and_the_api(service, tenant, tmp_path):
    pages, scans = [], []
    for number, case in enumerate(STATIC.values()):
        files, bundle = files_of(case), io.BytesIO()
        with zipfile.ZipFile(bundle, "w") as archive:
            for path, content in files.items():
                archive.writestr(path, content)
                (tmp_path / str(number) / path).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / str(number) / path).write_text(content)
        start = next(iter(files))
        pages.append(tmp_path / str(number) / start)
        upload = tenant.upload(bundle.getvalue(), ZIP)
        scans.append(tenant.start({"type": "upload", "upload_id": upload["id"], "pages": [start]}, **OPTIONS))
    check(STATIC, [served(tenant, each) for each in scans])
    check(STATIC, outcomes_of(command(*pages)))
    check(STATIC, outcomes_of(command(*pages, "--server", service.url, api_key=tenant.api_key)))
