"""Asks what the public gets after a publication, and only then brings the item's issues up to date."""

from preflight.connections.reading import is_private
from preflight.connections.records import Live, PublishedFile
from preflight.connections.tables import Publication
from preflight.engines.intake.contract import MAX_DOCUMENT_BYTES
from preflight.inventory.tables import Item
from preflight.monitors.requests import stored_sign_in
from preflight.monitors.second_looks import look_at_item
from preflight.pipeline.sources import File
from preflight.platform import clock
from preflight.platform.content import sha256_of
from preflight.platform.failures import FetchFailure, ScanFailure
from preflight.platform.jobs import Handler
from preflight.platform.runtime import Db
from preflight.publishing.endings import lock_publication, seal
from preflight.publishing.jobs import LOOK
from preflight.publishing.posts import live_state
from preflight.publishing.reading import is_of_page, publications_of
from preflight.scans.examiners import visitor_of
from preflight.scans.tables import Target
from preflight.workbench import Workbench

# The seconds between looks while the public does not get the copy.
PAUSES = (60, 600, 3600, 6 * 3600, *[24 * 3600] * 7)
RUN_PAUSE = 15
_STALE = (
    "The file was replaced, but its public address still gives the old one. A cache in front of the site is stale. "
    "Clear it for this address, or wait for it to expire."
)
_OTHER = "The public address gives something else than the fixed copy. Check the connection's address, and any cache."
_NOT_FOUND = (
    "The file was written, but its public address says that there is no such file. Check the connection's address."
)


def look(bench: Workbench, publication_id: str, earlier_looks: int) -> None:
    """A look that a person asked for has -1, and is not repeated."""
    with bench.runtime.read() as db:
        if (publication := db.get(Publication, publication_id)) is None or publication.undoing:
            return
        later = [each for each in publications_of(db, publication.item_id) if each.id > publication.id]
        is_page = is_of_page(db, publication)
    is_latest, file = all(each.status != "published" for each in later), publication.files[0]
    if publication.status == "undone":
        holds, wait = file.replaced, None
    else:
        live, message = _ask(bench, publication, file)
        holds = file.sha256 if live in ("confirmed", "not_public") else None
        wait = PAUSES[earlier_looks] if not holds and is_latest and 0 <= earlier_looks < len(PAUSES) else None
    if holds and is_latest and file.role == "fixed_copy":
        held = None if is_page else File(bench.runtime.store.content(publication.blob(holds)))

        def is_wanted(db: Db) -> bool:
            now = publications_of(db, publication.item_id)
            ours = [each.status for each in now if each.id == publication.id and not each.undoing]
            return ours == [publication.status] and all(
                it.status != "published" for it in now if it.id > publication.id
            )

        if not look_at_item(bench, publication.item_id, held, is_wanted):
            wait, earlier_looks = RUN_PAUSE, earlier_looks - 1
    with bench.runtime.write() as db:
        if (current := lock_publication(db, publication)) is None or current.status != publication.status:
            return
        if current.status == "published":
            current.live, current.live_message, current.live_checked_at = live, message, clock.now()
            current.awaited = current.awaited and live not in ("confirmed", "not_found")
            seal(db, current)
        if wait:
            db.enqueue(LOOK, current.id, earlier_looks + 1, turn=current.organization_id, delay=wait)


def _ask(bench: Workbench, publication: Publication, file: PublishedFile) -> tuple[Live, str | None]:
    """As any visitor asks, so that a cache answers as it would answer them."""
    if is_private(file.url):
        return "not_public", None
    with bench.runtime.read() as db:
        item = db.get(Item, publication.item_id)
        target = Target(file.url, monitor_id=item.monitor_id if item else None)
        sign_in = stored_sign_in(db, target)
    try:
        with visitor_of(bench, target, sign_in) as examiner:
            examiner.sign_in(file.url)
            body = examiner.fetcher.get(file.url, MAX_DOCUMENT_BYTES).body
        if item and item.editor_url:
            return live_state(bench, publication, body)
    except ScanFailure as failure:
        if isinstance(failure, FetchFailure) and failure.http_status in (404, 410):
            return "not_found", _NOT_FOUND
        return "unreachable", f"The file was written, but its public address could not be fetched. {failure.message}"
    if (digest := sha256_of(body)) == file.sha256:
        return "confirmed", None
    return (
        ("stale_cache", _STALE) if digest in (file.replaced, publication.source_sha256) else ("other_content", _OTHER)
    )


def _give_up(bench: Workbench, publication_id: str, _earlier_looks: int) -> None:
    with bench.runtime.write() as db:
        publication = db.get(Publication, publication_id)
        if publication and publication.status == "published" and publication.live not in ("confirmed", "not_public"):
            publication.live = publication.live or "unreachable"
            publication.live_message = "The look at it stopped unexpectedly. The monitor's next run will check it."


HANDLERS = [Handler(LOOK, look, _give_up)]
