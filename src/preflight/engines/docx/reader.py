"""Reads a package into the model: the body, then the notes, headers and footers that it refers to."""

from preflight.engines.docx.colours import Palette
from preflight.engines.docx.markup import W, is_on, value_of
from preflight.engines.docx.model import Document, Paragraph, Section, Story, StoryKind, Table
from preflight.engines.docx.sight import look_at
from preflight.engines.docx.story import StoryReader
from preflight.engines.docx.styles import Styles
from preflight.engines.ooxml.markup import Element, R, V, child, integer, points, truthy
from preflight.engines.ooxml.package import Package
from preflight.engines.ooxml.properties import read_inferred, read_title

_MARGINS: dict[str, StoryKind] = {W + "headerReference": "header", W + "footerReference": "footer"}
_NOTES: tuple[StoryKind, ...] = ("footnote", "endnote")
_PAGE_NAMES = {"first": "first-page ", "even": "even-page "}


def read_document(package: Package) -> Document:
    root = package.xml(package.main)
    if root is None or root.tag != W + "document":
        raise package.malformed("its main part is not a Word document")
    settings = package.xml(package.related(package.main, "settings"))
    styles = read_styles(package, settings)
    document = _properties(package, root, settings, styles)

    body = Story("body", "document body", package.main)
    document.stories.append(body)
    reader = StoryReader(document, body, package, styles)
    content = child(root, W + "body")
    document.blocks = _with_sections([] if content is None else reader.read(content), reader.sections)
    _read_notes(document, package, styles, reader.notes)
    _read_margins(document, package, styles, [section for _, section in reader.sections], settings)

    document.written = [p for p in document.paragraphs if p.text and not p.text.isspace()]
    document.headings = [p for p in body.paragraphs if p.format.heading_level]
    look_at(document)
    return document


def read_styles(package: Package, settings: "Element | None") -> Styles:
    theme, style_sheet, numbering = (
        package.xml(package.related(package.main, kind)) for kind in ("theme", "styles", "numbering")
    )
    return Styles(style_sheet, numbering, Palette(theme, settings))


def _properties(package: Package, root: Element, settings: "Element | None", styles: Styles) -> Document:
    background, lock = child(root, W + "background"), child(settings, W + "documentProtection")
    plain = styles.paragraph_format(None, styles.outside_tables).plain
    restricts = lock is not None and lock.get(W + "edit") in ("readOnly", "comments", "forms")
    return Document(
        program="Word",
        title=read_title(package),
        inferred=read_inferred(package),
        default_language=plain.language,
        page=styles.palette.page(background, displayed=is_on(child(settings, W + "displayBackgroundShape"))),
        background_image=background is not None and any(fill.get(R + "id") for fill in background.iter(V + "fill")),
        editing_locked=restricts and lock is not None and truthy(lock.get(W + "enforcement")),
    )


def _with_sections(
    blocks: list[Paragraph | Table], sections: list[tuple[int, Element]]
) -> list[Paragraph | Table | Section]:
    merged: list[Paragraph | Table | Section] = []
    start = 0
    for end, properties in sections:
        merged += [*blocks[start:end], _section(properties)]
        start = end
    if start < len(blocks) or not sections:
        merged += [*blocks[start:], Section()]
    return merged


def _section(properties: Element) -> Section:
    def length(name: str, attribute: str, default: float) -> float:
        element = child(properties, W + name)
        return default if element is None else abs(points(element.get(W + attribute), 20, default))

    columns = child(properties, W + "cols")
    return Section(
        width=max(36.0, length("pgSz", "w", 612) - length("pgMar", "left", 72) - length("pgMar", "right", 72)),
        height=max(36.0, length("pgSz", "h", 792) - length("pgMar", "top", 72) - length("pgMar", "bottom", 72)),
        columns=1 if columns is None else min(45, max(1, integer(columns.get(W + "num"), 1))),
        continuous=value_of(properties, "type") in ("continuous", "nextColumn"),
        top_margin=length("pgMar", "top", 72),
    )


def _read_notes(
    document: Document, package: Package, styles: Styles, references: dict[tuple[str, str], Paragraph]
) -> None:
    for kind in _NOTES:
        cited = [(note_id, paragraph) for (of, note_id), paragraph in references.items() if of == kind]
        part = package.related(package.main, f"{kind}s")
        root = package.xml(part) if cited else None
        if part is None or root is None:
            continue
        notes = {note.get(W + "id"): note for note in root}
        for number, (note_id, paragraph) in enumerate(cited, 1):
            if note_id in notes:
                story = Story(kind, f"{kind} {number}", part)
                document.stories.append(story)
                reader = StoryReader(document, story, package, styles)
                reader.heading = paragraph.heading
                reader.read(notes[note_id])


def _read_margins(
    document: Document, package: Package, styles: Styles, sections: list[Element], settings: "Element | None"
) -> None:
    """A section with no header of some type inherits that of the section before it."""
    even_pages = is_on(child(settings, W + "evenAndOddHeaders"))
    relationships = package.relationships(package.main)
    stories: dict[str, Story] = {}
    current: dict[tuple[StoryKind, str], Story] = {}
    for number, section in enumerate(sections, 1):
        for reference in section.iterchildren(*_MARGINS):
            relationship = relationships.get(reference.get(R + "id", ""))
            if relationship is None:
                continue
            kind, pages = _MARGINS[reference.tag], reference.get(W + "type", "default")
            label = _PAGE_NAMES.get(pages, "") + kind + (f" of section {number}" if len(sections) > 1 else "")
            current[kind, pages] = stories.setdefault(
                relationship.target, Story(kind, label, relationship.target, shown=False)
            )
        in_use = {"first": is_on(child(section, W + "titlePg")), "even": even_pages}
        for (_, pages), story in current.items():
            story.shown |= in_use.get(pages, True)
    for part, story in stories.items():
        if (root := package.xml(part)) is not None:
            document.stories.append(story)
            StoryReader(document, story, package, styles).read(root)
