"""Records people's work as release 1.1.0b1 stored it. Run it in a checkout of that release, with that installed:

PYTHONPATH=. python PATH/TO/freeze_work.py
"""

import json
import tempfile
import time
from pathlib import Path

import lxml.html

from preflight import __version__
from tests.console.people import PASSWORD, Person
from tests.harness.backends import Postgres
from tests.harness.processes import Deployment
from tests.harness.tenant import DOCX, ok
from tests.harness.web import Answer, WebServer, page
from tests.monitors.estate import FAULTY, items_of, run, watch
from tests.release.freeze import OWNER, ROOT, SECRET_KEY, answer_to, dump

HERE = Path(__file__).parent


def ended(tenant, fix):
    return tenant.poll(fix["links"]["self"], lambda now: now["status"] not in ("queued", "running"))


def answer(tenant, fix, kind, text):
    asked = next(each for each in tenant.all(fix["links"]["questions"]) if each["kind"] == kind)
    return ok(tenant.post(fix["links"]["answers"], {"answers": [{"id": asked["id"], "answer": text}]}), 202)


def work(tenant, site, owner):
    """A monitor with a plan, a dismissal and a renamed document, and fixes that share an answer."""
    word = Answer((ROOT / "examples/faulty.docx").read_bytes(), media_type=DOCX)
    site.routes |= {"/": page(links=["/a.pdf", "/c.docx"]), "/a.pdf": FAULTY, "/c.docx": word}
    monitor = watch(tenant, site, sections=[{"name": "Files", "include": ["*.pdf"], "owner": "Front desk"}])
    first = run(tenant, monitor)
    plan = {"decision": "fix", "due": "2030-06-01", "note": "Ask the library"}
    ok(tenant.send("PATCH", f"{monitor['links']['items']}/{items_of(tenant, monitor)['/a.pdf']['id']}", json=plan))
    doubt = tenant.findings(first, outcome="needs_review")[0]
    decision = {"finding_id": doubt["id"], "decision": "dismiss", "note": "Seen"}
    ok(tenant.post(f"{first['links']['self']}/reviews", {"findings": [decision]}), 201)
    pdf, other = (ended(tenant, each) for each in ok(tenant.post(f"/v1/scans/{first['id']}/fixes", {}), 202)["data"])
    site.routes |= {"/": page(links=["/a.pdf", "/d.docx"]), "/d.docx": site.routes.pop("/c.docx")}
    run(tenant, monitor)
    ended(tenant, answer(tenant, pdf, "alt_text", "Beans in a jar"))
    key = lxml.html.fromstring(owner.open("review_tags", fix_id=pdf["id"]).text).xpath("//@data-key")[0]
    owner.send("edit_tags", {"page": 1, "keys": key, "action": "role", "value": "BlockQuote"}, fix_id=pdf["id"])
    ended(tenant, pdf)

    asset = tenant.asset_of(ROOT / "examples/faulty.pdf")
    scan = tenant.scan(asset, asset_key="The guide")
    verdict = {"requirement_id": "1.1.1", "verdict": "does_not_support"}
    ok(tenant.post(f"{scan['links']['self']}/reviews", {"requirements": [verdict]}), 201)
    source = {"project_id": tenant.project_id, "environment": tenant.environment, "upload_id": asset["upload_id"]}
    heir = ended(tenant, ok(tenant.post("/v1/fixes", source), 202))
    paths = [monitor["links"][name] for name in ("self", "items", "issues", "history")]
    paths += [each["links"][name] for each in (pdf, heir) for name in ("self", "questions", "file", "evidence")]
    paths += [f"/v1/scans/{heir['scan_id']}", f"{first['links']['self']}/reviews"]
    return {path: answer_to(tenant, path) for path in paths}, {"site": pdf, "heir": heir, "interrupted": other}


def sample(postgres=None):
    name = f"work-{__version__}{'-postgresql' if postgres else ''}"
    with tempfile.TemporaryDirectory() as folder, WebServer() as site:
        settings = {"secret_key": SECRET_KEY, "egress_allow": site.host, "rate_limit": 0}
        settings |= {"database_url": postgres.new_database()} if postgres else {}
        with Deployment(Path(folder), **settings) as deployment:
            tenant, worker = deployment.tenant(deployment.serve("--no-worker")), deployment.worker()
            role = ("--role", "owner", "--organization", tenant.organization_id)
            token = deployment.admin("users", "invite", OWNER, *role)["link"].rpartition("/")[2]
            owner = Person(tenant.url, project_id=tenant.project_id, token=token)
            owner.send("join", {"name": "The owner", "password": PASSWORD})
            answers, fixes = work(tenant, site, owner)
            # Its round is written, and the scan of its result is still to come.
            path = answer(tenant, fixes["interrupted"], "link_text", "The list of seeds")["links"]["self"]
            while ok(tenant.get(path))["scan_id"] in (None, fixes["interrupted"]["scan_id"]):
                pass
            worker.kill()
            assert ok(tenant.get(path))["status"] == "running"
            (archive := HERE / f"{name}.tar.gz").unlink(missing_ok=True)
            dump(postgres, deployment, archive) if postgres else deployment.admin("backup", archive)
    identity = {each: getattr(tenant, each) for each in ("organization_id", "project_id", "api_key")}
    expected = {"tenant": identity, "answers": answers, "fixes": {key: each["id"] for key, each in fixes.items()}}
    (HERE / f"{name}.json").write_text(json.dumps(expected | {"written_at": time.time()}, sort_keys=True) + "\n")


if __name__ == "__main__":
    sample()
    with Postgres() as server:
        sample(server)
