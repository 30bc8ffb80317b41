"""Alt text. A picture's question has the id that it has in documents."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace

from PIL import Image, ImageOps

from preflight.engines.common import wording
from preflight.engines.contract import Location
from preflight.platform.urls import file_name_in
from preflight.repair.contract import DECORATIVE, FixRequest, Question
from preflight.repair.journal import picture_id
from preflight.repair.office.pictures import FORMATS, UNREADABLE
from preflight.repair.thumbnails import thumbnail
from preflight.repair.wordpress.job import PostRepair
from preflight.repair.wordpress.links import ask_for_link_text
from preflight.repair.wordpress.markup import Node
from preflight.repair.wordpress.post import Picture, Shown

_SMALLEST = 32
_PROMPT = "What does this picture show? Answer “decorative” if there is nothing to say."
_NO_PICTURE = "There is no picture here, since it could not be fetched or drawn. Look at it on the page."


def wanted(data: bytes) -> list[Shown]:
    """Those that the fix will ask about."""
    job = PostRepair(data, FixRequest(frozenset()))
    found = [Shown(each.get("src"), _library_id(each)) for each in _undescribed(job)]
    return list(dict.fromkeys(found + [Shown(each.url, each.id) for each in job.post.library if _is_poor(each.alt)]))


def look_at(data: bytes) -> Picture:
    try:
        with Image.open(io.BytesIO(data), formats=(*FORMATS, "AVIF")) as image:
            return Picture(picture_id(data), thumbnail(ImageOps.exif_transpose(image)))
    except UNREADABLE:
        return Picture(picture_id(data), None)


def describe(job: PostRepair) -> None:
    for image in _undescribed(job):
        old, url = image.attributes.get("alt", False), image.get("src")
        figure = image.within("figure")
        caption = job.markup.text_of(figure) if figure else None
        if (alt := _answer(job, url, job.nearby(image), caption)) is None:
            continue
        link = image.within("a")
        if not alt and link and _names_alone(job, image, link):
            # With no words at all, its link would have no name.
            alt = ask_for_link_text(job, link, "") or ""
        if alt != old:
            job.splices.set_attribute(image, "alt", alt)
            _record(job, "Gave a picture its alt text." if alt else "Marked a picture as decorative.", url, old, alt)
    for each in job.post.library:
        if _is_poor(each.alt) and (alt := _answer(job, each.url, None, None)) is not None and alt != each.alt:
            job.library[each.id] = replace(each, alt=alt)
            summary = "Set a picture's alt text in the media library, from where other pages may take it too."
            _record(job, summary, each.url, each.alt, alt)


def _answer(job: PostRepair, url: str, nearby: str | None, caption: str | None) -> str | None:
    """Empty for a decorative one."""
    known = job.context.pictures.get(url) or Picture(job.journal.question_id("alt_text", url), None)
    offers = (each for each in (known.suggestion, caption) if each and not _is_poor(each))
    question = Question(
        known.question_id,
        "alt_text",
        _PROMPT,
        Location(name=_name_of(url)),
        next(offers, None),
        "web.image-alt",
        nearby,
        known.thumbnail if job.journal.wants_picture(known.question_id) else None,
        why_no_picture=None if known.thumbnail else f"{_NO_PICTURE} Its name is {_name_of(url)}.",
    )
    answer = job.answer(question)
    return "" if answer == DECORATIVE else answer


def _record(job: PostRepair, summary: str, url: str, old: object, new: str) -> None:
    before = f"alt text “{old}”" if old else "no alt text"
    after = f"alt text “{new}”" if new else "skipped by screen readers"
    job.changed("web.image-alt", summary, f"Picture {_name_of(url)}, {before}", f"Picture {_name_of(url)}, {after}")


def _undescribed(job: PostRepair) -> Iterator[Node]:
    """The editor writes empty alt text wherever none was given, so that alone does not say decorative."""
    for image in job.editable("img"):
        is_named = image.get("aria-label") or image.get("aria-labelledby")
        is_hidden = image.get("role") in ("none", "presentation") or image.get("aria-hidden") == "true"
        if is_named or is_hidden or not image.get("src") or not _is_poor(image.get("alt")):
            continue
        link, sides = image.within("a"), [image.get(each) for each in ("width", "height")]
        is_small = any(each.isdecimal() and len(each) < 5 and int(each) < _SMALLEST for each in sides)
        is_ornament = not _names_alone(job, image, link) if link else is_small
        if not (is_ornament and image.attributes.get("alt") == ""):
            yield image


def _names_alone(job: PostRepair, image: Node, link: Node) -> bool:
    others = (each for each in job.markup.inside(link) if each is not image and each.get("alt"))
    return "href" in link.attributes and not (job.markup.text_of(link) or link.get("aria-label") or any(others))


def _is_poor(alt: str) -> bool:
    tests = wording.is_file_name, wording.is_exporter_code, wording.is_placeholder_alternative
    return not alt.strip() or any(test(alt) for test in tests)


def _library_id(image: Node) -> int | None:
    found = re.search(r"\bwp-image-(\d{1,15})\b", image.get("class"))
    return int(found[1]) if found else None


def _name_of(url: str) -> str:
    return "without a name" if url.startswith("data:") else wording.excerpt(file_name_in(url), 80)
