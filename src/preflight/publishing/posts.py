"""What the publication of a page writes, and whether the public gets it."""

from collections.abc import Mapping
from dataclasses import dataclass

from preflight.connections.records import Live, PublishedFile, Role
from preflight.connections.tables import Publication
from preflight.connections.wordpress.posts import StoredPost
from preflight.connections.wordpress.saving import edited
from preflight.connections.wordpress.site import ALT_TEXT
from preflight.platform.content import Content, as_bytes, sha256_of
from preflight.repair.wordpress.post import Extent, LibraryPicture, Post
from preflight.workbench import Workbench

_STALE = (
    "The page was saved, but its public address does not show the changes. A cache in front of the site is stale: "
    "clear it for this address, or wait for it to expire. If that does not help, a page builder shows its own data."
)
_PARTLY = "The page was saved, but its public address shows only some of the changes. Look whether it was edited since."
_LIVE: dict[Extent, tuple[Live, str | None]] = {
    "all": ("confirmed", None),
    "some": ("other_content", _PARTLY),
    "none": ("stale_cache", _STALE),
}


@dataclass(frozen=True, slots=True)
class Write:
    role: Role
    path: str
    url: str
    new: Content
    # None for a new file.
    old: Content | None


def writes_of(
    url: str, stored: StoredPost, source: Post, copy: Post, ours: Mapping[str, PublishedFile]
) -> tuple[list[Write], list[str]]:
    """The content first, with notes on what is left out. `ours` is what was published earlier, by its path."""

    def is_known(path: str, text: str, *known: str) -> bool:
        return text in known or (path in ours and ours[path].sha256 == sha256_of(text.encode()))

    now = stored.post
    if now.builder != source.builder or not is_known(stored.path, now.content, source.content, copy.content):
        raise edited()
    writes, notes = [Write("fixed_copy", stored.path, url, copy.content.encode(), now.content.encode())], []
    present = {each.id: each.alt for each in now.library}
    for was, wanted in zip(source.library, copy.library, strict=True):
        path, alt = f"media/{was.id}{ALT_TEXT}", present.get(was.id)
        if alt is not None and alt != wanted.alt and is_known(path, alt, was.alt):
            writes.append(Write("alt_text", path, was.url, wanted.alt.encode(), alt.encode()))
        elif wanted.alt not in (alt, was.alt):
            notes.append(f"The alt text of {was.url} was not set. Someone has changed it, or the page's pictures.")
    return writes, notes


def live_state(bench: Workbench, publication: Publication, page: Content) -> tuple[Live, str | None]:
    """A page is never the same bytes twice, so the changes themselves are looked for."""

    def post_of(digests: list[str | None]) -> Post:
        content, *alts = (bench.runtime.store.read(publication.blob(each or "")).decode() for each in digests)
        pictures = enumerate(zip(publication.files[1:], alts, strict=True))
        return Post(content, [LibraryPicture(at, file.url, alt) for at, (file, alt) in pictures])

    new, old = post_of([it.sha256 for it in publication.files]), post_of([it.replaced for it in publication.files])
    function = "preflight.repair.wordpress.showing:shown_in"
    return _LIVE[bench.engines.sandbox.call(function, as_bytes(page), new, old, returns=Extent)]  # type: ignore[arg-type]
