"""The Python client of 1.0 refuses an asset type that it does not know, so its lists hold none."""

from dataclasses import replace

from preflight.api.call import Call
from preflight.platform.paging import Page
from preflight.reports.model import PageRecord, ScanRecord

_KNOWN_TYPES = ("pdf", "docx", "url", "html")


def _is_first_client(call: Call) -> bool:
    return call.request.headers.get("user-agent", "").startswith("preflight-client/1.0.")


def readable_scans(call: Call, scans: Page[ScanRecord]) -> Page[ScanRecord]:
    if not _is_first_client(call):
        return scans
    return Page([each for each in scans.data if each.asset_type in _KNOWN_TYPES], scans.next_cursor)


def readable_pages(call: Call, pages: Page[PageRecord]) -> Page[PageRecord]:
    """1.0 listed linked slides and sheets with the type of a page."""
    if not _is_first_client(call):
        return pages
    known = [each if each.asset_type in _KNOWN_TYPES else replace(each, asset_type="url") for each in pages.data]
    return Page(known, pages.next_cursor)
