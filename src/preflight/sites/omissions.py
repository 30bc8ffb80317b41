"""Why a URL that a crawl met is listed without being scanned."""

from preflight.reports.model import Failure
from preflight.sites.bounds import SiteWarning

DOCUMENT_NOT_SCANNED = Failure(
    "document_not_scanned", "This is a linked document. To check it, scan with documents included.", "discovery"
)
EXTERNAL_DOCUMENT = Failure(
    "external_document", "This document is on another site. Name that site as a document origin.", "discovery"
)
SIGN_OUT_LINK = Failure("sign_out_link", "Opening this would sign the scan out.", "discovery")
HELD_BACK_LINK = Failure(
    "link_held_back",
    "Opening this while signed in could change something. If it is safe to read, list it in `explore_fetches`.",
    "discovery",
)
ARCHIVE_NOT_SCANNED = Failure(
    "archive_not_scanned",
    "Tag and author archives are only sampled. To check them all, set `include` to *, /tag and /author.",
    "discovery",
)
DISALLOWED = Failure("robots_disallowed", "The site's robots.txt disallows this address.", "discovery")
# The warning under which reports name the addresses of each code.
WARNING_OF_DOCUMENT: dict[str, SiteWarning] = {
    DOCUMENT_NOT_SCANNED.code: "documents_not_scanned",
    EXTERNAL_DOCUMENT.code: "external_documents_not_scanned",
    "unsupported_document": "unsupported_documents",
}
WARNING_OF: dict[str, SiteWarning] = {
    **WARNING_OF_DOCUMENT,
    HELD_BACK_LINK.code: "links_held_back",
    ARCHIVE_NOT_SCANNED.code: "archives_sampled",
}


def unsupported_document(why: str) -> Failure:
    return Failure("unsupported_document", why, "discovery")
