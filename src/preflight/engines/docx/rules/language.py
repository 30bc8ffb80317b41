"""The declared language, and whether the text is written in it."""

import re
from dataclasses import replace

from preflight.engines.docx.model import Document, Paragraph, RunFormat
from preflight.engines.docx.rules.base import adopt, repair, wording
from preflight.engines.ooxml.rules.base import always, once
from preflight.engines.ooxml.rules.language import EAST_ASIAN, Languages, Passage, language_rules
from preflight.standards.rules import Repair

COMPLEX = re.compile(r"[\u0590-\u0eff\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc]")
_OTHER_SCRIPT = re.compile(r"[\u0590-\u0eff\u1100-\u11ff\u1780-\u17ff\u2e80-\ud7af\uf900-\ufdff\ufe70-\ufefc]")


def _set_language(summary: str, selection: str) -> Repair:
    return repair(
        summary,
        f"Select {selection} and choose Review > Language > Set Proofing Language.",
        f"Select {selection} and choose Tools > Language > For Selection.",
        "Choose File > Language. It sets the whole document; mark passages in Word after you download it.",
    )


def declared_language(text: str, format_: RunFormat) -> str | None:
    """Each run has three languages, and its script picks one. Some producers put any language in the first."""
    if format_.complex_script or COMPLEX.search(text):
        return format_.complex_language or format_.language
    if EAST_ASIAN.search(text):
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
                language = format_.language if simple else declared_language(words, format_)
            pieces.setdefault(language, []).append(words)
        passages += [(paragraph, language, "".join(parts)) for language, parts in pieces.items()]
    return passages


@once
def languages(document: Document) -> Languages[Paragraph]:
    return Languages(_passages(document), document.default_language, wording, lambda p: p.format.role)


_missing, _mismatch, _of_parts = language_rules(languages, applies=lambda document: document.written)
RULES = (
    adopt(replace(_missing, applies=always), _set_language("Set the language of the text.", "all the text")),
    adopt(_mismatch, _set_language("Set the language that the document is written in.", "all the text")),
    adopt(_of_parts, _set_language("Set the passage's language.", "the passage")),
)
