"""The text of slides: its language, links, lists and size."""

from collections.abc import Iterator

from preflight.engines.common.wording import counted
from preflight.engines.ooxml.markup import A, attribute, child
from preflight.engines.ooxml.rules import links
from preflight.engines.ooxml.rules.base import Settings, once
from preflight.engines.ooxml.rules.language import EAST_ASIAN, Languages, Passage, language_rules
from preflight.engines.ooxml.rules.typed import ITEM, marker_values, values_before
from preflight.engines.pptx.geometry import is_visible
from preflight.engines.pptx.model import FOOTERS, Deck, Run, Shape
from preflight.engines.pptx.rules.base import Fault, adopt, repair, rule, slide_fault, wording, written
from preflight.standards.rules import Parameter

_RENAME = repair(
    "Give the link words that say where it leads.",
    "Right-click the link, choose Edit Link, and fill in Text to display. Give a linked picture alt text.",
    "Right-click the link, choose Edit Hyperlink, and fill in Text.",
    "Click the link, choose Edit link, and fill in Text.",
)
_SET_LANGUAGE = repair(
    "Set the language that the text is written in.",
    "Select the text, or all of it in View > Outline View, and choose Review > Language > Set Proofing Language.",
    "Select the text and choose Format > Character > Fonts > Language.",
    "Choose File > Language. It sets the whole presentation; mark passages in PowerPoint after you download it.",
)


def declared_language(run: Run) -> str | None:
    """A run of East Asian text may name its language second."""
    if not run.text.isascii() and EAST_ASIAN.search(run.text):
        second = attribute(child(run.element, A + "rPr"), "altLang")
        return second if second.startswith(("ja", "zh", "ko")) else run.format.language
    return run.format.language


@once
def languages(deck: Deck) -> Languages[Shape]:
    passages: list[Passage[Shape]] = []
    for shape in deck.written:
        pieces: dict[str | None, list[str]] = {}
        for paragraph in shape.paragraphs:
            language = None
            for run in paragraph.runs:
                language = run.format.language if run.text.isascii() else declared_language(run)
                pieces.setdefault(language, []).append(run.text)
            if paragraph.runs:
                pieces[language].append(" ")
        texts = {language: "".join(parts) for language, parts in pieces.items()}
        passages += [(shape, language, text) for language, text in texts.items() if any(map(str.isalpha, text))]
    return Languages(passages, deck.default_language, wording)


@rule(
    "typed-list",
    "List is typed by hand",
    "minor",
    "assisted",
    "1.3.1",
    repair(
        "Delete the typed markers and apply a list.",
        "Select the items and choose Home > Bullets or Home > Numbering.",
        "Select the items and choose Format > Bullets and Numbering.",
        "Select the items and choose Format > Bullets & numbering.",
    ),
    applies=written,
)
def typed_list(deck: Deck, settings: Settings) -> Iterator[Fault]:
    """Finds lines of one shape that start with the same bullet, or with numbers or letters that count up, where the
    paragraph has no bullet of its own or from its layout."""
    for shape in deck.written:
        if "\n" not in shape.text:
            continue
        items, cell = 0, None
        last: set[tuple[str, int]] = set()
        for paragraph in shape.paragraphs:
            for line in () if paragraph.bulleted else paragraph.text.split("\n"):
                if marker := ITEM.match(line):
                    values = marker_values(marker)
                    items += bool(last & values_before(values)) and cell is paragraph.cell
                    last, cell = values, paragraph.cell
        if items:
            message = f"{items + 1} lines start with a typed bullet or number and are not a real list."
            yield Fault(message, wording(shape), shape, occurrences=items + 1)


@rule(
    "small-text",
    "Text is very small",
    "minor",
    "automated",
    None,
    repair(
        "Enlarge the text, or spread it over more slides.",
        "Select the text and raise Home > Font Size.",
        "Select the text and choose Format > Character.",
        "Select the text and choose Format > Text > Size.",
    ),
    applies=written,
    parameters=(Parameter("min_points", "number", 12, "The smallest size that passes.", 1, 72),),
)
def small_text(deck: Deck, settings: Settings) -> Iterator[Fault]:
    """Counts the size after shrinking to fit. Footers and raised note numbers are left out."""
    least = settings["min_points"]
    for slide in deck.slides:
        small = [
            shape
            for shape in slide.shapes
            if shape.placeholder not in FOOTERS
            and any(
                r.format.size < least and not r.format.raised and r.text.strip()
                for p in shape.paragraphs
                for r in p.runs
            )
            and is_visible(deck, shape)
        ]
        if small:
            fault = slide_fault(
                slide, f"Text is smaller than {least:g} pt in {counted(len(small), 'shape')}.", small[0]
            )
            fault.certain, fault.occurrences = True, len(small)
            fault.others = small[1:]
            yield fault


RULES = (
    *(adopt(each, _SET_LANGUAGE) for each in language_rules(languages, applies=lambda deck: languages(deck).passages)),
    adopt(links.link_name, _RENAME),
    adopt(links.link_text, _RENAME),
    typed_list,
    small_text,
)
