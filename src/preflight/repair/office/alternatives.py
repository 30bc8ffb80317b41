"""Alt text and decorative marks, from a person's answers."""

from typing import Any

from lxml import etree

from preflight.engines.ooxml.editing import detach, ensure, other_branches
from preflight.engines.ooxml.markup import A, Element, V, local_name
from preflight.engines.ooxml.model import WHOLE, Graphic
from preflight.engines.ooxml.rules.base import Fault
from preflight.repair import objections
from preflight.repair.contract import DECORATIVE, Subject
from preflight.repair.journal import picture_id
from preflight.repair.office.job import OfficeRepair
from preflight.repair.office.pictures import as_shown

_DECORATIVE_URI = "{C183D7F6-B498-43B3-948B-1728B52AA6E4}"
_DECORATIVE = "http://schemas.microsoft.com/office/drawing/2017/decorative"
# Old drawings have no decorative mark. This is how authors say it there.
_EMPTY_QUOTES = '""'
_RULES = ("image-alt", "object-alt", "alt-placeholder", "alt-generated")


def describe(job: OfficeRepair[Any]) -> None:
    ids: dict[tuple[str, bytes, bytes], str] = {}
    for name in _RULES:
        # Of a picture's copies, one that is seen gives the question its picture.
        for fault in sorted(job.faults(name), key=job.is_unseen):
            # Plain shapes that make one drawing share a fault.
            graphics: list[Graphic[Any]] = fault.subject if isinstance(fault.subject, list) else [fault.subject]
            if answer := _answer(job, name, fault, graphics, ids):
                _apply(job, name, fault, graphics, answer)


def _answer(
    job: OfficeRepair[Any],
    name: str,
    fault: Fault[Any],
    graphics: list[Graphic[Any]],
    ids: dict[tuple[str, bytes, bytes], str],
) -> str | None:
    graphic, part = graphics[0], graphics[0].picture
    # Another part of a picture, or its reverse, shows something else.
    is_picture = graphic.kind == "picture" and not graphic.media
    # Where the place of a cover is not known, no other copy is known to show the same.
    shared = (
        (part, graphic.view.key, _covering(graphic)) if part and is_picture and WHOLE not in graphic.covers else None
    )
    if shared and shared not in ids:
        ids[shared] = picture_id(job.draft.read(shared[0]), *filter(None, shared[1:]))
    what = f"these {len(graphics)} shapes show together" if len(graphics) > 1 else f"this {graphic.kind} show"
    prompt = f"What {'do' if len(graphics) > 1 else 'does'} {what}? Answer “decorative” if there is nothing to say."
    suggestion = next((each for each in (graphic.title, graphic.chart_title) if each), None)
    if name == "alt-generated":
        suggestion = graphic.description.strip().rpartition("\n")[0].strip()
    return job.answer(
        name,
        "alt_text",
        fault,
        prompt,
        suggestion or graphic.caption,
        objection=objections.to_alt_text,
        question_id=ids[shared] if shared else None,
        picture=lambda: _picture(job, graphics),
    )


def _picture(job: OfficeRepair[Any], graphics: list[Graphic[Any]]) -> bytes | Subject:
    """The picture that a group or a chart holds is only a part of it."""
    first = graphics[0]
    stored = first.picture and first.kind in ("picture", "object") and as_shown(first, job.draft.read(first.picture))
    return stored or Subject(tuple(map(job.file.graphics.index, graphics)))


def _covering(graphic: Graphic[Any]) -> bytes:
    """The words for a whole picture must not be given to a copy with a part blacked out."""
    shares = sorted([round(100 * min(max(edge, 0), 1)) for edge in cover] for cover in graphic.covers)
    return f"under {shares}".encode() if shares else b""


def _apply(job: OfficeRepair[Any], name: str, fault: Fault[Any], graphics: list[Graphic[Any]], answer: str) -> None:
    changed = False
    for index, graphic in enumerate(graphics):
        assert graphic.element is not None
        for said in (graphic.element, *_fallbacks(graphic.element)):
            changed |= _write(said, None if index or answer == DECORATIVE else answer)
    if changed:
        summary = (
            "Marked a picture or shape as decorative."
            if answer == DECORATIVE
            else "Added the alt text from your answers."
        )
        job.changed(name, "answered", summary, fault)
    if answer == DECORATIVE and graphics[0].element is not None and _old_attribute(graphics[0].element):
        job.journal.note(
            "no_decorative_mark",
            "An old-style drawing cannot be marked as decorative, so it got empty alt text and still needs review.",
        )


def _old_attribute(said: Element) -> str | None:
    """Where an old drawing, or an object embedded in a sheet, keeps its alt text."""
    return "alt" if said.tag.startswith(V) else "altText" if local_name(said) == "objectPr" else None


def _fallbacks(said: Element) -> list[Element]:
    """What describes the same drawing to programs that cannot show this one."""
    holders = (said.tag, V + "group", V + "shape", V + "rect", V + "roundrect", V + "oval", V + "line")
    if any(local_name(outer) == "txbxContent" for outer in said.iterancestors()):
        found = (item for branch in other_branches(said) for item in branch.iter(said.tag))
        return [item for item in found if item.get("id") == said.get("id")]
    firsts = (next(branch.iter(*holders), None) for branch in other_branches(said))
    return [
        first
        for first in firsts
        if first is not None and (first.tag != said.tag or first.get("id") in (said.get("id"), "0"))
    ]


def _write(said: Element, description: str | None) -> bool:
    """None marks it as decorative. Returns whether that changed it."""
    if name := _old_attribute(said):
        before = said.get(name)
        said.set(name, description or _EMPTY_QUOTES)
        return said.get(name) != before
    if description is not None:
        before = said.get("descr")
        said.set("descr", description)
        return description != before
    etree.strip_attributes(said, "descr")
    for mark in list(said.iter("{*}decorative")):
        detach(mark.getparent())
    extension = etree.SubElement(ensure(said, A + "extLst", ("*", "extLst")), A + "ext", uri=_DECORATIVE_URI)
    etree.SubElement(extension, f"{{{_DECORATIVE}}}decorative", val="1", nsmap={"adec": _DECORATIVE})
    return True
