"""Finding and listing publications. An actor sees those of the items that they see."""

from dataclasses import replace

from sqlalchemy import select

from preflight.connections.records import PublicationRecord
from preflight.connections.tables import Publication
from preflight.inventory.items import ItemFilter, find_item, lock_inventory
from preflight.inventory.tables import Item
from preflight.platform.errors import conflict
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.tenants.access import Actor


def as_reader(actor: Actor) -> Actor:
    """Who may publish may see the items that they publish."""
    actor.require("publish:write")
    return replace(actor, scopes=actor.scopes | {"scans:read"})


def find_publication(db: Db, actor: Actor, publication_id: str, *, lock: bool = False) -> Publication:
    reader = as_reader(actor)
    if lock:
        lock_inventory(db, actor.project_id)
    publication = actor.find(db, Publication, publication_id, "publication", lock=lock)
    find_item(db, reader, publication.item_id)
    return publication


def get_publication(db: Db, actor: Actor, publication_id: str) -> PublicationRecord:
    return present(find_publication(db, actor, publication_id))


def list_publications(
    db: Db, actor: Actor, project_id: str, page: PageRequest, item_id: str | None = None
) -> Page[PublicationRecord]:
    """Newest first."""
    actor.require_listing("publish:write", project_id)
    seen = ItemFilter().query(as_reader(actor)).with_only_columns(Item.id).where(Item.id == Publication.item_id)
    query = select(Publication).where(Publication.project_id == project_id, seen.exists())
    query = query.where(Publication.item_id == item_id) if item_id else query
    return paginate(db, query, (Publication.id,), page, present, descending=True)


def get_evidence(db: Db, actor: Actor, publication_id: str) -> bytes:
    if evidence := find_publication(db, actor, publication_id).evidence:
        return evidence
    raise conflict("publication_state_conflict", "Nothing has been published, so there is no evidence.")


def publications_of(db: Db, item_id: str) -> list[Publication]:
    """Newest first."""
    return list(db.scalars(select(Publication).filter_by(item_id=item_id).order_by(Publication.id.desc())))


def is_of_page(db: Db, publication: Publication) -> bool:
    return db.scalar(select(Item.editor_url).where(Item.id == publication.item_id)) is not None


def can_undo(publication: Publication) -> bool:
    """One that was refused still has files if its connection broke off in mid-write."""
    return publication.status in ("published", "refused") and bool(publication.files) and not publication.undoing


def present(publication: Publication) -> PublicationRecord:
    names = PublicationRecord.__dataclass_fields__.keys() - {"can_undo"}
    return PublicationRecord(**{name: getattr(publication, name) for name in names}, can_undo=can_undo(publication))
