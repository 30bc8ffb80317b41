"""The declared language, and whether the text is written in it."""

import re
from collections.abc import Iterator

from preflight.engines.docx.model import Document, Paragraph, RunFormat
from preflight.engines.docx.rules.base import Fault, repair, rule, wording
from preflight.engines.ooxml.rules.base import Settings, always, once
from preflight.engines.ooxml.rules.language import Languages, Passage
from preflight.standards.rules import Repair

_EAST_ASIAN = re.compile(r"[\u1100-\u11ff\u2e80-\ud7af\uf900-\ufaff]")
_COMPLEX = re.compile(r"[\u0590-\u0eff\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc]")
_OTHER_SCRIPT = re.compile(r"[\u0590-\u0eff\u1100-\u11ff\u1780-\u17ff\u2e80-\ud7af\uf900-\ufdff\ufe70-\ufefc]")


def _set_language(summary: str, selection: str) -> Repair:
    return repair(
        summary,
        f"Select {selection} and choose Review > Language > Set Proofing Language.",
        f"Select {selection} and choose Tools > Language > For Selection.",
        "Choose File > Language. It sets the whole document; mark passages in Word after you download it.",
    )


def _declared(text: str, format_: RunFormat) -> str | None:
    """Each run has three languages, and its script picks one. Some producers put any language in the first."""
    if format_.complex_script or _COMPLEX.search(text):
        return format_.complex_language or format_.language
    if _EAST_ASIAN.search(text):
        return format_.east_asian_language or format_.language
    return format_.language


def _passages(document: Document) -> list[Passage[Paragraph]]:
    passages: list[Passage[Paragraph]] = []
    for paragraph in document.written:
        runs, text = paragraph.runs, paragraph.text
        simple = text.isascii() or not _OTHER_SCRIPT.search(text)
        language = runs[0][1].language
        if simple and (len(runs) == 1 or all([run[1].language == language for run in runs])):  # noqa: C419
            passages.append((paragraph, language, text))
            continue
        pieces: dict[str | None, list[str]] = {}
        for words, format_ in runs:
            if any(map(str.isalpha, words)):
                language = format_.language if simple else _declared(words, format_)
            pieces.setdefault(language, []).append(words)
        passages += [(paragraph, language, "".join(parts)) for language, parts in pieces.items()]
    return passages


@once
def languages(document: Document) -> Languages[Paragraph]:
    return Languages(_passages(document), document.default_language, wording, lambda p: p.format.role)


@rule(
    "language",
    "Document does not state its language",
    "major",
    "automated",
    "3.1.1",
    _set_language("Set the language of the text.", "all the text"),
    applies=always,
)
def language(document: Document, settings: Settings) -> Iterator[Fault]:
    """Screen readers choose a voice by the text's language. The language in the file's properties does not count."""
    return languages(document).missing()


@rule(
    "language-mismatch",
    "Stated language is not the text's",
    "major",
    "assisted",
    "3.1.1",
    _set_language("Set the language that the document is written in.", "all the text"),
)
def language_mismatch(document: Document, settings: Settings) -> Iterator[Fault]:
    """Compares the language set for most of the text with the one that a detector finds in it."""
    return languages(document).wrong()


@rule(
    "language-of-parts",
    "Passage in another language is not marked",
    "minor",
    "assisted",
    "3.1.2",
    _set_language("Set the passage's language.", "the passage"),
)
def language_of_parts(document: Document, settings: Settings) -> Iterator[Fault]:
    """Looks at each paragraph that is long enough to tell, by the language set for its script."""
    return languages(document).unmarked_passages()


RULES = (language, language_mismatch, language_of_parts)
