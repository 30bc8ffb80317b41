"""The outlines of the PDF pages on which findings lie."""

from sqlalchemy import select

from preflight.assessment.records import Finding
from preflight.engines.contract import PageLayout
from preflight.platform.runtime import Db
from preflight.scans.tables import ScanDetail
from preflight.sites.tables import SitePage


def layouts_around(db: Db, scan_id: str, finding: Finding) -> list[PageLayout]:
    """Of the finding's document, which a site may have linked. The caller may read the scan."""
    if finding.page:
        return db.scalar(select(SitePage.layouts).where(SitePage.id == finding.page.id)) or []
    return db.scalar(select(ScanDetail.layouts).where(ScanDetail.scan_id == scan_id)) or []
