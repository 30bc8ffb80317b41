"""Serves bytes that never change, with their validator."""

import hashlib
import re
from collections.abc import Iterator
from typing import IO
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from preflight.platform.storage import MEBIBYTE, Store
from preflight.reports.formats import HTML_POLICY
from preflight.scans.results import Download


def send_stored(request: Request, store: Store, download: Download) -> Response:
    """The blob is checked against its digest before its first byte leaves."""
    headers = _headers(download.blob.sha256, download.media_type, download.file_name)
    if _is_cached(request, headers["ETag"]):
        return _not_modified(headers)
    headers["Content-Length"] = str(download.blob.size_bytes)
    return StreamingResponse(_chunks(store.open(download.blob)), headers=headers)


def send_bytes(request: Request, content: bytes, media_type: str, file_name: str) -> Response:
    headers = _headers(hashlib.sha256(content).hexdigest(), media_type, file_name)
    return _not_modified(headers) if _is_cached(request, headers["ETag"]) else Response(content, headers=headers)


def _headers(sha256: str, media_type: str, file_name: str) -> dict[str, str]:
    is_html, plain_name = media_type == "text/html", re.sub(r"[^\w.-]", "_", file_name, flags=re.ASCII)
    full_name = "" if plain_name == file_name else f"; filename*=UTF-8''{quote(file_name, safe='')}"
    return {
        "Content-Type": f"{media_type}; charset=utf-8" if media_type.startswith("text/") else media_type,
        "ETag": f'"{sha256}"',
        "Cache-Control": "private, no-cache",
        "Content-Disposition": f'attachment; filename="{plain_name}"{full_name}',
        "Content-Security-Policy": HTML_POLICY if is_html else "default-src 'none'",
    }


def _is_cached(request: Request, etag: str) -> bool:
    offered = {each.strip().removeprefix("W/") for each in request.headers.get("if-none-match", "").split(",")}
    return not offered.isdisjoint((etag, "*"))


def _not_modified(headers: dict[str, str]) -> Response:
    return Response(status_code=304, headers={name: headers[name] for name in ("ETag", "Cache-Control")})


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while chunk := file.read(MEBIBYTE):
            yield chunk
