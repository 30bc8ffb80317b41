"""The declared language, and whether the text is written in it."""

import re
from collections import Counter
from collections.abc import Iterator

from preflight.engines.docx.model import Document, Paragraph, RunFormat
from preflight.engines.docx.rules.base import Fault, Settings, always, once, repair, rule, wording
from preflight.standards.rules import Repair

_EAST_ASIAN = re.compile(r"[\u1100-\u11ff\u2e80-\ud7af\uf900-\ufaff]")
_COMPLEX = re.compile(r"[\u0590-\u0eff\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc]")
_OTHER_SCRIPT = re.compile(r"[\u0590-\u0eff\u1100-\u11ff\u1780-\u17ff\u2e80-\ud7af\uf900-\ufdff\ufe70-\ufefc]")
_SHORTEST_PASSAGE = 50
_SAMPLE = 6000
# A passage with one of these is in its declared language, and needs no detector.
_COMMON_WORDS = {
    "en": (" the ", " and "),
    "de": (" und ", " der "),
    "fr": (" les ", " des ", " est "),
    "es": (" los ", " las "),
    "it": (" della ", " che "),
    "nl": (" het ", " een "),
}

# A paragraph's text in one declared language.
_Passage = tuple[Paragraph, str | None, str]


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


@once
def _passages(document: Document) -> list[_Passage]:
    passages: list[_Passage] = []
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
def _lengths(document: Document) -> Counter[str | None]:
    lengths: dict[str | None, int] = {}
    for _, language, text in _passages(document):
        lengths[language] = lengths.get(language, 0) + len(text)
    return Counter(lengths)


@once
def _main_mismatch(document: Document) -> tuple[str, str] | None:
    """The language declared for most of the text and the one that it is written in, where they differ."""
    from preflight.engines.common.language import differing_language

    declared, length = _lengths(document).most_common(1)[0]
    if declared is None:
        return None
    texts = [text for p, language, text in _passages(document) if language == declared and p.format.role != "code"]
    sample = " ".join(text[:600] for text in texts[:: max(1, length // _SAMPLE)])
    detected = differing_language(declared, sample, min_letters=80)
    return (declared, detected) if detected else None


def _code(language: str) -> str:
    """The tag is the document's own text, and messages quote none."""
    return language if re.fullmatch(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,4}){0,2}", language) else "another language"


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
    lengths = _lengths(document)
    if document.default_language:
        return
    if not any(lengths):
        yield Fault("No language is set in the defaults, the styles or the text.", "document", certain=True)
    elif lengths[None] > lengths.total() / 10:
        share = lengths[None] / lengths.total()
        yield Fault(
            f"The document has no default language, and {share:.0%} of its text has none of its own.", "document"
        )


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
    if mismatch := _main_mismatch(document):
        yield Fault(f"Most of the text is set to {_code(mismatch[0])} but reads as {mismatch[1]}.", "document")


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
    from preflight.engines.common.language import differing_language, primary_subtag

    mismatch = _main_mismatch(document)
    common = {tag: _COMMON_WORDS.get(primary_subtag(tag), ()) for tag in _lengths(document) if tag}
    for paragraph, declared, text in _passages(document):
        # East Asian scripts say as much in a third of the characters.
        if declared is None or len(text) < (_SHORTEST_PASSAGE if text.isascii() else _SHORTEST_PASSAGE // 3):
            continue
        if any(map(text.__contains__, common[declared])) or paragraph.format.role in ("code", "contents"):
            continue
        detected = differing_language(declared, text[:1000])
        if detected and (mismatch is None or detected != mismatch[1]):
            message = f"The passage is set to {_code(declared)} but reads as {detected}."
            yield Fault(message, wording(paragraph), paragraph, excerpt=text)


RULES = (language, language_mismatch, language_of_parts)
