"""The bounds of a site scan, and the stable warning that says when each was met."""

from datetime import timedelta
from typing import Literal

from preflight.engines.contract import Limitation

MAX_ROBOTS_BYTES = 512_000
MAX_CRAWL_DELAY_SECONDS = 60
MAX_SITEMAPS = 1000
MAX_SITEMAP_DEPTH = 5
MAX_SITEMAP_BYTES = 52_428_800
# More than real addresses can have in that many bytes.
MAX_SITEMAP_TAGS = 3_000_000
MAX_ALL_SITEMAP_BYTES = 10 * MAX_SITEMAP_BYTES
MAX_LINK_DEPTH = 50
MAX_LINKED_VARIANTS = 50
MAX_LISTED_VARIANTS = 5000
MAX_REFERRERS = 20
# Of the pages of one calendar that link each other. A scan with few pages spends a quarter of them at most.
MAX_CALENDAR_PAGES = 50
# Of WordPress's tag archives, and of its author archives.
MAX_ARCHIVE_PAGES = 10
MAX_LISTED_ONLY = 25_000
ROBOTS_LIFETIME = timedelta(hours=24)

SiteWarning = Literal[
    "max_pages_reached",
    "max_documents_reached",
    "credits_exhausted",
    "link_depth_reached",
    "sitemap_count_reached",
    "sitemap_depth_reached",
    "sitemap_bytes_reached",
    "deadline_reached",
    "query_variants_capped",
    "links_held_back",
    "sitemap_unreadable",
    "sitemap_entries_ignored",
    "robots_disallowed",
    "crawl_delay_capped",
    "origin_redirected",
    "hash_routes_not_followed",
    "documents_not_scanned",
    "external_documents_not_listed",
    "external_documents_not_scanned",
    "unsupported_documents",
    "document_list_capped",
    "calendar_capped",
    "archives_sampled",
    "endless_paths_capped",
]

# Those that cut the site short make the result `incomplete`.
_CUT_SHORT: dict[SiteWarning, str] = {
    "max_pages_reached": "The site has more pages than this scan's page limit. Raise it, or scan the site in parts.",
    "max_documents_reached": "The site links more documents than this scan's page limit. Raise it, or leave some out.",
    "credits_exhausted": "The month's credits did not cover all pages. Ask the operator for more.",
    "link_depth_reached": f"Links more than {MAX_LINK_DEPTH} steps deep were not followed. If they lead into an "
    "endless calendar, leave its path out of the scan.",
    "sitemap_count_reached": f"Only the first {MAX_SITEMAPS} sitemaps were read.",
    "sitemap_depth_reached": f"Sitemap indexes nested more than {MAX_SITEMAP_DEPTH} deep were not read.",
    "sitemap_bytes_reached": "A sitemap over 50 MiB, or sitemaps over 500 MiB in all, were read in part.",
    "deadline_reached": "Seven days passed, and the unfinished pages were cancelled.",
    "query_variants_capped": "Many URLs differ only in their query string. For each path, the scan took at most "
    f"{MAX_LINKED_VARIANTS} from links and {MAX_LISTED_VARIANTS:,} from sitemaps. List them in a sitemap if they are "
    "pages of their own, or else leave them out with a pattern such as /search?*.",
    "links_held_back": "The scan was signed in, so it did not open links that could change something. List those that "
    "are safe to read in `explore_fetches` or in a sitemap, and leave the others out with `exclude`.",
    "archives_sampled": f"Only {MAX_ARCHIVE_PAGES} pages of WordPress's tag archives and {MAX_ARCHIVE_PAGES} of its "
    "author archives were scanned, since they mostly repeat the posts. To check the others, set `include` to *, /tag "
    "and /author. To do without them, `exclude` /tag and /author, or /?tag=* and /?author=*.",
}
_NOTED: dict[SiteWarning, str] = {
    "sitemap_unreadable": "A sitemap could not be fetched, was incomplete, or is not in the encoding that it declares "
    "(UTF-8 if it declares none), so links were followed as well.",
    "sitemap_entries_ignored": "Some sitemap entries were not valid URLs of this site, and were left out.",
    "robots_disallowed": "Pages that robots.txt disallows were left out.",
    "crawl_delay_capped": f"robots.txt asks for a longer Crawl-delay than the {MAX_CRAWL_DELAY_SECONDS} seconds used.",
    "origin_redirected": "The URL redirects to another origin, which was scanned in its place.",
    # Only a crawl that 1.0.0b1 began has this one.
    "hash_routes_not_followed": "Links to routes such as #/cart were not followed. Scan each as a URL.",
    "documents_not_scanned": "Linked documents were not scanned. To check them, scan with documents included.",
    # Only a crawl that 1.0.0b1 began has this one.
    "external_documents_not_listed": "Documents on other sites are neither listed nor scanned.",
    "external_documents_not_scanned": "Documents on other sites were not scanned. Name those sites as document "
    "origins to check them.",
    "unsupported_documents": "Documents in formats that this scan cannot read were not scanned. Check them by hand, "
    "or save them in a current format.",
    "document_list_capped": f"Of the documents that were not scanned, only {MAX_LISTED_ONLY:,} are listed.",
    "calendar_capped": "Only some pages of a calendar were scanned, since they differ only in their date.",
    "endless_paths_capped": "Links whose path keeps repeating itself were not followed. A relative link "
    "on the site is probably wrong.",
}


def cuts_short(warning: str) -> bool:
    return warning in _CUT_SHORT


def limitation_of(warning: str, names: tuple[str, ...] = ()) -> Limitation:
    messages: dict[str, str] = {str(code): text for code, text in (_CUT_SHORT | _NOTED).items()}
    return Limitation(warning, messages[warning], incomplete=cuts_short(warning), names=names)
