"""Structure that is only typed: lists, tables, notes, captions, form blanks and spacing."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from preflight.engines.common.wording import collapse
from preflight.engines.docx.model import Document, Paragraph
from preflight.engines.docx.rules.base import Fault, repair, rule, wording
from preflight.engines.ooxml.rules.base import Settings, once
from preflight.engines.ooxml.rules.typed import BLANK, ITEM, marker_values, typed_columns, values_before

# How many other paragraphs may stand between two items of one typed list.
_LIST_GAP = 2
_CAPTION = re.compile(
    r"\s*(?:Figure|Fig\.|Table|Chart|Illustration|Abbildung|Abb\.|Tabelle|Tableau|Figura|Tabla|Tabella|Tabela|Figuur"
    r"|Tabel|FIGURE|TABLE|Рисунок|Таблица|图|表|図)\s?\d+(?:[.-]\d+)*(?:\s*[.:：–—-]\s|\s*$|\s+(?=[A-ZÀ-Þ\u0400-\u042f\u2e80-\ud7af]))"
)
_NOTE_SIGN = re.compile(r"(\*{1,3}|[†‡]|[¹²³⁴-⁹]+)\s*[^\W\d]")
_SPACES = re.compile(r"[ \xa0]{4,}|\t{3,}")


@dataclass(slots=True)
class _TypedList:
    first: Paragraph
    words: str
    # The values that the last item's marker may stand for: "i" is both a letter and a numeral.
    values: set[tuple[str, int]]
    position: int
    # The paragraph of each item.
    items: list[Paragraph]


@once
def _prose(document: Document) -> list[Paragraph]:
    """Without code, and without tables of contents and other lists that fields generate."""
    return [
        p
        for p in document.written
        if p.format.role not in ("code", "contents") and not (p.fields and ("TOC" in p.fields or "INDEX" in p.fields))
    ]


def _typed_lists(document: Document) -> list[_TypedList]:
    found: list[_TypedList] = []
    for position, paragraph in enumerate(_prose(document)):
        text = paragraph.text
        if paragraph.format.numbered or paragraph.format.heading_level or ("\n" not in text and not ITEM.match(text)):
            continue
        # A field that counts is not typed.
        starts_generated = any(0 in span for span in paragraph.generated)
        for line in text.split("\n"):
            if not (marker := ITEM.match(line)) or starts_generated:
                continue
            values = marker_values(marker)
            previous = values_before(values)
            for typed in reversed(found[-8:]):
                first = typed.first
                together = (first.story, first.cell, first.box) == (paragraph.story, paragraph.cell, paragraph.box)
                if together and typed.values & previous and position - typed.position <= _LIST_GAP + 1:
                    typed.values, typed.position = values, position
                    typed.items.append(paragraph)
                    break
            else:
                found.append(_TypedList(paragraph, collapse(line[marker.end() :]), values, position, [paragraph]))
    return found


@rule(
    "typed-list",
    "List is typed by hand",
    "minor",
    "assisted",
    "1.3.1",
    repair(
        "Delete the typed markers and apply a list.",
        "Select the items and choose Home > Bullets or Home > Numbering.",
        "Select the items and choose Format > Lists.",
        "Select the items and choose Format > Bullets & numbering.",
    ),
)
def typed_list(document: Document, settings: Settings) -> Iterator[Fault]:
    """Finds neighbouring lines that start with the same bullet, or with numbers or letters that count up."""
    for typed in _typed_lists(document):
        if (count := len(typed.items)) > 1:
            message = f"{count} lines start with a typed bullet or number and are not a real list."
            yield Fault(message, typed.words, typed.first, occurrences=count, subject=typed.items, others=typed.items)


@rule(
    "typed-table",
    "Columns are made with tabs or spaces",
    "major",
    "assisted",
    "1.3.1",
    repair(
        "Turn the lines into a table with a header row.",
        "Put one tab between columns, select the lines, and choose Insert > Table > Convert Text to Table.",
        "Put one tab between columns, select the lines, and choose Table > Convert > Text to Table.",
        "Choose Insert > Table and move the text into its cells.",
    ),
)
def typed_table(document: Document, settings: Settings) -> Iterator[Fault]:
    """Finds neighbouring lines that tabs or runs of spaces divide into the same number of columns."""
    tables: list[list[tuple[int, Paragraph, str, int]]] = []
    for position, paragraph in enumerate(_prose(document)):
        text = paragraph.text
        if ("\t" not in text and "   " not in text) or paragraph.story.kind != "body" or paragraph.fields:
            continue
        for line in text.split("\n"):
            if (columns := typed_columns(line)) < 2:
                continue
            last = tables[-1][-1] if tables else None
            if not last or position - last[0] > 2 or last[3] != columns or last[1].cell is not paragraph.cell:
                tables.append([])
            tables[-1].append((position, paragraph, line, columns))
    for rows in tables:
        _, paragraph, line, columns = rows[0]
        if len(rows) >= (2 if columns > 2 else 3):
            message = f"{len(rows)} lines are set in {columns} columns with tabs or spaces, not in a table."
            yield Fault(message, collapse(line), paragraph, occurrences=len(rows), others=[row[1] for row in rows])


@rule(
    "typed-footnote",
    "Footnote is typed by hand",
    "minor",
    "assisted",
    "1.3.1",
    repair(
        "Replace the typed sign and note with a footnote.",
        "Put the cursor at the sign and choose References > Insert Footnote.",
        "Put the cursor at the sign and choose Insert > Footnote and Endnote > Footnote.",
        "Put the cursor at the sign and choose Insert > Page elements > Footnote.",
    ),
)
def typed_footnote(document: Document, settings: Settings) -> Iterator[Fault]:
    """Finds paragraphs that start with a raised number, or with an asterisk or dagger that earlier text cites."""
    cited: str | None = None
    for paragraph in _prose(document):
        first, format_ = paragraph.runs[0]
        sign = _NOTE_SIGN.match(paragraph.text) if paragraph.text[0] in "*†‡¹²³⁴⁵⁶⁷⁸⁹" else None
        if not (sign or format_.superscript) or paragraph.story.kind in ("footnote", "endnote") or paragraph.fields:
            continue
        if sign and sign[1][0] in "*†‡":
            if cited is None:
                cited = "".join({m for p in _prose(document) for m in re.findall(r"(?<=[\w.,)%])[*†‡](?!\w)", p.text)})
            if sign[1][0] not in cited or paragraph.text.rstrip().endswith("*"):
                continue
        elif not sign and not (re.fullmatch(r"\d{1,3}|[a-z*†‡]", first.strip()) and len(paragraph.text) > 10):
            continue
        yield Fault("The paragraph looks like a typed footnote, which nothing links to.", wording(paragraph), paragraph)


@rule(
    "typed-caption",
    "Caption is typed by hand",
    "minor",
    "assisted",
    "1.3.1",
    repair(
        "Replace the typed caption with a real one.",
        "Select the picture or table and choose References > Insert Caption.",
        "Right-click the picture or table and choose Insert Caption.",
        "There are no captions: keep the text next to its picture or table, and check the exported file.",
    ),
)
def typed_caption(document: Document, settings: Settings) -> Iterator[Fault]:
    """Finds paragraphs such as "Figure 2: ..." with no caption style and no numbering field."""
    for paragraph in _prose(document):
        format_ = paragraph.format
        if len(paragraph.text) > 250 or not (label := _CAPTION.match(paragraph.text)):
            continue
        if not (format_.role or format_.heading_level or paragraph.fields or paragraph.generated):
            message = "The paragraph looks like a caption, but has no caption style or numbering field."
            yield Fault(message, collapse(paragraph.text[label.end() :]), paragraph)


@rule(
    "typed-blank",
    "Form blank is typed, not a field",
    "minor",
    "assisted",
    "1.3.1",
    repair(
        "Replace the typed line with a named form field.",
        "Choose Developer > Plain Text Content Control, then Properties, and fill in Title.",
        "Choose Form > Content Controls > Plain Text, then Content Control Properties, and fill in Title.",
        "There are no text fields: use a table with labelled empty cells, or Google Forms.",
    ),
)
def typed_blank(document: Document, settings: Settings) -> Iterator[Fault]:
    """A row of underscores or dots is read out character by character, and cannot be filled in."""
    for paragraph in _prose(document):
        text = paragraph.text
        if ("_" in text or "……" in text or "........" in text) and (blanks := len(BLANK.findall(text))):
            message = "A row of underscores or dots is used as a form field, a dividing line or a leader."
            yield Fault(message, collapse(BLANK.sub(" ", wording(paragraph))), paragraph, occurrences=blanks)


@rule(
    "blank-spacing",
    "Blank characters are used as spacing",
    "info",
    "automated",
    None,
    repair(
        "Delete the blanks, and use paragraph spacing, indents or a page break.",
        "Show them with Home > Show/Hide ¶, then set Layout > Spacing and Indent, or choose Insert > Page Break.",
        "Show them with View > Formatting Marks, then set Format > Paragraph > Indents & Spacing.",
        "Set Format > Line & paragraph spacing, or choose Insert > Break.",
    ),
)
def blank_spacing(document: Document, settings: Settings) -> Iterator[Fault]:
    """Screen readers announce each empty paragraph, and runs of spaces fall apart when text is enlarged."""
    empty = [p for p in document.stories[0].paragraphs if len(p.text) < 80 and p.blank and "\f" not in p.text]
    # Neighbours in one cell, or outside tables, keep the same distance from their index in this list.
    for _, group in itertools.groupby(enumerate(empty), lambda pair: (pair[1].number - pair[0], pair[1].cell)):
        run = [paragraph for _, paragraph in group]
        if len(run) > 1:
            message = f"{len(run)} empty paragraphs in a row are used as spacing."
            yield Fault(
                message, "empty paragraphs", run[0], certain=True, occurrences=len(run), nameless=True, others=run
            )
    for paragraph in _prose(document):
        text = paragraph.text
        if "\n\n\n" in text or (("    " in text or "\xa0" in text or "\t" in text) and _SPACES.search(text.rstrip())):
            yield Fault("Repeated spaces, tabs or line breaks position the text.", wording(paragraph), paragraph, True)


RULES = (typed_list, typed_table, typed_footnote, typed_caption, typed_blank, blank_spacing)
