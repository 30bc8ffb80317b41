"""Saves content and alt text, although WordPress has no conditional write and filters each save."""

import json
from typing import Any

from preflight.connections.contract import ConnectionFailure
from preflight.connections.wordpress.rest import Rest
from preflight.platform.content import sha256_of

_FILTERED = (
    "WordPress would alter this page as it saves it, so it was left as it is. It strips frames and scripts from what "
    "an Author saves: connect an Editor or an Administrator. If you have, a plugin filters what is saved."
)
_ALTERED = "WordPress altered what it was given to save, so the earlier text was put back. A plugin may filter it."
_UNSURE = "WordPress altered a page as it saved it. Compare it with its last revision."
_REVISIONS_COMPARED = 10


def edited() -> ConnectionFailure:
    message = (
        "Someone has edited this page since Preflight read it, so it was left as it is. Check it, and fix it again."
    )
    return ConnectionFailure("source_changed", message)


def content_at(rest: Rest, path: str) -> str | None:
    post = rest.get(f"/wp/v2/{path}", context="edit", _fields="content.raw")
    return None if post is None else _content(post)


def alt_text_at(rest: Rest, path: str) -> str | None:
    picture = rest.get(f"/wp/v2/{path}", context="edit", _fields="alt_text")
    return None if picture is None else str(picture["alt_text"])


def save_alt_text(rest: Rest, path: str, expected: str, text: str) -> None:
    if (old := alt_text_at(rest, path)) == text:
        return
    if old is None or sha256_of(old.encode()) != expected:
        raise ConnectionFailure("source_changed", "Someone has changed the picture's alt text, or deleted the picture.")
    if _save(rest, path, alt_text=text)["alt_text"] != text:
        _save(rest, path, alt_text=old)
        raise ConnectionFailure("save_filtered", "WordPress takes no tags, and no % before two digits, in alt text.")


def save_content(rest: Rest, path: str, expected: str, content: str) -> None:
    if (old := content_at(rest, path)) == content:
        return
    if old is None or sha256_of(old.encode()) != expected:
        raise edited()
    # The old one too, or it could not be put back.
    _try_out(rest, path, content, old)
    if not (revisions := _revisions(rest, path)) or _content(revisions[0]) != old:
        # The first edit of a post that has no revision would keep none of the original.
        _save(rest, path)
        revisions = _revisions(rest, path)
    if (now := content_at(rest, path)) not in (old, content):
        raise edited()
    stored = content if now == content else _content(_save(rest, path, content=content))
    last = max((each["id"] for each in revisions), default=0)
    since = [_content(each) for each in _revisions(rest, path) if each["id"] > last]
    # Newest first. A save between our look and our own has left a revision.
    overwritten = [each for each in since[1:] if each not in (old, stored)] if since[:1] == [stored] else []
    if overwritten or stored != content:
        back = overwritten[0] if overwritten else old
        if _content(_save(rest, path, content=back)) != back:
            raise ConnectionFailure("connection_failed", _UNSURE, uncertain=True)
        raise edited() if overwritten else ConnectionFailure("save_filtered", _ALTERED)


def _try_out(rest: Rest, path: str, *contents: str) -> None:
    """In drafts, which go through the same filters. The slug finds one that a crash has left."""
    kind, _, post_id = path.partition("/")
    slug = f"preflight-trial-{post_id}"
    for left in rest.get(f"/wp/v2/{kind}", slug=slug, status="draft", _fields="id") or ():
        rest.delete(f"/wp/v2/{kind}/{int(left['id'])}")
    for content in contents:
        draft = _save(rest, kind, title="A trial save by Preflight", slug=slug, status="draft", content=content)
        rest.delete(f"/wp/v2/{kind}/{int(draft['id'])}")
        if _content(draft) != content:
            raise ConnectionFailure("save_filtered", _FILTERED)


def _revisions(rest: Rest, path: str) -> list[dict[str, Any]]:
    """Newest first, without the editor's autosaves."""
    query = {"context": "edit", "orderby": "id", "per_page": _REVISIONS_COMPARED, "_fields": "id,slug,content"}
    return [each for each in rest.get(f"/wp/v2/{path}/revisions", **query) or () if "autosave" not in each["slug"]]


def _save(rest: Rest, path: str, **fields: str) -> Any:
    if (saved := rest.post(f"/wp/v2/{path}", json.dumps(fields).encode(), "application/json")) is None:
        raise edited()
    return saved


def _content(post: dict[str, Any]) -> str:
    return str(post["content"]["raw"])
