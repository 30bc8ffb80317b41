"""That one paragraph or heading is one tag."""

from collections.abc import Iterator
from itertools import pairwise

from preflight.engines.pdf.geometry import shared_width
from preflight.engines.pdf.layout.blocks import Block, blocks, by_column, usual_pitch, wraps
from preflight.engines.pdf.layout.lines import Line, ends_sentence, is_bold, style_of
from preflight.engines.pdf.layout.markers import marker_of
from preflight.engines.pdf.model import Document, view
from preflight.engines.pdf.rules.base import Fault, cite, fix, has_text, rule

_MIN_PROSE_LINE = 25  # characters; shorter lines are addresses, labels or verse


def _goes_on(text: str) -> bool:
    return text[0].islower() and "@" not in text and not text.startswith(("www.", "http")) and not marker_of(text)


def _is_unparted(first: Block, second: Block) -> bool:
    """Whether a full line is followed, with no gap or indent, by the rest of a text of the same style."""
    own = [b.baseline - a.baseline for a, b in (*pairwise(first.lines[-2:]), *pairwise(second.lines[:2]))]
    upper, lower = first.lines[-1], second.lines[0]
    if not own or abs(lower.baseline - upper.baseline - own[0]) > 0.08 * upper.size or first.style != second.style:
        return False
    flush = lower.left < min(first.box[0], second.box[0]) + 1
    return flush and wraps(upper, lower, max(first.box[2], second.box[2]))


@view
def _parts_paragraphs(document: Document) -> bool:
    """Whether the document shows where its paragraphs end, by gaps, indents or short lines."""
    prose = [
        (first, second)
        for first, second in pairwise(blocks(document))
        if first.is_paragraph and second.is_paragraph and first.page is second.page and ends_sentence(first.text)
    ]
    return sum(_is_unparted(*pair) for pair in prose) <= max(0.05 * len(prose), 1)


def _continues(document: Document, first: Block, second: Block) -> bool:
    if first.element is second.element or first.element.role != second.element.role:
        return False
    upper, lower = first.lines[-1], second.lines[0]
    if abs(upper.size - lower.size) > 0.3 or first.is_code:
        return False
    pitch = lower.baseline - upper.baseline
    if first.page is not second.page or (pitch < -upper.size and lower.left > upper.right):
        # At the end of a page or column, only a broken sentence tells.
        prose = first.is_paragraph and second.is_paragraph and len(upper.text) >= _MIN_PROSE_LINE
        return prose and first.style == second.style and not ends_sentence(upper.text) and _goes_on(lower.text)
    if first.element.is_heading:
        beside = abs(pitch) < 1 and -1 < lower.left - upper.right < upper.size
        beneath = 0.8 * upper.size < pitch < max(1.45 * upper.size, 1.05 * usual_pitch(document, upper))
        return first.style == second.style and (beside or (beneath and shared_width(upper.box, lower.box) > 0))
    if not (first.is_paragraph and second.is_paragraph) or marker_of(lower.text):
        return False
    if abs(pitch) < 1:
        return -1 < lower.left - upper.right < 0.6 * upper.size and len(first.text) + len(second.text) > 40
    own = [b.baseline - a.baseline for a, b in (*pairwise(first.lines[-2:]), *pairwise(second.lines[:2]))]
    limit = 1.12 * max(own) if own else max(1.12 * usual_pitch(document, upper), 1.55 * upper.size)
    if not 0.8 * upper.size < pitch < limit or len(upper.text) < _MIN_PROSE_LINE:
        return False
    if shared_width(upper.box, lower.box) <= 0:
        return False
    if ends_sentence(upper.text):
        return _is_unparted(first, second) and _parts_paragraphs(document)
    if lower.text[0].islower():
        return _goes_on(lower.text)
    # With no lower-case letter to go by, it takes a full line of a longer text.
    full = wraps(upper, lower, max(first.box[2], second.box[2])) and -3 * upper.size < lower.left - first.box[0] < 1
    long_enough = bool(own) or (len(upper.text) > 40 and ends_sentence(lower.text))
    return full and long_enough and style_of(upper.runs[-1]) == style_of(lower.runs[0])


@rule(
    "split-text",
    "Paragraph or heading is split over several tags",
    "minor",
    cite("1.3.1", "7.1", "", "01-006"),
    fix(
        "Join the pieces in one tag.",
        "in the Tags panel, drag the content of the later tags into the first, and delete the empty tags.",
        "remove the paragraph breaks inside the text and let it wrap, then export again.",
    ),
    applies=has_text,
    needs_tags=True,
    assisted=True,
)
def split_text(document: Document) -> Iterator[Fault]:
    """A screen reader pauses at each tag, and lists each piece of a heading as a heading."""
    chains: list[list[Block]] = []
    for first, second in pairwise(part for block in blocks(document) for part in by_column(block)):
        if "table" not in first.context and _continues(document, first, second):
            if chains and chains[-1][-1] is first:
                chains[-1].append(second)
            else:
                chains.append([first, second])
    for chain in chains:
        noun = "heading" if chain[0].element.is_heading else "paragraph"
        yield Fault(
            f"This looks like one {noun}, but is {len(chain)} tags.", [r for block in chain for r in block.runs]
        )


def _stands_apart(line: Line, other: Line) -> bool:
    """Whether the whole line is set larger or bolder than the other."""
    if all(run.size > other.size * 1.15 for run in line.runs):
        return True
    return all(map(is_bold, line.runs)) and not any(map(is_bold, other.runs))


def _break_in(document: Document, block: Block) -> str | None:
    pitches = [lower.baseline - upper.baseline for upper, lower in pairwise(block.lines)]
    own = [pitch for pitch in pitches if pitch > 0.8 * block.size]
    usual = min(min(own), usual_pitch(document, block.lines[0]) * (9 if len(own) > 1 else 1)) if own else 0
    for index, (upper, lower) in enumerate(pairwise(block.lines)):
        pitch = pitches[index]
        if pitch < 0.8 * upper.size or min(len(upper.text), len(lower.text)) < 3 or lower.text[0].islower():
            continue
        if shared_width(block.box, lower.box) <= 0 or lower.left > upper.right:
            continue
        short = not wraps(upper, lower, block.box[2])
        spaced = pitch > 1.2 * usual + 0.5 and pitch > 1.3 * max(upper.size, lower.size)
        if block.element.is_heading:
            if spaced and pitch > 1.7 * max(upper.size, lower.size):
                return "a gap separates its lines"
            if abs(upper.size - lower.size) > 1 and (spaced or len(block.text) > 150):
                return "its lines differ in size"
        elif spaced and (short or ends_sentence(upper.text)):
            return f"a gap of {pitch:.0f} pt separates lines that are otherwise {usual:.0f} pt apart"
        elif index == 0 and short and upper.size > lower.size * 1.15 and _stands_apart(upper, lower):
            return "its first line looks like a heading"
        elif ends_sentence(upper.text) and 0.7 * lower.size < lower.left - upper.left < 5 * lower.size:
            following = block.lines[index + 2] if index + 2 < len(block.lines) else None
            if index and abs(upper.left - block.box[0]) < 1 and (following is None or following.left < lower.left - 1):
                return "an indented line follows the end of a sentence"
    return None


@rule(
    "merged-text",
    "Several paragraphs or headings share one tag",
    "minor",
    cite("1.3.1", "7.1", "", "01-006"),
    fix(
        "Give each paragraph and heading a tag of its own.",
        "with the Reading Order tool, select each paragraph and tag it by itself.",
        "end paragraphs with Enter rather than with line breaks, and export again.",
    ),
    applies=has_text,
    needs_tags=True,
    assisted=True,
)
def merged_text(document: Document) -> Iterator[Fault]:
    """A screen reader cannot move to, or skip, a paragraph that has no tag of its own."""
    for block in blocks(document):
        running = len(block.lines) > 1 and block.context <= {"aside", "heading"} and not block.is_code
        if running and (reason := _break_in(document, block)):
            yield Fault(f"This one tag seems to hold several paragraphs or headings: {reason}.", block.element)
