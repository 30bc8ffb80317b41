"""The work that creating or cancelling a scan sets off. Each job takes the scan's id."""

from preflight.platform.jobs import Job

SCAN_DOCUMENT = Job("scans.document", "documents")
SCAN_PAGE = Job("scans.page", "web")
DISCOVER_SITE = Job("sites.discover", "site-pages")
FINISH_SITE = Job("sites.finish", "chores")
RECORD_RUN = Job("monitors.record-run", "chores")
