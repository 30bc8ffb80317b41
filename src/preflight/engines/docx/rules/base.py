"""How a Word rule is declared, and what a paragraph is known by."""

from typing import TypeAlias

from preflight.engines.common.wording import collapse
from preflight.engines.docx.model import Paragraph
from preflight.engines.ooxml.rules import base

Fault: TypeAlias = base.Fault[Paragraph]

_BOOK = base.Rulebook("docx", ("Word", "LibreOffice", "Google Docs"), lambda document: document.written)
rule, adopt, repair = _BOOK.rule, _BOOK.adopt, _BOOK.repair


def wording(paragraph: Paragraph) -> str:
    """The paragraph's identity: its words, without the dates, numbers and references that fields work out afresh."""
    if paragraph.wording is None:
        paragraph.wording = collapse(_stable_text(paragraph))[: base.IDENTITY_LENGTH]
    return paragraph.wording


def _stable_text(paragraph: Paragraph) -> str:
    if not paragraph.fields:
        return paragraph.text
    text = "".join([paragraph.runs[index][0] for index in _runs_outside(paragraph, paragraph.computed)])
    # The entries of a table of contents lie in a field that began earlier, and may hold their page numbers as text.
    if "TOC" in paragraph.fields or "INDEX" in paragraph.fields:
        return "".join([character for character in text if not character.isdigit()])
    return text


def typed_runs(paragraph: Paragraph) -> list[int]:
    """The indexes of the runs that lie in no link and no field."""
    return _runs_outside(paragraph, paragraph.generated)


def _runs_outside(paragraph: Paragraph, spans: tuple[range, ...]) -> list[int]:
    inside = set().union(*spans)
    return [index for index in range(len(paragraph.runs)) if index not in inside]
