"""What the inventory's tests do again and again, through the API."""

from datetime import timedelta

from preflight.platform import clock
from preflight.retention import sweeps
from tests.docx import builder
from tests.harness.tenant import DOCX, ok
from tests.harness.web import Answer


def letter(words="Seeds", pictures=1):
    """A Word file with a fault that needs an answer. All such files have the same picture."""
    return builder.docx(builder.heading(words), *[builder.p(builder.picture())] * pictures)


def served(data):
    return Answer(data, media_type=DOCX)


def items(tenant, **filters):
    """By the last part of their names."""
    return {each["name"].rpartition("/")[2]: each for each in tenant.all("/v1/items", **filters)}


def uploaded(tenant, data, name="letter.docx", media_type=DOCX, **fields):
    return {"type": "upload", "upload_id": tenant.upload(data, media_type, file_name=name, **fields)["id"]}


def settled(tenant, fix):
    return tenant.poll(f"/v1/fixes/{fix['id']}", lambda now: now["status"] not in ("queued", "running"))


def fix_of(tenant, item):
    return settled(tenant, ok(tenant.post(f"/v1/items/{item['id']}/fixes"), 202))


def fix_upload(tenant, asset):
    body = {"project_id": tenant.project_id, "environment": tenant.environment, "upload_id": asset["upload_id"]}
    return settled(tenant, ok(tenant.post("/v1/fixes", body), 202))


def question(tenant, fix, kind="alt_text", **filters):
    return next(each for each in tenant.all(fix["links"]["questions"], **filters) if each["kind"] == kind)


def say(tenant, fix, asked, text, **more):
    return tenant.post(fix["links"]["answers"], {"answers": [{"id": asked["id"], "answer": text}]} | more)


def answer(tenant, fix, asked, text):
    return settled(tenant, ok(say(tenant, fix, asked, text), 202))


def patch(tenant, path, **body):
    return tenant.send("PATCH", path, json=body)


def moment():
    return clock.now().isoformat()


def days_pass(service, monkeypatch, days):
    """Call it while no fix is under way."""
    monkeypatch.setattr(clock, "offset", clock.offset + timedelta(days=days))
    monkeypatch.setattr(sweeps, "ORPHAN_AGE", timedelta(hours=1))
    sweeps.sweep_expired(service.bench)
    sweeps.sweep_orphans(service.bench)
    # The store's own clock has not moved, so the worker's sweep would take each new file for an old one.
    monkeypatch.setattr(sweeps, "ORPHAN_AGE", clock.offset + timedelta(days=1))


def adds_up(before, now):
    gains, losses = ("new", "returned", "confirmed"), ("fixed", "removed", "set_aside")
    total = before["open_failures"] + sum(now[each] for each in gains) - sum(now[each] for each in losses)
    return total == now["open_failures"]
