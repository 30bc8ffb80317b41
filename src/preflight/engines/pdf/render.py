"""Pictures of pages, as a viewer shows them."""

import io
from typing import TYPE_CHECKING

import pypdfium2

from preflight.engines.pdf.appearances import with_appearances
from preflight.engines.pdf.opening import malformed, open_pdf

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SIDE_PX = 4000


def open_for_rendering(data: bytes) -> pypdfium2.PdfDocument:
    """The caller closes it."""
    try:
        return pypdfium2.PdfDocument(with_appearances(data))
    except pypdfium2.PdfiumError:
        return open_mended(data)


def open_mended(data: bytes) -> pypdfium2.PdfDocument:
    """The document as qpdf reads it, so that page numbers are those of the findings."""
    mended = io.BytesIO()
    with open_pdf(data) as pdf:
        pdf.save(mended, fix_metadata_version=False)
    try:
        return pypdfium2.PdfDocument(with_appearances(mended.getvalue()))
    except pypdfium2.PdfiumError as error:
        raise malformed("its pages cannot be drawn") from error


def page_picture(document: pypdfium2.PdfDocument, page_number: int, width_px: int) -> "Image":
    if not 1 <= page_number <= len(document):
        raise ValueError(f"The PDF has {len(document)} pages, so there is no page {page_number}.")
    page = document[page_number - 1]
    try:
        width, height = page.get_size()
        # A hair less, since the renderer rounds the size up.
        scale = min(max(width_px, 1) / width, MAX_SIDE_PX / max(width, height)) * (1 - 1e-9)
        picture: Image = page.render(scale=scale).to_pil().convert("RGB")
        return picture
    finally:
        page.close()


def render_page(data: bytes, page_number: int, width_px: int) -> bytes:
    """A PNG of the page's crop box, rotated as displayed, with no side over MAX_SIDE_PX."""
    output = io.BytesIO()
    with open_for_rendering(data) as document:
        try:
            page_picture(document, page_number, width_px).save(output, "PNG", compress_level=3)
        except pypdfium2.PdfiumError as error:
            raise malformed(f"page {page_number} cannot be drawn") from error
    return output.getvalue()
