"""Sends a monitor's rows as a file."""

from collections.abc import Iterator
from contextlib import ExitStack

from fastapi import Response
from fastapi.responses import StreamingResponse

from preflight.monitors.exports import ExportName, export
from preflight.platform.runtime import Runtime
from preflight.reports.formats import FORMATS
from preflight.tenants.access import Actor


def send_export(runtime: Runtime, actor: Actor, monitor_id: str, name: ExportName, section: str | None) -> Response:
    with ExitStack() as stack:
        file = stack.enter_context(runtime.store.scratch_file())
        export(runtime, actor, monitor_id, name, section, file)
        still_open = stack.pop_all()

    def chunks() -> Iterator[bytes]:
        with still_open:
            file.seek(0)
            yield from iter(lambda: file.read(1 << 18), b"")

    headers = {"Content-Disposition": f'attachment; filename="monitor-{name}"', "Content-Length": str(file.seek(0, 2))}
    return StreamingResponse(chunks(), 200, headers, FORMATS["xlsx" if name == "all.xlsx" else "csv"].media_type)
