"""The web version of a fixed PDF. It is made when it is asked for and never stored, so it is never out of date."""

import threading

from preflight.connections.reading import is_private
from preflight.engines.runner import Engines
from preflight.fixes.reading import find_fix, get_file
from preflight.platform.errors import Outage, Refusal
from preflight.platform.failures import ScanFailure
from preflight.platform.runtime import Runtime
from preflight.repair.contract import NO_WEB_VERSION
from preflight.repair.fixers import FIXERS, web_name
from preflight.tenants.access import Actor

# Each takes a process of the sandbox.
_writing = threading.Semaphore(2)
_PATIENCE_SECONDS = 20


def get_web_version(runtime: Runtime, engines: Engines, actor: Actor, fix_id: str) -> tuple[bytes, str]:
    """With its file name."""
    with runtime.read() as db:
        file, fix = get_file(db, actor, fix_id), find_fix(db, actor, fix_id)
    if fix.is_of_page or not (function := FIXERS[fix.asset_type].web_version):
        raise Refusal(422, NO_WEB_VERSION, "Only a PDF has a web version.")
    if not _writing.acquire(timeout=_PATIENCE_SECONDS):
        raise Outage("service_unavailable", "Other web versions are being made. Try again in a minute.")
    try:
        address = fix.name if fix.site and not is_private(fix.name) else None
        page = engines.sandbox.call(function, runtime.store.content(file.blob), file.file_name, address, returns=bytes)
    except ScanFailure as failure:
        raise Refusal(422, failure.code, failure.message) from failure
    finally:
        _writing.release()
    return page, web_name(file.file_name)
