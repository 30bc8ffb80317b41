"""A ZIP of fixed files, laid out by their paths on the site."""

import csv
import io
import re
import shutil
import zipfile
from pathlib import PurePosixPath
from typing import IO
from urllib.parse import unquote, urlsplit

from sqlalchemy import select

from preflight.fixes.questions import FORMULA_STARTS
from preflight.fixes.reading import kept, present, visible_to
from preflight.fixes.tables import Fix
from preflight.platform.runtime import Runtime
from preflight.scans.reading import find_scan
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
    out, index, taken = runtime.store.scratch_file(), io.StringIO(), {INDEX}
    writer = csv.writer(index)
    writer.writerow(_COLUMNS)
    with zipfile.ZipFile(out, "w") as archive:
        for fix, record, upload in found:
            path, status = "", "expired" if fix.status == "fixed" and not upload else fix.status
            if upload and status == "fixed":
                path = _free_path(fix, upload.file_name, taken)
                with runtime.store.open(upload.blob) as file, archive.open(path, "w") as member:
                    shutil.copyfileobj(file, member)
            failures = [str(each.summary.failures) if each else "" for each in (record.before, record.after)]
            cells = [path, fix.name, status, *failures, str(record.open_questions), "\n".join(fix.linked_from)]
            writer.writerow(f"'{text}" if text.startswith(FORMULA_STARTS) else text for text in cells)
        archive.writestr(INDEX, index.getvalue().encode("utf-8-sig"))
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
