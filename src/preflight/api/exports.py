"""Sends a monitor's rows, or fixed documents, as a file."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from typing import IO

from fastapi import Response
from fastapi.responses import StreamingResponse

from preflight.fixes.archive import archive_of
from preflight.monitors.exports import ExportName, export
from preflight.platform.runtime import Runtime
from preflight.reports.formats import FORMATS
from preflight.tenants.access import Actor


def send_export(runtime: Runtime, actor: Actor, monitor_id: str, name: ExportName, section: str | None) -> Response:
    with ExitStack() as stack:
        file = stack.enter_context(runtime.store.scratch_file())
        export(runtime, actor, monitor_id, name, section, file)
        media_type = FORMATS["xlsx" if name == "all.xlsx" else "csv"].media_type
        return _sent(file, stack.pop_all(), f"monitor-{name}", media_type)


def send_archive(runtime: Runtime, actor: Actor, scan_id: str | None) -> Response:
    archive = archive_of(runtime, actor, scan_id)
    return _sent(archive, archive, "fixed.zip", "application/zip")


def _sent(file: IO[bytes], owner: AbstractContextManager[object], name: str, media_type: str) -> Response:
    """`owner` is closed once the file has been sent."""

    def chunks() -> Iterator[bytes]:
        with owner:
            file.seek(0)
            yield from iter(lambda: file.read(1 << 18), b"")

    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Content-Length": str(file.seek(0, 2))}
    return StreamingResponse(chunks(), 200, headers, media_type)
