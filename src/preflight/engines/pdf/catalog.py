"""Every rule of the PDF engine."""

from preflight.engines.pdf.rules import (
    advice,
    alternatives,
    annotations,
    annotations_ua2,
    artifacts,
    boxes,
    content,
    contrast,
    document,
    fields,
    files,
    focus,
    fonts,
    glyphs,
    headings,
    inferred,
    language,
    lists,
    navigation,
    nesting,
    order,
    paragraphs,
    pictures,
    structure,
    tables,
    usefulness,
    words,
)
from preflight.engines.pdf.rules.base import PdfRule

_MODULES = (
    document, language, content, artifacts, structure, nesting, order, headings, paragraphs, lists, tables,
    alternatives, pictures, navigation, focus, annotations, annotations_ua2, fields, files, fonts, glyphs, contrast,
    advice, inferred, usefulness, words, boxes,
)  # fmt: skip
PDF_RULES = tuple(item for module in _MODULES for item in vars(module).values() if isinstance(item, PdfRule))
RULES = tuple(item.rule for item in PDF_RULES)
