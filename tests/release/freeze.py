"""Records this version's promises, for later versions to be tested against: `python -m tests.release.freeze`."""

import gzip
import hashlib
import json
import tarfile
import tempfile
import time
from pathlib import Path

from preflight import __version__
from tests.conftest import ROOT
from tests.console.people import PASSWORD, Person
from tests.harness.backends import Postgres
from tests.harness.processes import Deployment, preflight
from tests.harness.tenant import DOCX, ok
from tests.harness.web import Answer, WebServer, page
from tests.release import promises
from tests.release.promises import FROZEN

# Public, and good for this sample alone.
SECRET_KEY = "the secret key of the sample data"
OWNER = "owner@example.org"
FAULTY = ("faulty.pdf", "faulty.docx", "faulty.html")


def write(name, document):
    (FROZEN / name).write_text(json.dumps(document, indent=1, sort_keys=True) + "\n")


def profile_of(release):
    """The one that came with that release."""
    return "wcag-2.2-aa@{}.{}.0".format(*release.split("."))


def baseline():
    done = preflight("scan", *FAULTY, "--format", "json", cwd=ROOT / "examples")
    assert done.returncode == 1, done.stderr
    (FROZEN / f"baseline-{__version__}.json.gz").write_bytes(gzip.compress(done.stdout.encode(), mtime=0))
    with tempfile.TemporaryDirectory() as folder:
        preflight("baseline", *FAULTY, "--output", short := Path(folder, "short.json"), cwd=ROOT / "examples")
        (FROZEN / f"short-baseline-{__version__}.json.gz").write_bytes(gzip.compress(short.read_bytes(), mtime=0))


def finished_work(tenant, site):
    """Returns the paths that show it."""
    mine = f"project_id={tenant.project_id}"
    tenant.create("/v1/webhook-endpoints", url=f"{site.url}/hook")
    tenant.create("/v1/suppressions", reason="Sample", match={"rule_id": "pdf.title"})
    pack = tenant.create("/v1/rule-packs", name="Sample", rules={"pdf.language": {"severity": "minor"}})
    asset = tenant.asset_of(ROOT / "examples/faulty.pdf")
    legal = {"profiles": ["us-section-508-ict@latest"], "legal_context": {"jurisdiction": "US", "public_sector": True}}
    document = tenant.scan(asset, rule_pack_id=pack["id"], quality_gate={"block_on": ["critical"]}, **legal)
    verdict = {"requirement_id": "1.1.1", "verdict": "does_not_support"}
    ok(tenant.post(f"{document['links']['self']}/reviews", {"requirements": [verdict]}), 201)
    whole = tenant.scan({"type": "site", "url": site.url})
    refused = tenant.scan({"type": "url", "url": f"{site.url}/missing"})
    deliveries = f"/v1/webhook-deliveries?{mine}"
    tenant.poll(deliveries, lambda listed: all(each["status"] == "succeeded" for each in listed["data"]))
    links = [*document["links"].values(), *whole["links"].values(), refused["links"]["self"]]
    lists = [f"/v1/{name}?{mine}" for name in ("rule-packs", "suppressions", "webhook-endpoints")]
    return [*links, *lists, f"{document['links']['self']}/reviews"]


def watched_and_fixed(tenant, site):
    """Returns the paths that show them."""
    asset = {"type": "site", "url": site.url, "include_documents": True, "cookies": {"pass": "sample"}}
    monitor = tenant.create("/v1/monitors", **tenant.scan_body(asset, name="Sample", schedule="0 0 29 2 *"))
    tenant.wait(ok(tenant.post(monitor["links"]["runs"]), 202))
    tenant.poll(monitor["links"]["self"], lambda now: now["last_run"])
    fix, asked = tenant.fix(ROOT / "examples/faulty.pdf")
    ok(tenant.post(fix["links"]["answers"], {"answers": [{"id": asked["id"], "answer": "Beans"}]}), 202)
    tenant.poll(fix["links"]["self"], lambda now: now["status"] == "fixed")
    paths = [monitor["links"][name] for name in ("self", "items", "issues", "history")]
    return paths + [fix["links"][name] for name in ("self", "questions", "file", "evidence")]


def queued_fix(tenant, asset):
    source = {"project_id": tenant.project_id, "environment": tenant.environment, "upload_id": asset["upload_id"]}
    return ok(tenant.post("/v1/fixes", source), 202)["links"]["self"]


def answer_to(tenant, path):
    """Of a file, its digest."""
    response = tenant.get(path)
    is_file = "/reports/" in path or path.endswith(("/file", "/evidence"))
    return hashlib.sha256(response.content).hexdigest() if is_file else ok(response)


def dump(postgres, deployment, archive):
    """As an operator does it: the database with pg_dump, and the files beside it."""
    script = deployment.folder / "database.sql"
    postgres.run("pg_dump", deployment.settings["database_url"], "--no-owner", "--file", script)
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(script, script.name)
        tar.add(deployment.settings["data_dir"] / "blobs", "blobs")


def sample_data(postgres=None):
    name = f"data-{__version__}{'-postgresql' if postgres else ''}"
    routes = {"/": page('<img src="a.png" width="90" height="90">', ["/a.pdf"]), "/hook": Answer()}
    with tempfile.TemporaryDirectory() as folder, WebServer(routes) as site:
        settings = {"secret_key": SECRET_KEY, "egress_allow": site.host, "webhook_allow": site.host}
        settings |= {"database_url": postgres.new_database()} if postgres else {}
        with Deployment(Path(folder), **settings) as deployment:
            tenant, worker = deployment.tenant(deployment.serve("--no-worker")), deployment.worker()
            paths = watched_and_fixed(tenant, site) + finished_work(tenant, site)
            answers = {path: answer_to(tenant, path) for path in paths}
            ready = tenant.asset_of(ROOT / "examples/faulty.docx")
            worker.terminate()
            worker.wait()
            unchecked = tenant.store((ROOT / "examples/mended.docx").read_bytes(), DOCX)
            ok(tenant.complete(unchecked), 202)
            queued = [tenant.start(each)["links"]["self"] for each in (ready, {"type": "html", "html": page()})]
            fix = queued_fix(tenant, ready)
            role = ("--role", "owner", "--organization", tenant.organization_id)
            link = deployment.admin("users", "invite", OWNER, *role)["link"]
            Person(tenant.url, token=link.rpartition("/")[2]).send("join", {"name": "The owner", "password": PASSWORD})
            identity = {each: getattr(tenant, each) for each in ("organization_id", "project_id", "api_key")}
            (archive := FROZEN / f"{name}.tar.gz").unlink(missing_ok=True)
            if postgres:
                dump(postgres, deployment, archive)
            else:
                deployment.admin("backup", archive)
    expected = {"tenant": identity, "answers": answers, "queued_scans": queued, "queued_upload": unchecked}
    write(f"{name}.json", expected | {"queued_fix": fix, "written_at": time.time()})


if __name__ == "__main__":
    write(f"openapi-{__version__}.json", promises.openapi())
    write(f"names-{__version__}.json", promises.names())
    write(f"fingerprints-{__version__}.json", promises.fingerprints(profile_of(__version__)))
    baseline()
    sample_data()
    with Postgres() as server:
        sample_data(server)
