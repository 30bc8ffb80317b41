"""Fetches the documents that `fix` is given by their URLs."""

import threading
from contextlib import closing
from urllib.parse import unquote, urlsplit

from preflight.cli.scanning.local import local_egress
from preflight.cli.scanning.targets import Target
from preflight.engines.intake.contract import MAX_DOCUMENT_BYTES, too_large
from preflight.engines.intake.signatures import container_of
from preflight.pipeline.sign_in import require_no_redirect_to_sign_in
from preflight.platform.content import Content
from preflight.platform.failures import rejected
from preflight.platform.settings import Settings
from preflight.standards.kinds import document_named

_LONGEST_NAME_BYTES = 200


def content_of(target: Target, stop: threading.Event) -> Content:
    return _download(target.url, stop) if target.url else target.read()


def _download(url: str, stop: threading.Event) -> Content:
    from preflight.pipeline.fetching import Fetcher

    with closing(Fetcher(local_egress(Settings(), [url]), None, stop)) as fetcher:
        fetched = fetcher.get_patiently(url, MAX_DOCUMENT_BYTES)
    if container_of(fetched.body) == "html":
        require_no_redirect_to_sign_in(url, fetched.url)
        raise rejected("not_fixable", "The URL gives a web page. Only documents can be fixed: give a document's URL.")
    if not fetched.whole:
        raise too_large()
    return fetched.body


def path_of(url: str) -> list[str]:
    """Its host, folders and name, each safe as the name of a file. A query often says which document it is."""
    parts = urlsplit(url)
    *folders, name = [parts.netloc, *parts.path.split("/")]
    name = f"{name or 'document'}-{parts.query}" if parts.query and not document_named(url) else name or "document"
    return [_safe(each) for each in (*folders, name) if each]


def _safe(step: str) -> str:
    text = "".join("_" if each in '/\\:*?"<>|' or not each.isprintable() else each for each in unquote(step))
    return text.encode()[-_LONGEST_NAME_BYTES:].decode(errors="ignore").strip(". ") or "_"
