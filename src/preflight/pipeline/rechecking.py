"""Asks what a resource holds now."""

import hashlib
from dataclasses import replace
from urllib.parse import urlsplit

from preflight.engines.contract import Resource
from preflight.engines.intake.contract import MAX_BYTES
from preflight.engines.web.local_site import LocalSite
from preflight.pipeline.fetching import Fetcher
from preflight.platform.content import as_bytes
from preflight.platform.failures import FetchFailure, ScanFailure
from preflight.platform.urls import normalize_url


def recheck(fetcher: Fetcher, site: LocalSite | None, was: Resource) -> Resource | None:
    """None where that cannot be told."""
    if site and urlsplit(was.url).hostname == site.host:
        try:
            file = site.file_at(was.url)
            return replace(was, digest=_digest(file.read_bytes())) if file else Resource(was.url, "status 404")
        except OSError:
            return None
    try:
        fetched = fetcher.get(was.url, MAX_BYTES, unless_still=was)
    except ValueError:  # The browser takes some URLs that we do not.
        return None
    except ScanFailure as failure:
        if failure.status == "cancelled":
            raise
        if failure.code == "fetch_target_blocked":
            return Resource(was.url, "blocked")
        status = failure.http_status if isinstance(failure, FetchFailure) else None
        return Resource(was.url, f"status {status}") if status else None
    if not fetched.whole or was.final_url is None or fetched.url != normalize_url(was.final_url):
        return None
    return (
        was if fetched.unchanged else replace(was, digest=_digest(as_bytes(fetched.body)), treatment=fetched.treatment)
    )


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
