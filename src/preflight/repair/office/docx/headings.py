"""Makes real headings of those that only look so, and closes the gaps in their levels."""

from functools import cache

from preflight.engines.docx.model import Document, Paragraph
from preflight.engines.docx.rules.base import Fault
from preflight.engines.docx.rules.headings import outline, size_and_weight
from preflight.repair.office.docx.restyling import Restyler
from preflight.repair.office.job import OfficeRepair

_DEEPEST = 6


def fake_heading(job: OfficeRepair[Document]) -> None:
    # The navigation pane and a table of contents would show the words that the page hides.
    faults = {fault.place: fault for fault in job.faults("fake-heading") if fault.place and not fault.place.unseen}
    if not faults or not job.may_guess:
        return
    restyler = Restyler(job.draft)
    real, heading_style = dict(outline(job.file)), cache(restyler.heading_style)
    # The headings that the next one may fall under, outermost first, each with its level and its prominence.
    above: list[tuple[int, tuple[float, bool, bool]]] = []
    for paragraph in sorted([*real, *faults], key=lambda each: each.order):
        prominence = (*size_and_weight(paragraph), paragraph.text.isupper())
        if paragraph in real:
            level = real[paragraph]
        else:
            level = min(_DEEPEST, 1 + max((each for each, outer in above if outer > prominence), default=0))
            style = heading_style(level)
            if not restyler.can_restyle(paragraph, style):
                continue
            restyler.restyle(paragraph, style)
            job.changed(
                "fake-heading", "inferred", f"Turned a line of text into a level {level} heading.", faults[paragraph]
            )
        above = [*(each for each in above if each[0] < level), (level, prominence)]


def levels(job: OfficeRepair[Document]) -> None:
    """All of them or none, since half of it would open new gaps."""
    headings = outline(job.file)
    if not headings or not job.may_guess:
        return
    top = 1 if job.wants("heading-first-level") else headings[0][1]
    above: list[tuple[int, int]] = []
    moved: dict[Paragraph, int] = {}
    for paragraph, level in headings:
        above = [each for each in above if each[0] < level]
        above.append((level, above[-1][1] + 1 if above else min(level, top)))
        if above[-1][1] != level:
            moved[paragraph] = above[-1][1]
    name = "heading-skip" if job.faults("heading-skip") else "heading-first-level"
    if not moved or (name == "heading-first-level" and top == headings[0][1]):
        return
    restyler = Restyler(job.draft)
    styles = {level: restyler.heading_style(level) for level in sorted(set(moved.values()))}
    # Such a field repeats the last heading of one style, and would repeat another.
    cited = any("STYLEREF" in paragraph.fields for paragraph in job.file.paragraphs)
    if cited or not all(restyler.can_restyle(paragraph, styles[level]) for paragraph, level in moved.items()):
        job.journal.note(
            "heading_levels_kept",
            "The heading levels were left as they are, since changing them would change numbers, fields or the look.",
        )
        return
    for paragraph, level in moved.items():
        restyler.restyle(paragraph, styles[level])
        summary = f"Moved a heading from level {paragraph.format.heading_level} to level {level}."
        rule = "heading-first-level" if paragraph is headings[0][0] else name
        job.changed(rule, "inferred", summary, Fault("", "", paragraph))


def heading_empty(job: OfficeRepair[Document]) -> None:
    faults = job.faults("heading-empty")
    restyler = Restyler(job.draft) if faults else None
    for fault in faults:
        if restyler and fault.place and not fault.place.format.numbered and restyler.can_restyle(fault.place, None):
            restyler.restyle(fault.place, None)
            job.changed("heading-empty", "certain", "Turned an empty heading into an ordinary paragraph.", fault)
