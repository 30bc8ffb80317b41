"""Sends rows, or fixed documents, as a file."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import asdict
from typing import IO

from fastapi import Response
from fastapi.responses import StreamingResponse

from preflight.fixes.answers import AnswerFilter, list_answers
from preflight.fixes.archive import archive_of
from preflight.inventory.exports import ExportFormat, Rows, every_row, issue_rows, item_rows, write_rows
from preflight.inventory.issues import IssueFilter
from preflight.inventory.items import ItemFilter, ItemOrder
from preflight.monitors.exports import ExportName, export
from preflight.monitors.legal import with_indications
from preflight.platform.runtime import Runtime
from preflight.reports.formats import FORMATS
from preflight.tenants.access import Actor


def send_export(runtime: Runtime, actor: Actor, monitor_id: str, name: ExportName, section: str | None) -> Response:
    with ExitStack() as stack:
        file = stack.enter_context(runtime.store.scratch_file())
        export(runtime, actor, monitor_id, name, section, file)
        media_type = FORMATS["xlsx" if name == "all.xlsx" else "csv"].media_type
        return _sent(file, stack.pop_all(), f"monitor-{name}", media_type)


def send_items(runtime: Runtime, actor: Actor, wanted: ItemFilter, sort: ItemOrder, kind: ExportFormat) -> Response:
    return _send_rows(runtime, item_rows(runtime, actor, wanted, sort, with_indications), wanted, "items", kind)


def send_issues(runtime: Runtime, actor: Actor, wanted: IssueFilter, kind: ExportFormat) -> Response:
    return _send_rows(runtime, issue_rows(runtime, actor, wanted), wanted, "issues", kind)


def send_answers(runtime: Runtime, actor: Actor, wanted: AnswerFilter, kind: ExportFormat) -> Response:
    actor.require("reports:read")
    rows = (
        [
            each.kind,
            each.prompt,
            f"{each.answer} (by sample)" if each.batch_id else each.answer,
            each.author_name,
            each.answered_at,
            each.item_count,
            "\n".join(use.name for use in each.items),
        ]
        for each in every_row(runtime, lambda db, page: list_answers(db, actor, page, wanted))
    )
    return _send_rows(
        runtime, Rows("Answers", "Kind, Question, Answer, By, Date, Documents, Where", rows), wanted, "answers", kind
    )


def _send_rows(
    runtime: Runtime, rows: Rows, wanted: ItemFilter | IssueFilter | AnswerFilter, name: str, kind: ExportFormat
) -> Response:
    """A workbook says how it was filtered."""
    given = {member: " or ".join(value) if member == "owners" else value for member, value in asdict(wanted).items()}
    facts = {f"Only with {member.replace('_', ' ')}": value for member, value in given.items()}
    with ExitStack() as stack:
        file = stack.enter_context(runtime.store.scratch_file())
        write_rows([rows], kind, rows.title, facts, file)
        return _sent(file, stack.pop_all(), f"{name}.{kind}", FORMATS[kind].media_type)


def send_archive(runtime: Runtime, actor: Actor, of: str | ItemFilter) -> Response:
    """Of a site's scan, or of items."""
    archive = archive_of(runtime, actor, of)
    return _sent(archive, archive, "fixed.zip", "application/zip")


def _sent(file: IO[bytes], owner: AbstractContextManager[object], name: str, media_type: str) -> Response:
    """`owner` is closed once the file has been sent."""

    def chunks() -> Iterator[bytes]:
        with owner:
            file.seek(0)
            yield from iter(lambda: file.read(1 << 18), b"")

    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Content-Length": str(file.seek(0, 2))}
    return StreamingResponse(chunks(), 200, headers, media_type)
