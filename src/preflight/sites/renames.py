"""Follows a document that was only renamed, so that in a monitor's runs it keeps its fingerprints."""

from dataclasses import dataclass

from sqlalchemy import select

from preflight.pipeline.fetching import Fetcher
from preflight.platform.failures import FetchFailure, ScanFailure
from preflight.platform.runtime import Runtime
from preflight.sites.tables import SitePage
from preflight.sites.territory import key_of

_COPIES_TRIED = 5


@dataclass(frozen=True, slots=True)
class Past:
    # Its scope in the baseline, if that was another.
    renamed_from: str | None = None
    # The scope that its fingerprints were made with, if that is another.
    known_as: str | None = None


def past_of(runtime: Runtime, fetcher: Fetcher, baseline_id: str, scope: str, sha256: str) -> Past:
    earlier = select(SitePage).where(SitePage.scan_id == baseline_id, SitePage.status == "completed")
    with runtime.read() as db:
        if same_place := db.scalar(earlier.where(SitePage.scope_key == key_of(scope))):
            return Past(None, same_place.known_as)
        copies = db.scalars(earlier.where(SitePage.sha256 == sha256).order_by(SitePage.url).limit(_COPIES_TRIED)).all()
    for each in copies:
        if _is_gone(fetcher, each.url):
            return Past(each.present().scope, each.known_as or each.present().scope)
    return Past()


def _is_gone(fetcher: Fetcher, url: str) -> bool:
    try:
        fetcher.get(url, 1)
    except ScanFailure as failure:
        return isinstance(failure, FetchFailure) and failure.http_status in (404, 410)
    return False
