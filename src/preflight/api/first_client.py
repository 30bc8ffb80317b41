"""The Python client of 1.0 refuses an asset type that it does not know, so its lists hold none."""

from dataclasses import replace

from preflight.api.call import Call
from preflight.assessment.records import FIRST_RELEASE_TYPES
from preflight.platform.paging import Page
from preflight.reports.model import PageRecord, ScanRecord


def _is_first_client(call: Call) -> bool:
    return call.request.headers.get("user-agent", "").startswith("preflight-client/1.0.")


def readable_scans(call: Call, scans: Page[ScanRecord]) -> Page[ScanRecord]:
    if not _is_first_client(call):
        return scans
    return Page([each for each in scans.data if each.asset_type in FIRST_RELEASE_TYPES], scans.next_cursor)


def readable_pages(call: Call, pages: Page[PageRecord]) -> Page[PageRecord]:
    """1.0 listed linked slides and sheets with the type of a page."""
    if not _is_first_client(call):
        return pages
    known = [each if each.asset_type in FIRST_RELEASE_TYPES else replace(each, asset_type="url") for each in pages.data]
    return Page(known, pages.next_cursor)
