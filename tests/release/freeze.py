"""Records this version's promises, for later versions to be tested against: `python -m tests.release.freeze`."""

import hashlib
import json
import tempfile
import time
from pathlib import Path

from preflight import __version__
from tests.conftest import ROOT
from tests.console.people import PASSWORD, Person
from tests.harness.processes import Deployment
from tests.harness.tenant import DOCX, ok
from tests.harness.web import Answer, WebServer, page
from tests.release import promises
from tests.release.promises import FROZEN

# Public, and good for this sample alone.
SECRET_KEY = "the secret key of the sample data"
OWNER = "owner@example.org"


def write(name, document):
    (FROZEN / name).write_text(json.dumps(document, indent=1, sort_keys=True) + "\n")


def extend(name, entries):
    earlier = json.loads((FROZEN / name).read_text()) if (FROZEN / name).exists() else []
    write(name, sorted({*earlier, *entries}))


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


def sample_data():
    routes = {"/": page('<img src="a.png" width="90" height="90">', ["/a.pdf"]), "/hook": Answer()}
    with tempfile.TemporaryDirectory() as folder, WebServer(routes) as site:
        settings = {"secret_key": SECRET_KEY, "egress_allow": site.host, "webhook_allow": site.host}
        with Deployment(Path(folder), **settings) as deployment:
            tenant, worker = deployment.tenant(deployment.serve("--no-worker")), deployment.worker()
            answers = {}
            for path in finished_work(tenant, site):
                response = tenant.get(path)
                answers[path] = hashlib.sha256(response.content).hexdigest() if "/reports/" in path else ok(response)
            ready = tenant.asset_of(ROOT / "examples/faulty.docx")
            worker.terminate()
            worker.wait()
            unchecked = tenant.store((ROOT / "examples/mended.docx").read_bytes(), DOCX)
            ok(tenant.complete(unchecked), 202)
            queued = [tenant.start(each)["links"]["self"] for each in (ready, {"type": "html", "html": page()})]
            role = ("--role", "owner", "--organization", tenant.organization_id)
            link = deployment.admin("users", "invite", OWNER, *role)["link"]
            Person(tenant.url, token=link.rpartition("/")[2]).send("join", {"name": "The owner", "password": PASSWORD})
            identity = {name: getattr(tenant, name) for name in ("organization_id", "project_id", "api_key")}
            (FROZEN / f"data-{__version__}.tar.gz").unlink(missing_ok=True)
            deployment.admin("backup", FROZEN / f"data-{__version__}.tar.gz")
    expected = {"tenant": identity, "answers": answers, "queued_scans": queued, "queued_upload": unchecked}
    write(f"data-{__version__}.json", expected | {"written_at": time.time()})


if __name__ == "__main__":
    write("openapi.json", promises.openapi())
    extend("names.json", promises.names())
    extend("fingerprints.json", promises.fingerprints())
    sample_data()
