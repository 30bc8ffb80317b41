"""Builds the model of an open PDF."""

import re
from collections.abc import Callable, Container, Iterator

import pikepdf

from preflight.engines.contract import Limitation
from preflight.engines.pdf.geometry import IDENTITY, NOWHERE, intersection, transform
from preflight.engines.pdf.metadata import read_metadata
from preflight.engines.pdf.model import Annotation, Document, Page, Structure
from preflight.engines.pdf.objects import Node, Store, UnreadableStream, plain
from preflight.engines.pdf.reading.content import ContentReader, TooComplex
from preflight.engines.pdf.reading.structure import read_structure
from preflight.engines.pdf.sight.masking import Sight
from preflight.platform.content import Content
from preflight.platform.failures import frames_of
from preflight.platform.progress import report_pages

_LETTER = (0.0, 0.0, 612.0, 792.0)
_DYNAMIC_XFA = re.compile(rb"dynamicRender\s*>\s*required")
_DAMAGED = "its data is damaged. Export the PDF again from its source."
_TOO_COMPLEX = "its form XObjects nest or repeat beyond the limit. Export the PDF again from its source."
_BUG = "the engine failed on it. This is a fault in Preflight, and the log has the details; please report it."


def read_document(
    pdf: pikepdf.Pdf,
    data: Content,
    reader_of: Callable[[Document], ContentReader] = ContentReader,
    sight: Sight | None = None,
    only: Container[int] | None = None,
    tags: bool = True,
) -> Document:
    """`data` is the file from which its pages are drawn. With `only`, the pages of other numbers are left blank."""
    sight = sight or Sight(pdf, data)
    document = _blank_document(pdf, data, sight)
    catalog = document.catalog
    document.structure = read_structure(catalog) if tags else document.structure
    reader = reader_of(document)
    unread: dict[str, list[int]] = {}
    traceback, total = None, len(pdf.pages)
    for number, page in enumerate(blank_pages(document.catalog.store), 1):
        document.pages.append(page)
        if only is not None and number not in only:
            continue
        report_pages("reading", number - 1, total)
        reader.prepare(page)
        page.annotations = [_annotation(document, page, node) for node in page.node.nodes("/Annots")]
        try:
            reader.read_page(page)
            for annotation in page.annotations:
                annotation.on_hidden_layer = reader.marks.is_hidden(annotation.node.node("/OC"))
                _read_appearances(reader, annotation)
        except (UnreadableStream, TooComplex, pikepdf.PdfError) as error:
            unread.setdefault(_TOO_COMPLEX if isinstance(error, TooComplex) else _DAMAGED, []).append(number)
        except MemoryError:
            raise
        except Exception as error:  # A bug on one page must not cost the findings of the others.
            traceback = traceback or frames_of(error)
            unread.setdefault(_BUG, []).append(number)
    if undrawn := sight.mask(document):
        unread[_DAMAGED] = sorted({*unread.get(_DAMAGED, ()), *undrawn})
    for cause, numbers in unread.items():
        listed = ", ".join(map(str, numbers[:10])) + (f" and {len(numbers) - 10} more" if len(numbers) > 10 else "")
        message = f"The content of page {listed} was not fully checked: {cause}"
        frames = traceback if cause is _BUG else None
        document.limitations.append(Limitation("content_unreadable", message, incomplete=True, traceback=frames))
    packets = catalog.node("/AcroForm").nodes("/XFA")
    if any(_DYNAMIC_XFA.search(packet.data_if_readable()) for packet in packets):
        document.dynamic_xfa = True
        message = "This is a dynamic XFA form. Its fields and text lie outside the PDF's pages, and were not checked."
        document.limitations.append(Limitation("xfa_not_checked", message, incomplete=True))
    return document


def may_have_picture_page(pdf: pikepdf.Pdf, test: Callable[[Page], object]) -> bool:
    """Of those with XObjects. Nothing is drawn, so the test meets unseen text too, and must keep none of it."""
    document = _blank_document(pdf, b"", Sight(pdf, b""))
    reader = ContentReader(document)
    for page in blank_pages(document.catalog.store):
        if not page.node.holder_of("/Resources").node("/Resources").node("/XObject"):
            continue
        try:
            reader.read_page(page)
        except Exception:  # A full reading says what is wrong.
            return True
        if test(page):
            return True
    return False


def _blank_document(pdf: pikepdf.Pdf, data: Content, sight: Sight) -> Document:
    trailer = Store(pdf).node(plain(pdf.trailer))
    catalog = trailer.node("/Root")
    return Document(data, catalog, trailer, read_metadata(catalog), Structure(catalog.store.empty), sight.renderer)


def blank_pages(store: Store) -> Iterator[Page]:
    """With their sizes, and nothing on them."""
    for number, source in enumerate(store.pdf.pages, 1):
        yield _blank_page(number, store.node("{} {} R".format(*source.obj.objgen)))


def _blank_page(number: int, node: Node) -> Page:
    media, crop = (node.holder_of(key).numbers(key) for key in ("/MediaBox", "/CropBox"))
    box = transform(media, IDENTITY) if len(media) == 4 else _LETTER
    if len(crop) == 4 and (cropped := intersection(box, transform(crop, IDENTITY))) != NOWHERE:
        box = cropped
    left, bottom, right, top = box if box[0] < box[2] and box[1] < box[3] else _LETTER
    width, height = right - left, top - bottom
    page = Page(number, node, width, height, (1.0, 0.0, 0.0, -1.0, -left, top))
    page.turn(node.holder_of("/Rotate").integer("/Rotate") // 90)
    return page


def _annotation(document: Document, page: Page, node: Node) -> Annotation:
    structure = document.structure
    parent = structure.parent_tree.get(node.integer("/StructParent", -1))
    registered = structure.by_reference.get(parent) if type(parent) is str else None
    claim = structure.object_claims.get(node.reference or "")
    # The key of an annotation that was merged in from another file may lead to the tag of something else.
    if registered and not (claim and claim.element is registered):
        key = node.integer("/StructParent")
        if any(other.key != node.key and other.integer("/StructParent", -1) == key for other in registered.objects):
            registered = None
    rectangle = node.numbers("/Rect")
    box = transform(rectangle, page.matrix) if len(rectangle) == 4 else NOWHERE
    element = registered or (claim.element if claim else None)
    return Annotation(node, node.name("/Subtype") or "", page, box, node.integer("/F"), element, bool(registered))


def _read_appearances(reader: ContentReader, annotation: Annotation) -> None:
    appearances = annotation.node.node("/AP")
    for key in ("/N", "/R", "/D") if appearances else ():
        entry = appearances.node(key)
        for stream in [entry] if entry.is_stream else entry.children():
            drawn = reader.read_aside(stream, annotation.page)
            annotation.appearance = annotation.appearance or drawn
