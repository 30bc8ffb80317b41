"""Lines that look like headings, and levels that are skipped."""

import re
from dataclasses import dataclass

from preflight.repair.contract import NO, YES, Choice
from preflight.repair.wordpress.job import PostRepair
from preflight.repair.wordpress.markup import HEADINGS, TEXT, Markup, Node, names
from preflight.repair.wordpress.passages import Paragraph, is_editable, is_free, marker_of
from preflight.repair.wordpress.splices import delimiter

_LONGEST = 80
# A paragraph's settings that a heading has too.
_SHARED = names("align className textColor backgroundColor gradient fontSize fontFamily style lock metadata")
_LARGE = re.compile(r"\bhas-(x+-)?(large|larger|huge)-font-size\b")
_BOLD = re.compile(r"font-weight:\s*(bold|[6-9]00)")


@dataclass(slots=True)
class _Heading:
    place: Node | Paragraph
    text: str
    # As it is written. A line that only looks like a heading ranks just below the heading above it.
    rank: float
    level: int = 0


def is_bold(markup: Markup, start: int, end: int) -> bool:
    """Whether all the words in this range are."""
    texts = (each for each in markup.between(start, end) if each.name == TEXT and markup.text(each.start, each.end))
    return markup.source.startswith("<", start) and all(map(_looks_bold, texts))


def _looks_bold(text: Node) -> bool:
    return any(each.name in ("b", "strong") or _BOLD.search(each.get("style")) for each in text.ancestors)


def mend_headings(job: PostRepair) -> None:
    markup = job.markup
    real = [each for each in markup.named(*HEADINGS) if markup.text_of(each) and not markup.is_unread(each)]
    # The page's title is its first heading.
    above, written, renumbered = [_Heading(markup.root, "", 1, 1)], 1, []
    places: list[Node | Paragraph] = [*real, *_lookalikes(job)]
    for place in sorted(places, key=lambda each: each.start):
        if isinstance(place, Node):
            heading = _Heading(place, markup.text_of(place), written := int(place.name[1]))
        else:
            heading = _Heading(place, markup.text(place.passage.start, place.passage.end), written + 0.5)
        outer = [each for each in above if each.rank < heading.rank]
        heading.level = min(outer[-1].level + 1 if outer else 1, 6)
        if isinstance(place, Paragraph):
            if not _promote(job, place, heading, above[-1].level):
                continue
        elif heading.level < written and _may_renumber(markup, place):
            renumbered.append((place, heading))
        else:
            heading.level = written
        above = [*outer, heading]
    if renumbered:
        _renumber(job, renumbered)


def _lookalikes(job: PostRepair) -> list[Paragraph]:
    markup, found = job.markup, []
    for paragraph in job.paragraphs:
        (line, *more), element, block = paragraph.passage.lines, paragraph.element, paragraph.block
        text, inside = markup.text(line.start, line.end), markup.between(line.start, line.end)
        if more or len(text) > _LONGEST or not re.search(r"[^\W\d]{3}", text) or text.endswith((".", ",", ";", "!")):
            continue
        if marker_of(markup, line) or any(each.name in ("a", "img", "br") for each in inside):
            continue
        is_large = element and (_LARGE.search(element.get("class")) or _BOLD.search(element.get("style")))
        is_followed = markup.text(paragraph.end, paragraph.end + 5000) or "<img" in markup.source[paragraph.end :]
        if (is_large or is_bold(markup, line.start, line.end)) and is_followed:
            found += [paragraph] * (block is None or _SHARED.issuperset(block.attributes))
    return found


def _promote(job: PostRepair, paragraph: Paragraph, heading: _Heading, level_above: int) -> bool:
    """False if a person says that it is no heading. While they are asked, it counts as one."""
    levels = {f"level {each}": each for each in range(2, min(level_above + 1, 6) + 1) if each != heading.level}
    choices = [Choice(answer, f"Make it {answer}") for answer in levels]
    why = "This line looks like a heading, but people who move through the page by its headings do not find it."
    before = f"Paragraph: {heading.text}"
    answer = job.propose("web.fake-heading", why, before, _said(heading.level, heading), choices)
    if answer in (None, NO):
        return answer is None
    heading.level = level = heading.level if answer == YES else levels[answer or ""]
    if paragraph.element:
        job.splices.rename(paragraph.element, f"h{level}")
    else:
        job.splices.insert(paragraph.start, f"<h{level}>")
        job.splices.insert(paragraph.end, f"</h{level}>")
    if block := paragraph.block:
        settings = {"textAlign" if name == "align" else name: value for name, value in block.attributes.items()}
        _open_block(job, block, settings, level)
        job.splices.replace(block.inner_end, block.end, "<!-- /wp:heading -->")
    job.changed("web.fake-heading", "Made a line a heading.", before, _said(level, heading))
    return True


def _may_renumber(markup: Markup, element: Node) -> bool:
    is_own = is_free(element) or (element.parent is not None and element.parent.name == "wp:heading")
    return is_own and element.is_closed and is_editable(markup, element, element.start, element.inner_start)


def _renumber(job: PostRepair, headings: list[tuple[Node, _Heading]]) -> None:
    """All together, since each level rests on those above it."""
    before = "\n".join(_said(int(heading.rank), heading) for _, heading in headings)
    after = "\n".join(_said(heading.level, heading) for _, heading in headings)
    why = "The headings skip a level, so that a part seems to be missing. A higher level may look larger."
    if job.agrees("web.heading-order", why, before, after):
        for element, heading in headings:
            job.splices.rename(element, f"h{heading.level}")
            if element.parent and element.parent.name == "wp:heading":
                _open_block(job, element.parent, element.parent.attributes, heading.level)
        job.changed("web.heading-order", "Closed the gaps between the levels of headings.", before, after)


def _open_block(job: PostRepair, block: Node, settings: dict[str, object], level: int) -> None:
    # The editor leaves the usual level unsaid.
    settings = {name: value for name, value in (settings | {"level": level}).items() if (name, value) != ("level", 2)}
    job.splices.replace(block.start, block.inner_start, delimiter("heading", settings))


def _said(level: int, heading: _Heading) -> str:
    return f"Heading level {level}: {heading.text}"
