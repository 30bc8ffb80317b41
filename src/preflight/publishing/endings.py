"""What is written when a publication or its undo ends: the audit entry, the event and the signed evidence."""

from sqlalchemy import update

from preflight import __version__
from preflight.connections.tables import Publication
from preflight.inventory.items import lock_inventory
from preflight.inventory.tables import Version
from preflight.platform import clock, serial
from preflight.platform.runtime import Db
from preflight.reports.evidence import parse, sign
from preflight.scans.signing_keys import current_key
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit
from preflight.webhooks.events import emit

_IN_EVIDENCE = ["item_id", "project_id", "connection_id", "fix_id", "url", "status", "files", "open_questions"]
_IN_EVIDENCE += ["live", "live_checked_at", "published_at", "undone_at"]


def lock_publication(db: Db, known: Publication) -> Publication | None:
    lock_inventory(db, known.project_id)
    return db.lock(Publication, known.id)


def announce(db: Db, publication: Publication, outcome: str, by: str) -> None:
    code = publication.failure.code if publication.failure else None
    actor = Actor(by, publication.organization_id, publication.project_id)
    files = serial.plain(publication.files)
    audit(db, actor, f"publication.{outcome}", publication.id, item_id=publication.item_id, files=files, failure=code)
    event = {"publication_id": publication.id, "item_id": publication.item_id, "status": publication.status}
    event |= {"by": by, "retrieval_url": f"/v1/publications/{publication.id}"}
    data = {**event, "failure": code}
    emit(db, publication.project_id, publication.environment, "publication.completed", publication.item_id, data)
    if publication.status != "refused":
        seal(db, publication)
        copy = update(Version).filter_by(item_id=publication.item_id, sha256=publication.copy.sha256)
        db.change(copy.values(published_at=publication.published_at if publication.status == "published" else None))


def seal(db: Db, publication: Publication) -> None:
    manifest = {name: getattr(publication, name) for name in _IN_EVIDENCE} | {
        "type": "publication",
        "publication_id": publication.id,
        "version": __version__,
        "created_at": clock.now(),
        "published_by": publication.created_by,
        "undone_by": publication.undone_by if publication.status == "undone" else None,
        "artifacts": [
            {"format": it.role, "sha256": it.sha256, "size_bytes": it.size_bytes} for it in publication.files
        ],
    }
    publication.evidence = sign(parse(serial.encode(manifest)), current_key(db))
