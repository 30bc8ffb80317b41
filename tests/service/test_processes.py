"""Real server and worker processes: started, killed, drained and restored."""

import json
import re
import signal
import stat

import httpx
import pytest

from tests.harness.backends import wait_until
from tests.harness.tenant import Tenant, ok
from tests.harness.web import WebServer, page, sitemap

IMAGE = '<img src="logo.png" width="90" height="90">'
QUICK = {"profiles": ["wcag-2.2-a@latest"], "options": {"depth": "standard"}}


@pytest.fixture
def site(deployment):
    with WebServer() as server:
        deployment.settings |= {"egress_allow": server.host, "worker_timeout_seconds": 4}
        yield server


@pytest.mark.any_backend
def test_the_first_run_prints_a_key_once_and_keeps_its_files_private(deployment, examples):
    server = deployment.serve()
    [key] = set(re.findall(r"ap_live_\w+", server.log.read_text()))
    done = deployment.run("scan", "--server", server.url, examples / "faulty.pdf", api_key=key)
    assert (done.returncode, "pdf.figure-alt" in done.stdout) == (1, True)
    taken = deployment.run("serve", "--port", server.port)
    assert (taken.returncode, "--port" in taken.stderr) == (2, True)
    server.terminate()
    assert server.wait(60) == 0

    logs = [json.loads(line) for line in server.log.read_text().splitlines() if line.startswith("{")]
    assert any(each["event"] == "request" and each["request_id"].startswith("req_") for each in logs)
    assert any(each["event"] == "scan_ended" and each["scan_id"].startswith("scn_") for each in logs)
    assert key not in str(logs)
    data = deployment.settings["data_dir"]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (data, *data.rglob("*"))} == {0}
    assert "ap_live_" not in deployment.serve("--no-worker").log.read_text()


@pytest.mark.parametrize("kills", [2, pytest.param(5, marks=pytest.mark.slow)])
def test_a_site_and_a_page_survive_kills(deployment, site, kills):
    count = 2 * kills + 2
    paths = [f"/{number}" for number in range(count)]
    site.routes |= {"/sitemap.xml": sitemap(site.url + path for path in paths), "/": page(), "/robots.txt": ""}
    site.routes |= {"*": page(IMAGE)} | {path: [site.hang, page(IMAGE)] for path in [*paths[1::2][:kills], "/single"]}
    server = deployment.serve(site_concurrency=1)
    tenant = deployment.tenant(server)
    single = tenant.start({"type": "url", "url": f"{site.url}/single"}, **QUICK)
    wait_until(lambda: site.requests_for("/single"))
    scan = tenant.start({"type": "site", "url": site.url}, **QUICK)
    for path in paths[1::2][:kills]:
        wait_until(lambda path=path: site.requests_for(path), 120)
        server.kill()
        server.wait()
        server = deployment.serve(port=server.port, site_concurrency=1)
    scan = tenant.wait(scan)
    assert (scan["site"]["counters"]["completed"], scan["site"]["counters"]["discovered"]) == (count, count)
    assert sorted(each["page"]["url"] for each in tenant.findings(scan, rule_id="web.image-alt")) == sorted(
        site.url + path for path in paths
    )
    statuses = [each["status"] for each in tenant.wait(single)["state_transitions"]]
    assert (statuses[-1], len(set(statuses))) == ("completed", len(statuses))
    assert (tenant.usage()["used"], tenant.usage()["reserved"]) == (count + 1, 0)


def test_workers_take_their_own_kind_and_a_frozen_ones_scan_ends_once(deployment, site, examples):
    site.routes["/"] = [site.hang, page(IMAGE)]
    tenant = deployment.tenant(deployment.serve("--no-worker"))
    scan = tenant.start({"type": "url", "url": site.url}, **QUICK)
    deployment.worker(worker_takes="documents")
    assert tenant.scan(tenant.asset_of(examples / "mended.docx"))["status"] == "completed"
    assert ok(tenant.get(scan["links"]["self"]))["status"] == "queued"

    frozen = deployment.worker(worker_takes="web")
    wait_until(lambda: site.seen)
    _freeze_between_transactions(frozen, tenant)
    deployment.worker(worker_takes="web")
    scan = tenant.wait(scan)
    site.closing.set()
    frozen.send_signal(signal.SIGCONT)
    frozen.terminate()
    assert frozen.wait(90) == 0
    assert (scan["status"], ok(tenant.get(scan["links"]["self"])), tenant.usage()["used"]) == ("completed", scan, 2)


def _freeze_between_transactions(process, tenant):
    """SQLite has one writer, so a process that is frozen while it writes holds up all."""
    while True:
        process.send_signal(signal.SIGSTOP)
        try:
            body = {"project_id": tenant.project_id, "name": "Probe"}
            return ok(tenant.send("POST", "/v1/rule-packs", json=body, timeout=3), 201)
        except httpx.TimeoutException:
            process.send_signal(signal.SIGCONT)


@pytest.mark.any_backend
def test_sigterm_lets_a_running_scan_finish(deployment, site):
    site.routes["/"] = site.hang
    tenant, worker = deployment.tenant(deployment.serve("--no-worker")), deployment.worker()
    scan = tenant.start({"type": "url", "url": site.url}, **QUICK)
    wait_until(lambda: site.seen)
    worker.terminate()
    site.closing.set()
    assert worker.wait(90) == 0
    assert ok(tenant.get(scan["links"]["self"]))["status"] == "completed"


def test_a_backup_restores_the_same_bytes_and_survives_a_new_secret_key(deployment, examples, tmp_path):
    if "database_url" in deployment.settings:
        assert (
            "own tools"
            in deployment.run("admin", "bootstrap").stderr + deployment.run("admin", "backup", tmp_path / "b").stderr
        )
        return
    server = deployment.serve()
    tenant = deployment.tenant(server)
    asset = tenant.asset_of(examples / "faulty.pdf")
    scan = tenant.scan(asset)
    before = {name: tenant.get(link).content for name, link in scan["links"].items()}
    tenant.fix(examples / "faulty.pdf")
    bare = deployment.run("admin", "backup", tmp_path / "bare.tar.gz")
    assert (bare.returncode, "secret key is not in this backup" in bare.stderr) == (0, True)
    deployment.admin("backup", tmp_path / "whole.tar.gz", "--with-secret-key")
    assert "Stop the service" in deployment.run("admin", "rotate-secret-key").stderr
    assert "already holds" in deployment.run("admin", "restore", tmp_path / "whole.tar.gz").stderr

    deployment.admin("restore", tmp_path / "bare.tar.gz", data_dir=tmp_path / "keyless")
    assert "secret key is not the one" in deployment.run("serve", "--port", 0, data_dir=tmp_path / "keyless").stderr

    deployment.settings["data_dir"] = tmp_path / "restored"
    (tmp_path / "cut.tar.gz").write_bytes((tmp_path / "whole.tar.gz").read_bytes()[:-2000])
    assert "not a whole" in deployment.run("admin", "restore", tmp_path / "cut.tar.gz").stderr
    deployment.admin("restore", tmp_path / "whole.tar.gz")
    kept, came = ({it.name for it in tmp_path.glob(f"{each}/blobs/prj_*/*/*")} for each in ("data", "restored"))
    assert came == kept != set()
    old_key = (tmp_path / "restored/secret.key").read_text()
    assert deployment.admin("rotate-secret-key")["values_encrypted_anew"] > 0
    assert old_key.strip() not in (tmp_path / "restored/secret.key").read_text()
    restored = Tenant(deployment.serve().url, tenant.organization_id, tenant.project_id, tenant.api_key)
    assert {name: restored.get(link).content for name, link in scan["links"].items()} == before
    for name in ("evidence", "report_html"):
        (tmp_path / name).write_bytes(before[name])
    assert deployment.run("verify", tmp_path / "evidence", tmp_path / "report_html").returncode == 0
    assert restored.scan(asset)["status"] == "completed"
