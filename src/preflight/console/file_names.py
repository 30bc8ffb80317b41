"""Names downloads after what was scanned."""

import re
from dataclasses import replace

from preflight.console.visit import Visit
from preflight.console.wording import name_of
from preflight.scans.reading import get_scan
from preflight.scans.results import Download


def file_name(visit: Visit, suffix: str, subject: str | None = None) -> str:
    scan = visit.fetch(get_scan, visit.path["scan_id"]).record
    words = re.findall(r"\w+", re.sub(r"^https?://", "", subject or name_of(scan)))
    return f"{'-'.join(words)[:80] or 'report'}-scan-{scan.sequence_number}{suffix}"


def named(visit: Visit, download: Download, suffix: str, subject: str | None = None) -> Download:
    return replace(download, file_name=file_name(visit, suffix, subject))
