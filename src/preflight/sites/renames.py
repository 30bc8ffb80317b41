"""The one way to notice that a monitor's document was only renamed. It then keeps its item and its fingerprints."""

from dataclasses import dataclass

from sqlalchemy import select

from preflight.inventory.identity import Address, item_at
from preflight.inventory.tables import Item
from preflight.pipeline.fetching import Fetcher
from preflight.platform.failures import FetchFailure, ScanFailure
from preflight.platform.runtime import Runtime
from preflight.platform.urls import origin_of
from preflight.scans.sightings import origin_of_scan
from preflight.scans.tables import Scan
from preflight.sites.tables import SitePage

_COPIES_TRIED = 5


@dataclass(frozen=True, slots=True)
class Past:
    # Its scope until now, if that was another.
    renamed_from: str | None = None
    # The scope that its fingerprints were made with, if that is another.
    known_as: str | None = None


def past_of(runtime: Runtime, fetcher: Fetcher, scan: Scan, url: str, scope: str, sha256: str) -> Past:
    same = select(Item).filter_by(sha256=sha256, project_id=scan.project_id, monitor_id=scan.monitor_id, deleting=False)
    with runtime.read() as db:
        if item := item_at(db, origin_of_scan(scan), Address(url, url, scope)):
            return Past(None, item.known_as if item.known_as not in ("", scope) else None)
        copies = db.scalars(same.order_by(Item.present.desc(), Item.id).limit(_COPIES_TRIED)).all()
        claims = select(SitePage.renamed_from).filter_by(scan_id=scan.id, sha256=sha256)
        claimed = set(db.scalars(claims)) if copies else set()
    for each in (each for each in copies if each.scope not in claimed):
        # The site may have moved to another host since.
        if _has_left(fetcher, each.scope if "://" in each.scope else origin_of(url) + each.scope, url):
            return Past(each.scope, each.known_as or each.scope)
    return Past()


def _has_left(fetcher: Fetcher, old_url: str, new_url: str) -> bool:
    try:
        return fetcher.get(old_url, 1).url == new_url
    except ScanFailure as failure:
        return isinstance(failure, FetchFailure) and failure.http_status in (404, 410)
