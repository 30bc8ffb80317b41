"""A ZIP of fixed files, laid out by their paths on the site."""

import re
import shutil
import zipfile
from dataclasses import replace
from pathlib import PurePosixPath
from typing import IO
from urllib.parse import unquote, urlsplit

from sqlalchemy import Select, func, select

from preflight.fixes.reading import file_name_of, present, result_file, visible_to
from preflight.fixes.records import OPEN
from preflight.fixes.tables import Fix
from preflight.inventory.items import ItemFilter, links_to
from preflight.inventory.tables import Item
from preflight.platform.runtime import Db, Runtime
from preflight.reports.csv_report import write_table
from preflight.scans.reading import find_scan
from preflight.tenants.access import Actor

INDEX = "index.csv"
_COLUMNS = (
    *("file", "source", "status", "failures_before", "failures_after", "open_questions", "linked_from"),
    "why_more_failures",
)
_UNSAFE = re.compile(r'[\x00-\x1f\\:*?"<>|]')


def archive_of(runtime: Runtime, actor: Actor, of: str | ItemFilter) -> IO[bytes]:
    """Of a site's scan, or else of items. The index lists every fix, with or without a file.

    The caller closes the archive.
    """
    actor.require("reports:read")
    with runtime.read() as db:
        query = _fixes(db, actor, of).order_by(Fix.id.desc())
        found = [
            (fix, item, present(db, fix), result_file(db, fix), file_name_of(db, fix))
            for fix, item in db.execute(query)
        ]
    out, rows, taken = runtime.store.scratch_file(), [], {INDEX}
    with zipfile.ZipFile(out, "w") as archive:
        for fix, item, record, kept, file_name in found:
            path, status = "", "expired" if fix.status == "fixed" and not kept else fix.status
            if kept and status == "fixed":
                path = _free_path(item.url, file_name, taken)
                with runtime.store.open(kept.blob) as file, archive.open(path, "w") as member:
                    shutil.copyfileobj(file, member)
            failures = [str(each.summary.failures) if each else "" for each in (record.before, record.after)]
            more = str(record.open_questions), " ".join(links_to(actor, item)), record.why_more_failures or ""
            rows.append([path, item.name, status, *failures, *more])
        with archive.open(INDEX, "w") as index:
            write_table(_COLUMNS, rows, index)
    out.seek(0)
    return out


def count_being_written(db: Db, actor: Actor, of: str | ItemFilter) -> int:
    """The files that the archive would lack if it were made now."""
    actor.require("reports:read")
    # While its last answers are being written, a copy that is about to be ready still needs a person.
    is_of_ready = isinstance(of, ItemFilter) and of.stage == "ready"
    query = _fixes(db, actor, replace(of, stage=None) if isinstance(of, ItemFilter) and is_of_ready else of)
    return db.scalars(query.where(Fix.status.in_(OPEN)).with_only_columns(func.count(Fix.id))).one()


def _fixes(db: Db, actor: Actor, of: str | ItemFilter) -> Select[Fix, Item]:
    wanted = visible_to(actor, find_scan(db, actor, of).id if isinstance(of, str) else None)
    query = select(Fix, Item).select_from(Fix).join(Item, Item.id == Fix.item_id).where(wanted, Item.is_document)
    if isinstance(of, str):
        return query
    return query.where(Item.fix_id == Fix.id, Item.id.in_(of.query(actor).with_only_columns(Item.id)))


def _free_path(url: str | None, file_name: str, taken: set[str]) -> str:
    address = urlsplit(url or "")
    folders = [address.netloc, *unquote(address.path).split("/")[:-1]]
    parts = [_UNSAFE.sub("_", each).replace("/", "_") for each in (*folders, file_name) if each.strip(". ")]
    first = path = PurePosixPath(*parts or ["document"])
    copies = 1
    while str(path).casefold() in taken:
        copies += 1
        path = first.with_name(f"{first.stem} ({copies}){first.suffix}")
    taken.add(str(path).casefold())
    return str(path)
