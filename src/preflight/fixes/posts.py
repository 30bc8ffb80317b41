"""What the fix of a WordPress page needs from its site."""

import threading
from contextlib import closing, suppress
from dataclasses import replace
from urllib.parse import urljoin

from preflight.connections.contract import ConnectionFailure
from preflight.connections.reading import as_fetch_failure
from preflight.connections.sources import open_wordpress
from preflight.connections.wordpress.posts import pictures_by_id, post_at, upload_of
from preflight.connections.wordpress.saving import edited
from preflight.fixes.tables import Fix
from preflight.inventory.tables import Item
from preflight.pipeline.fetching import Fetcher
from preflight.platform import serial
from preflight.platform.content import Content, as_bytes, sha256_of
from preflight.platform.failures import ScanFailure
from preflight.repair.contract import Memory
from preflight.repair.wordpress.post import Context, Picture, Shown
from preflight.workbench import Workbench

_LARGEST_BYTES = 30 << 20
# Further ones are asked about without a picture.
_MOST_PICTURES = 200


def read_post(bench: Workbench, fix: Fix) -> bytes:
    with bench.runtime.read() as db:
        item = db.get(Item, fix.item_id)
    try:
        site = open_wordpress(bench.runtime, fix.site.connection_id if fix.site else None)
        data = post_at(site.rest, (item and item.editor_url) or "").post.data
        if sha256_of(data) != fix.source_sha256:
            raise edited()
    except ConnectionFailure as failure:
        raise as_fetch_failure(failure) from failure
    return data


def context_of(bench: Workbench, fix: Fix, data: Content, memory: Memory) -> str:
    """It is fetched once for all rounds, so that the questions stay the same."""
    if not (kept := memory.get(key := f"context {fix.id}")):
        try:
            with closing(Fetcher(bench.runtime.settings.scan_egress(), None, threading.Event())) as fetcher:
                kept = serial.encode(Context(_language(bench, fix, fetcher), _pictures(bench, fix, data, fetcher)))
        except ConnectionFailure as failure:
            raise as_fetch_failure(failure) from failure
        memory.put(key, kept)
    return kept.decode()


def _language(bench: Workbench, fix: Fix, fetcher: Fetcher) -> str | None:
    """Without it, the fixer goes by the content's own words."""
    with suppress(ScanFailure):
        page = as_bytes(fetcher.get_patiently(fix.name, _LARGEST_BYTES).body)
        return bench.engines.sandbox.call("preflight.repair.wordpress.showing:language_of", page, returns=str) or None
    return None


def _pictures(bench: Workbench, fix: Fix, data: Content, fetcher: Fetcher) -> dict[str, Picture]:
    """Each is known by the file that was uploaded, which is what a document would hold."""
    sandbox, site = bench.engines.sandbox, open_wordpress(bench.runtime, fix.site.connection_id if fix.site else None)
    wanted = sandbox.call("preflight.repair.wordpress.pictures:wanted", data, returns=list[Shown])[:_MOST_PICTURES]
    library, found = pictures_by_id(site.rest, (each.library_id for each in wanted if each.library_id)), {}
    for each in wanted:
        with suppress(ScanFailure, ValueError):
            url, listed = urljoin(fix.name, each.url.strip()), library.get(each.library_id or 0)
            upload = upload_of(url, listed) if listed else None
            if (fetched := fetcher.get_patiently(upload or url, _LARGEST_BYTES)).whole:
                look = sandbox.call("preflight.repair.wordpress.pictures:look_at", fetched.body, returns=Picture)
                # A server may answer every address with one page, which must not make all pictures the same.
                if look.thumbnail or fetched.media_type.startswith("image/"):
                    found[each.url] = replace(look, suggestion=listed["alt_text"] if listed and upload else None)
    return found
