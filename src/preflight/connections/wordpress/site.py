"""A WordPress as a connection. A path is `media/ID` for a file, `media/ID/alt` for its alt text, and `pages/ID` or
`posts/ID` for markup."""

import hashlib
import mimetypes
import secrets
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

from preflight.connections.contract import ConnectionFailure, Entry, changed, too_large
from preflight.connections.wordpress.posts import KINDS, editor_url
from preflight.connections.wordpress.rest import NO_PLUGIN, Rest
from preflight.connections.wordpress.saving import alt_text_at, content_at, save_alt_text, save_content
from preflight.engines.intake.contract import MAX_DOCUMENT_BYTES
from preflight.pipeline.fetching import Fetcher
from preflight.platform.content import Content, as_bytes, sha256_of
from preflight.platform.failures import FetchFailure, ScanFailure
from preflight.platform.urls import normalize_url

ALT_TEXT = "/alt"
_MEDIA = "/wp/v2/media"


@dataclass(frozen=True, slots=True)
class WordPress:
    rest: Rest

    def check(self) -> None:
        if not self._may("upload_files"):
            message = "This WordPress user may not upload files. Connect one who may, such as an Editor."
            raise ConnectionFailure("permission_denied", message)

    def has_plugin(self) -> bool:
        return self.rest.get("/preflight/v1") is not None

    def entries(self) -> list[Entry]:
        # WordPress lists what is public to anyone, so a revoked password would go unnoticed.
        self.check()
        found = [
            self._file(each) for each in self.rest.every(_MEDIA, _fields="id,source_url") if each.get("source_url")
        ]
        for kind in KINDS:
            found += [self._post(kind, each) for each in self.rest.every(f"/wp/v2/{kind}", _fields="id,link")]
        return found

    def locate(self, url: str) -> str | None:
        """Of a file. The search by name is only the quicker way."""
        address = url.partition("?")[0]
        for query in ({"search": unquote(address.rpartition("/")[2])}, {}):
            for each in map(self._file, self.rest.every(_MEDIA, _fields="id,source_url", **query)):
                if each.url == address:
                    return each.path
        return None

    def read(self, path: str) -> Content | None:
        if path.endswith(ALT_TEXT) or not path.startswith("media/"):
            text = (alt_text_at if path.endswith(ALT_TEXT) else content_at)(self.rest, path.removesuffix(ALT_TEXT))
            return None if text is None else text.encode()
        if (found := self.rest.get(f"/wp/v2/{path}", _fields="source_url")) is None:
            return None
        try:
            with closing(Fetcher(self.rest.egress, None, threading.Event())) as fetcher:
                # An address that no cache has seen.
                fresh = f"{found['source_url']}{'&' if '?' in found['source_url'] else '?'}v={secrets.token_hex(6)}"
                fetched = fetcher.get_patiently(fresh, MAX_DOCUMENT_BYTES)
        except ScanFailure as failure:
            if isinstance(failure, FetchFailure) and failure.http_status in (404, 410):
                return None
            raise ConnectionFailure("connection_failed", f"The file cannot be fetched. {failure.message}") from failure
        if not fetched.whole:
            raise too_large()
        return fetched.body

    def replace(self, path: str, expected: str, content: Content) -> None:
        if path.endswith(ALT_TEXT) or not path.startswith("media/"):
            save = save_alt_text if path.endswith(ALT_TEXT) else save_content
            save(self.rest, path.removesuffix(ALT_TEXT), expected, as_bytes(content).decode())
            return
        digests = {"expected": expected, "sha256": sha256_of(content)}
        if self.rest.post(f"/preflight/v1/{path}", content, "application/octet-stream", "", **digests) is None:
            raise ConnectionFailure("plugin_missing", NO_PLUGIN)

    def add(self, beside: str, name: str, content: Content) -> Entry:
        """WordPress chooses the folder, and a free name. The slug finds the upload again."""
        slug = "preflight-" + hashlib.sha256(f"{beside} {name} {sha256_of(content)}".encode()).hexdigest()[:24]
        if earlier := self.rest.get(_MEDIA, slug=slug, _fields="id,source_url"):
            return self._file(earlier[0])
        media_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
        plain = "".join(each if each.isprintable() and each not in '"\\;' else "-" for each in name)
        if not (added := self.rest.post(_MEDIA, content, media_type, plain, slug=slug)):
            raise ConnectionFailure("connection_failed", "This WordPress takes no uploads through its REST API.")
        return self._file(added)

    def remove(self, path: str, expected: str) -> None:
        if (content := self.read(path)) is not None:
            if sha256_of(content) != expected:
                raise changed()
            self.rest.delete(f"/wp/v2/{path}")

    def require_editing(self) -> None:
        """WordPress strips frames and scripts from all that a user without this right saves."""
        if not (self._may("unfiltered_html") and self._may("edit_others_pages")):
            message = (
                "WordPress would strip parts of a page that this user saves. Connect an Editor or an Administrator."
            )
            raise ConnectionFailure("permission_denied", message)

    def mentioning(self, url: str) -> Iterator[Entry]:
        """The published pages and posts whose markup may link to the address."""
        path = urlsplit(url).path
        for kind in KINDS:
            for each in self.rest.every(f"/wp/v2/{kind}", context="edit", _fields="id,link,content.raw"):
                if unquote(path) in unquote(each["content"]["raw"]):
                    yield self._post(kind, each)

    def _may(self, capability: str) -> bool:
        user = self.rest.get("/wp/v2/users/me", context="edit", _fields="capabilities")
        if not isinstance(user, dict):
            raise ConnectionFailure(
                "connection_failed", "This site does not say who is signed in. A plugin may hide it."
            )
        return bool(user.get("capabilities", {}).get(capability))

    def _file(self, listed: dict[str, Any]) -> Entry:
        return Entry(f"media/{int(listed['id'])}", _normal(listed["source_url"]))

    def _post(self, kind: str, listed: dict[str, Any]) -> Entry:
        editor = editor_url(self.rest.home, int(listed["id"]))
        return Entry(f"{kind}/{int(listed['id'])}", _normal(listed["link"]), editor_url=editor)


def _normal(url: object) -> str:
    with suppress(ValueError):
        return normalize_url(str(url))
    return str(url)
