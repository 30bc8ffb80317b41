"""People's choices to publish, to undo, and to look at the public address again."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field, StrictBool
from sqlalchemy import Select, select

from preflight.connections.records import UNDER_WAY, PublicationRecord, Skipped, Started
from preflight.connections.sources import address_of
from preflight.connections.tables import Connection, Publication
from preflight.fixes.reading import result_file
from preflight.fixes.records import OPEN
from preflight.fixes.tables import Fix
from preflight.inventory.inputs import Id, Ids
from preflight.inventory.items import ItemFilter, find_item, find_items, lock_inventory
from preflight.inventory.tables import Item, Version
from preflight.monitors.tables import Monitor
from preflight.platform.errors import Refusal, conflict, forbidden
from preflight.platform.ids import new_id
from preflight.platform.inputs import Input, ProjectId
from preflight.platform.runtime import Db
from preflight.platform.storage import Blob
from preflight.platform.urls import file_name_in
from preflight.publishing.jobs import LOOK, PUBLISH, UNDO
from preflight.publishing.reading import as_reader, can_undo, find_publication, present, publications_of
from preflight.standards.kinds import has_old_suffix, name_as
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit


class Publish(Input):
    even_if_open: StrictBool = Field(False, description="Publishes although a question is open.")
    web_version: StrictBool = Field(False, description="Also puts a PDF's web version beside it.")
    change_links: StrictBool = Field(
        False, description="For WordPress: uploads the copy as a new file, and points pages and posts at it."
    )


class PublishAll(Publish):
    project_id: ProjectId
    ids: Ids | None = Field(None, description="By default, every item that is ready and came by a connection.")
    monitor_id: Id | None = None


def publish_item(db: Db, actor: Actor, item_id: str, request: Publish) -> PublicationRecord:
    """A copy that is already published, or on its way, gives that publication."""
    reader = as_reader(actor)
    lock_inventory(db, actor.project_id)
    return present(_admit(db, actor, find_item(db, reader, item_id), request))


def publish_all(db: Db, actor: Actor, request: PublishAll) -> Started:
    actor.require("publish:write", request.project_id)
    lock_inventory(db, actor.project_id)
    wanted, started = ItemFilter(monitor_id=request.monitor_id), Started([], [])
    items = find_items(db, as_reader(actor), request.ids, wanted) if request.ids else ready_items(db, actor, wanted)
    for item in items:
        try:
            started.data.append(present(_admit(db, actor, item, request)))
        except Refusal as refusal:
            if refusal.status != 409:
                raise
            started.skipped.append(Skipped(item.id, item.url, refusal.code, refusal.message))
    return started


def _ready_by_connection(actor: Actor, wanted: ItemFilter) -> Select[Item]:
    connected = select(Monitor.id).where(Monitor.project_id == actor.project_id, Monitor.connection_id.is_not(None))
    return replace(wanted, stage="ready").query(as_reader(actor)).where(Item.monitor_id.in_(connected))


def ready_items(db: Db, actor: Actor, wanted: ItemFilter) -> Sequence[Item]:
    """Those that came by a connection, and whose fixed copy is not there yet."""
    items = db.scalars(_ready_by_connection(actor, wanted).order_by(Item.sort_name, Item.id))
    return [each for each in items.all() if is_unpublished(db, each)]


def has_connected_copies(db: Db, actor: Actor, wanted: ItemFilter) -> bool:
    return db.scalar(_ready_by_connection(actor, wanted).with_only_columns(Item.id).limit(1)) is not None


def is_unpublished(db: Db, item: Item) -> bool:
    """Whether it has a fixed copy, and a connection that does not have that yet."""
    try:
        _connection_of(db, item)
        return _same(db, item, _copy_of(db, item, Publish(even_if_open=True))[1], Publish()) is None
    except Refusal:
        return False


def undo_publication(db: Db, actor: Actor, publication_id: str) -> PublicationRecord:
    publication = find_publication(db, actor, publication_id, lock=True)
    if publication.undoing or publication.status == "undone":
        return present(publication)
    if not can_undo(publication):
        raise conflict(
            "publication_state_conflict", f"This publication is {publication.status}, and has nothing to undo."
        )
    later = (each for each in publications_of(db, publication.item_id) if each.id > publication.id)
    if any(each.status in (*UNDER_WAY, "published") for each in later):
        raise conflict("publication_state_conflict", "This item has been published again since. Undo that first.")
    publication.undoing, publication.undone_by = True, actor.id
    db.enqueue(UNDO, publication.id, turn=publication.organization_id)
    audit(db, actor, "publication.undo_requested", publication.id, item_id=publication.item_id)
    return present(publication)


def look_again(db: Db, actor: Actor, publication_id: str) -> PublicationRecord:
    publication = find_publication(db, actor, publication_id, lock=True)
    if publication.status != "published" or publication.undoing:
        raise conflict("publication_state_conflict", "Only what is published can be looked for at its public address.")
    publication.live = publication.live_message = None
    db.enqueue(LOOK, publication.id, -1, turn=publication.organization_id)
    audit(db, actor, "publication.check_requested", publication.id)
    return present(publication)


def _connection_of(db: Db, item: Item) -> Connection:
    monitor = db.get(Monitor, item.monitor_id) if item.monitor_id else None
    connection = db.get(Connection, monitor.connection_id) if monitor and monitor.connection_id else None
    # WordPress may keep its files anywhere, and is asked when the job runs.
    home = address_of(connection) if connection and connection.type == "folder" else ""
    if connection is None or not (item.url and item.url.startswith(home)):
        message = "This item did not come by a connection, so there is nowhere to publish it. Download its fixed copy."
        raise conflict("not_connected", message)
    return connection


def _copy_of(db: Db, item: Item, request: Publish) -> tuple[Fix, Blob]:
    fix = db.get(Fix, item.fix_id) if item.fix_id else None
    if fix and fix.status in OPEN:
        raise conflict("not_ready", "Its fixed copy is still being written. Wait until the fix has ended.")
    file = result_file(db, fix) if fix and item.present and not fix.deleting else None
    if not (fix and item.fix and file and (item.fix.copy_id or (fix.status == "unchanged" and request.web_version))):
        raise conflict("not_ready", "It has no fixed copy. Fix it first.")
    if item.fix.needs_person and not request.even_if_open:
        raise conflict("not_ready", "A question about it is open. Answer it, or publish with `even_if_open`.")
    return fix, file.blob


def _same(db: Db, item: Item, copy: Blob, request: Publish) -> Publication | None:
    """The publication that has done this already. If the original has come back since, none has."""
    latest = next((each for each in publications_of(db, item.id) if each.status in (*UNDER_WAY, "published")), None)
    if latest is None or latest.copy.sha256 != copy.sha256:
        return None
    if request.web_version and item.asset_type == "pdf" and not latest.with_web_version:
        return None
    if request.change_links and not latest.changes_links:
        return None
    has_come_back = latest.published_at and item.changed_at and item.changed_at > latest.published_at
    return None if has_come_back and _present_sha256(db, item) != copy.sha256 else latest


def _present_sha256(db: Db, item: Item) -> str:
    return db.get_one(Version, item.version_id).sha256


def _admit(db: Db, actor: Actor, item: Item, request: Publish) -> Publication:
    connection, (fix, copy) = _connection_of(db, item), _copy_of(db, item, request)
    request = request if item.is_document else Publish(even_if_open=request.even_if_open)
    if request.change_links and connection.type != "wordpress":
        raise conflict("not_connected", "Links can be changed only in WordPress. Publish it without `change_links`.")
    if request.change_links and actor.sections:
        raise forbidden("The links may be on other sections' pages. Ask someone who works on all of them.")
    same = _same(db, item, copy, request)
    if same and not same.undoing:
        return same
    if any(each.status in UNDER_WAY or each.undoing for each in publications_of(db, item.id)):
        raise conflict("publication_state_conflict", "It is being published, or taken back. Wait for that to end.")
    db.runtime.store.require_room()
    name = file_name_in(item.url or "")
    # One that is public would otherwise go on saying what the earlier copy said.
    standing = (each for each in publications_of(db, item.id) if each.status == "published")
    has_web_version = any(file.role == "web_version" for each in standing for file in each.files)
    publication = Publication(
        id=new_id("pub"),
        project_id=item.project_id,
        organization_id=actor.organization_id,
        environment=item.environment,
        item_id=item.id,
        url=item.url,
        connection_id=connection.id,
        fix_id=fix.id,
        status="queued",
        source_sha256=_present_sha256(db, item),
        copy=copy,
        modern_name=name_as(name, fix.asset_type) if item.is_document and has_old_suffix(name) else None,
        with_web_version=(request.web_version or has_web_version) and fix.asset_type == "pdf",
        changes_links=request.change_links,
        open_questions=item.fix.open_questions if item.fix else 0,
        created_by=actor.id,
    )
    db.create(publication)
    db.enqueue(PUBLISH, publication.id, turn=actor.organization_id)
    audit(db, actor, "publication.requested", publication.id, item_id=item.id, sha256=copy.sha256)
    return publication
