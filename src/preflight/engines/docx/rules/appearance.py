"""Formatting that carries meaning, moves, or is hard to read."""

from collections.abc import Callable, Iterator

from preflight.engines.common.wording import collapse, counted
from preflight.engines.docx.model import Document, Paragraph, RunFormat
from preflight.engines.docx.rules.base import Fault, repair, rule, typed_runs, wording
from preflight.engines.ooxml.rules.base import Settings, once
from preflight.engines.ooxml.rules.graphics import animated_pictures
from preflight.standards.rules import Parameter

_RUNNING_TEXT = 100


@once
def _formats(document: Document) -> set[RunFormat]:
    """Every format in use, so that a rule can see at once that it has nothing to look for."""
    return {run[1] for paragraph in document.written for run in paragraph.runs}


def _paragraphs_with(document: Document, test: Callable[[RunFormat], object]) -> Iterator[tuple[Paragraph, str]]:
    wanted = set(filter(test, _formats(document)))
    for paragraph in document.written if wanted else ():
        if text := "".join([text for text, format_ in paragraph.runs if format_ in wanted]).strip():
            yield paragraph, text


def _by_style(paragraphs: list[Paragraph], problem: str) -> Iterator[Fault]:
    """One fault for each style, since that is where an author mends it."""
    styles: dict[str, list[Paragraph]] = {}
    for paragraph in paragraphs:
        styles.setdefault(paragraph.format.style_name, []).append(paragraph)
    for name, found in styles.items():
        message = f"{problem} in {counted(len(found), 'paragraph')} of this style."
        yield Fault(message, name.casefold(), found[0], certain=True, name=name, occurrences=len(found), others=found)


@rule(
    "colour-only",
    "Colour or strikethrough may be the only cue",
    "minor",
    "assisted",
    "1.3.1 1.3.3 1.4.1",
    repair(
        "If the formatting means something, say so in words as well.",
        'Add a word such as "required" or "withdrawn", and use the Strong style from Home > Styles for emphasis.',
    ),
)
def colour_only(document: Document, settings: Settings) -> Iterator[Fault]:
    """Finds words that only a hue, a highlight or a line through them sets off. Links are left out."""
    for paragraph, _ in _paragraphs_with(document, lambda format_: format_.bare_mark):
        if paragraph.format.heading_level or paragraph.format.role:
            continue
        runs = [paragraph.runs[index] for index in typed_runs(paragraph) if paragraph.runs[index][0].strip()]
        # A paragraph that is all of one colour is designed so; colour within it singles words out.
        varied = len({format_.colour for _, format_ in runs}) > 1
        marked = [(text, f.bare_mark) for text, f in runs if f.bare_mark and (varied or f.bare_mark != "colour")]
        words = "".join(text for text, _ in marked)
        if any(character.isalnum() for character in words):
            message = f"Only {marked[0][1]} makes these words stand out. Check whether that means something."
            yield Fault(message, collapse(words), paragraph, excerpt=words)


@rule(
    "moving-content",
    "Content blinks or moves by itself",
    "major",
    "assisted",
    "2.2.2 2.3.1",
    repair(
        "Remove the text effect, or use a still picture.",
        "Select the text and choose Home > Clear All Formatting. Right-click an animation and choose Change Picture.",
        "Select the text and choose Format > Clear Direct Formatting. Right-click an animation and choose Replace.",
    ),
    applies=lambda document: document.written or document.graphics,
)
def moving_content(document: Document, settings: Settings) -> Iterator[Fault]:
    """Finds animated text effects and animated GIFs."""
    for paragraph, text in _paragraphs_with(document, lambda format_: format_.animated):
        yield Fault("The text has a blinking or moving effect.", wording(paragraph), paragraph, excerpt=text)
    yield from animated_pictures(document)


@rule(
    "small-text",
    "Text is very small",
    "minor",
    "automated",
    None,
    repair(
        "Enlarge the text, in its style.",
        "Right-click the style under Home > Styles, choose Modify, and raise the size.",
        "Choose Styles > Edit Style > Font.",
        "Raise the font size, then choose Format > Paragraph styles > Update to match.",
    ),
    parameters=(Parameter("min_points", "number", 9, "The smallest size that passes.", 1, 72),),
)
def small_text(document: Document, settings: Settings) -> Iterator[Fault]:
    """Raised note numbers are left out."""
    least = settings["min_points"]
    found = _paragraphs_with(document, lambda format_: format_.size < least and not format_.superscript)
    return _by_style([paragraph for paragraph, _ in found], f"Text is smaller than {least:g} pt")


@rule(
    "all-capitals",
    "Running text is in capitals",
    "minor",
    "automated",
    None,
    repair(
        "Write it in sentence case.",
        "Choose Home > Change Case > Sentence case, and clear All caps in the Font dialog.",
        "Choose Format > Text > Sentence case, and set Format > Character > Font Effects > Case to none.",
        "Choose Format > Text > Capitalization.",
    ),
)
def all_capitals(document: Document, settings: Settings) -> Iterator[Fault]:
    """Words in capitals lose their shapes. Short labels and headings are fine."""
    styled = {p for p, text in _paragraphs_with(document, lambda f: f.capitals) if len(text) >= _RUNNING_TEXT}
    found = [
        p
        for p in document.written
        if len(p.text) >= _RUNNING_TEXT
        and p.format.role != "code"
        and (p in styled or p.text.isupper())
        # Scripts with no case have no capitals.
        and sum(map(str.isupper, p.text.upper())) > len(p.text) / 2
    ]
    return _by_style(found, "Body text is all in capitals")


@rule(
    "justified-text",
    "Running text is justified",
    "info",
    "automated",
    None,
    repair(
        "Align the text to one side.",
        "Right-click the style under Home > Styles, choose Modify, and pick Align Left.",
        "Choose Styles > Edit Style > Alignment.",
        "Choose Format > Align & indent > Left.",
    ),
)
def justified_text(document: Document, settings: Settings) -> Iterator[Fault]:
    """Justifying stretches the gaps between words. Scripts written without such gaps are left out."""
    found = [
        p for p in document.written if p.format.justified and len(p.text) >= _RUNNING_TEXT and p.text.count(" ") > 9
    ]
    return _by_style(found, "Text is justified")


RULES = (colour_only, moving_content, small_text, all_capitals, justified_text)
