"""A ZIP of fixed files, laid out by their paths on the site."""

import re
import shutil
import zipfile
from pathlib import PurePosixPath
from typing import IO
from urllib.parse import unquote, urlsplit

from sqlalchemy import select

from preflight.fixes.reading import present, visible_to
from preflight.fixes.tables import Fix
from preflight.platform.runtime import Runtime
from preflight.reports.csv_report import write_table
from preflight.scans.reading import find_scan
from preflight.scans.sources import kept
from preflight.tenants.access import Actor

INDEX = "index.csv"
_COLUMNS = ("file", "source", "status", "failures_before", "failures_after", "open_questions", "linked_from")
_UNSAFE = re.compile(r'[\x00-\x1f\\:*?"<>|]')


def archive_of(runtime: Runtime, actor: Actor, scan_id: str | None) -> IO[bytes]:
    """The index lists every fix, with or without a file. The caller closes the archive."""
    actor.require("reports:read")
    with runtime.read() as db:
        wanted = visible_to(actor, find_scan(db, actor, scan_id).id if scan_id else None)
        fixes = db.scalars(select(Fix).where(wanted).order_by(Fix.id.desc()))
        found = [(fix, present(db, fix), kept(db, fix.result_upload_id)) for fix in fixes]
    out, rows, taken = runtime.store.scratch_file(), [], {INDEX}
    with zipfile.ZipFile(out, "w") as archive:
        for fix, record, upload in found:
            path, status = "", "expired" if fix.status == "fixed" and not upload else fix.status
            if upload and status == "fixed":
                path = _free_path(fix, upload.file_name, taken)
                with runtime.store.open(upload.blob) as file, archive.open(path, "w") as member:
                    shutil.copyfileobj(file, member)
            failures = [str(each.summary.failures) if each else "" for each in (record.before, record.after)]
            rows.append([path, fix.name, status, *failures, str(record.open_questions), " ".join(fix.linked_from)])
        with archive.open(INDEX, "w") as index:
            write_table(_COLUMNS, rows, index)
    out.seek(0)
    return out


def _free_path(fix: Fix, file_name: str, taken: set[str]) -> str:
    address = urlsplit(fix.name if fix.page_id else "")
    folders = [address.netloc, *unquote(address.path).split("/")[:-1]]
    parts = [_UNSAFE.sub("_", each).replace("/", "_") for each in (*folders, file_name) if each.strip(". ")]
    first = path = PurePosixPath(*parts or ["document"])
    copies = 1
    while str(path).casefold() in taken:
        copies += 1
        path = first.with_name(f"{first.stem} ({copies}){first.suffix}")
    taken.add(str(path).casefold())
    return str(path)
