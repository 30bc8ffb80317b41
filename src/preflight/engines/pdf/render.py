"""Pictures of pages, as a viewer shows them."""

import io
from typing import TYPE_CHECKING, Self

import pypdfium2

from preflight.engines.pdf.appearances import with_appearances
from preflight.engines.pdf.opening import malformed, open_pdf
from preflight.platform.content import Content, reader

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SIDE_PX = 4000
_PAGES_AT_ONCE, _BYTES_AT_ONCE = 200, 24 << 20


class DrawnPdf:
    """PDFium keeps all that it has read of a document, so a large one is opened anew every so many pages."""

    def __init__(self, data: Content) -> None:
        self._data, self._loads = data, 0
        self._document = self._open()
        self._most_loads = min(_PAGES_AT_ONCE, max(len(self), 1) * _BYTES_AT_ONCE // len(data) + 1)

    def _open(self) -> pypdfium2.PdfDocument:
        return pypdfium2.PdfDocument(self._data if isinstance(self._data, bytes) else reader(self._data))

    def __len__(self) -> int:
        return len(self._document)

    def get_page(self, index: int) -> pypdfium2.PdfPage:
        self._loads += 1
        if self._loads > self._most_loads:
            # The old one goes with the last of its pages that is still in use.
            self._document, self._loads = self._open(), 0
        return self._document.get_page(index)

    __getitem__ = get_page

    def close(self) -> None:
        self._document.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_for_rendering(data: Content) -> DrawnPdf:
    """The caller closes it."""
    try:
        return DrawnPdf(with_appearances(data))
    except pypdfium2.PdfiumError:
        return open_mended(data)


def open_mended(data: Content) -> DrawnPdf:
    """The document as qpdf reads it, so that page numbers are those of the findings."""
    mended = io.BytesIO()
    with open_pdf(data) as pdf:
        pdf.save(mended, fix_metadata_version=False)
    try:
        return DrawnPdf(with_appearances(mended.getvalue()))
    except pypdfium2.PdfiumError as error:
        raise malformed("its pages cannot be drawn") from error


def page_picture(document: DrawnPdf, page_number: int, width_px: int) -> "Image":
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


def render_page(data: Content, page_number: int, width_px: int) -> bytes:
    """A PNG of the page's crop box, rotated as displayed, with no side over MAX_SIDE_PX."""
    output = io.BytesIO()
    with open_for_rendering(data) as document:
        try:
            page_picture(document, page_number, width_px).save(output, "PNG", compress_level=3)
        except pypdfium2.PdfiumError as error:
            raise malformed(f"page {page_number} cannot be drawn") from error
    return output.getvalue()
