"""Notices that many known addresses suddenly show one page, as they do while a site is down for maintenance."""

from collections import defaultdict

from sqlalchemy import select

from preflight.assessment.changes import content_of
from preflight.inventory.tables import Item
from preflight.pipeline.stand_ins import STAND_IN
from preflight.platform.runtime import Db
from preflight.reports.model import Failure
from preflight.scans.tables import Scan
from preflight.sites.tables import SitePage

# Fewer pages than this may well be edited to be alike.
_MANY = 5


def stand_ins_of(db: Db, scan: Scan) -> dict[str, Failure]:
    """By the id of the page."""
    ours = Item.monitor_id == scan.monitor_id if scan.monitor_id else Item.asset_id == scan.asset_id
    seen = select(Item.scope_key, Item.content_digest, Item.is_document).where(ours, Item.content_digest.is_not(None))
    seen = seen.filter_by(project_id=scan.project_id, environment=scan.environment, present=True)
    known = {key: (content_of(digest), is_document) for key, digest, is_document in db.execute(seen)}
    columns = (
        SitePage.id,
        SitePage.number,
        SitePage.url,
        SitePage.url_key,
        SitePage.final_url,
        SitePage.content_digest,
    )
    pages = db.execute(select(*columns).filter_by(scan_id=scan.id, asset_type="url")).all() if known else []
    # Of several addresses that lead to one page, only one is scanned.
    shown_at = {each.final_url: content_of(each.content_digest) for each in pages if each.content_digest}
    changed = defaultdict(list)
    for page in pages:
        shown = content_of(page.content_digest) or shown_at.get(page.final_url)
        if shown and page.url_key in known and known[page.url_key][0] != shown:
            changed[shown].append(page)
    known_pages = sum(not is_document for _, is_document in known.values())
    found: dict[str, Failure] = {}
    for group in changed.values():
        before = len({known[each.url_key][0] for each in group})
        has_home = any(each.number == 1 for each in group)
        # Pages that are merged into one redirect to it, and that may be any number of them.
        stayed = sum(each.final_url in (None, each.url) for each in group)
        if (before >= 2 and has_home and 2 * len(group) >= known_pages) or min(before, stayed) >= _MANY:
            message = f"{len(group):,} addresses that showed different pages now show one, as during maintenance."
            found |= dict.fromkeys((each.id for each in group), Failure(STAND_IN, message, "fetching"))
    return found
