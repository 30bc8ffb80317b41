"""Reads a page or post for a fix, with the pictures whose alt text it takes from the media library."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

from preflight.connections.contract import ConnectionFailure
from preflight.connections.wordpress.rest import PAGE_SIZE, Rest
from preflight.platform.urls import file_name_in
from preflight.repair.wordpress.post import LibraryPicture, Post

KINDS = ("pages", "posts")
_FIELDS = "id,status,featured_media,content.raw,content.rendered"
_GALLERY = re.compile(r"(?<!\[)\[gallery\b([^\[\]]*)\]")
_IDS = re.compile(r"""\b(?:ids|include)\s*=\s*["']?([\d,\s]+)""")
# Each keeps a plain copy as the post's content, and marks what it shows in its place with the post's id.
_BUILDERS = {
    "Elementor": 'data-elementor-id="{}"',
    "Beaver Builder": "fl-builder-content-{} ",
    "SiteOrigin Page Builder": 'id="pl-{}"',
}
# These keep all their data in the content, as shortcodes.
_BUILDERS_BY_SHORTCODE = {"Divi": "[et_pb_section", "WPBakery": "[vc_row", "Avada Builder": "[fusion_builder_container"}


@dataclass(frozen=True, slots=True)
class StoredPost:
    path: str
    post: Post
    rendered: str


def editor_url(home: str, post_id: int) -> str:
    return f"{home}wp-admin/post.php?post={post_id}&action=edit"


def post_at(rest: Rest, editor_address: str) -> StoredPost:
    found = re.search(r"[?&]post=(\d+)", editor_address)
    for path in (f"{kind}/{found[1]}" for kind in KINDS) if found else ():
        if (stored := rest.get(f"/wp/v2/{path}", context="edit", _fields=_FIELDS)) and stored["status"] == "publish":
            raw, rendered = str(stored["content"]["raw"]), str(stored["content"]["rendered"])
            builders = [name for name, mark in _BUILDERS.items() if mark.format(stored["id"]) in rendered]
            builders += [name for name, start in _BUILDERS_BY_SHORTCODE.items() if raw.lstrip().startswith(start)]
            return StoredPost(path, Post(raw, _library_of(rest, stored), next(iter(builders), None)), rendered)
    raise ConnectionFailure("source_changed", "WordPress no longer has this page among those that are published.")


def pictures_by_id(rest: Rest, ids: Iterable[int]) -> dict[int, dict[str, Any]]:
    wanted = sorted(set(ids))
    batches = (",".join(map(str, wanted[at : at + PAGE_SIZE])) for at in range(0, len(wanted), PAGE_SIZE))
    return {each["id"]: each for batch in batches for each in _pictures(rest, include=batch)}


def upload_of(url: str, listed: dict[str, Any]) -> str | None:
    """The address of the file that was uploaded, if `url` is that picture, whole, in any size."""
    details = listed.get("media_details") or {}
    full = {"file": file_name_in(listed["source_url"]), "width": details.get("width"), "height": details.get("height")}
    sizes = [full, *(details.get("sizes") or {}).values()]
    if not (size := next((each for each in sizes if each.get("file") == file_name_in(url)), None)):
        return None
    (width, height), (full_width, full_height) = (
        (int(it["width"] or 0), int(it["height"] or 0)) for it in (size, full)
    )
    # Rounding changes a side by less than a pixel. A crop shows something else.
    is_whole = abs(width * full_height - height * full_width) <= max(full_width, full_height)
    return urljoin(listed["source_url"], details.get("original_image") or "") if is_whole else None


def _library_of(rest: Rest, stored: dict[str, Any]) -> list[LibraryPicture]:
    lists = [_IDS.search(each) for each in _GALLERY.findall(stored["content"]["raw"])]
    ids = [int(number) for each in lists if each for number in re.findall(r"\d{1,15}", each[1])]
    found = pictures_by_id(rest, filter(None, [stored.get("featured_media"), *ids]))
    if not all(lists):
        # A gallery that names none shows those that are attached to its post.
        found |= {each["id"]: each for each in _pictures(rest, parent=stored["id"])}
    return [LibraryPicture(key, each["source_url"], each["alt_text"]) for key, each in sorted(found.items())]


def _pictures(rest: Rest, **query: object) -> Iterable[dict[str, Any]]:
    return rest.every("/wp/v2/media", media_type="image", _fields="id,source_url,alt_text,media_details", **query)
