"""Which language the text is declared to be in, and whether it is."""

import re
from collections.abc import Iterator

from preflight.engines.common.language import differing_language, primary_subtag
from preflight.engines.common.wording import counted
from preflight.engines.contract import MAX_OTHER_PLACES
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.layout.blocks import Block, blocks
from preflight.engines.pdf.model import Document
from preflight.engines.pdf.rules.base import Fault, Subject, cite, condition, fix, has_text, rule
from preflight.engines.pdf.rules.common import bookmarks, form_fields

_TAG = re.compile(r"[A-Za-z]{1,8}(-[A-Za-z0-9]{1,8})*")
_STRINGS = ("/Alt", "/ActualText", "/E")
_MIN_PASSAGE_LETTERS = 60
_SAMPLE_LENGTH = 300
_SET_LANGUAGE = fix(
    "Set the document's language.",
    "choose it under File > Properties > Advanced > Language.",
    "select all the text, set its proofing language (Word: Review > Language), then export again.",
)
_SET_PASSAGE = fix(
    "Declare the language that the text is written in.",
    "set File > Properties > Advanced > Language for the document, or Language in a tag's Properties for a passage.",
    "select the text, set its proofing language (Word: Review > Language), then export again.",
)


def is_language_tag(code: str) -> bool:
    return bool(_TAG.fullmatch(code))


@rule(
    "language", "Document does not state its language", "major", cite("3.1.1", "7.2", "8.4.4", "11-001"), _SET_LANGUAGE
)
def language(document: Document) -> Iterator[Fault]:
    """A screen reader picks its voice and pronunciation by the declared language."""
    if document.language is not None:
        return
    unstated = [run for page in document.pages for run in page.runs if not run.language]
    if any(run.text.strip() and not run.mark.artifact for run in unstated) or not (
        document.tagged or has_text(document)
    ):
        cites = None if unstated else {"pdfua1": "", "matterhorn": ""}
        yield Fault("The document does not state its language.", cites=cites)
    elif unstated:
        message = "The document states no default language, which leaves its artifacts or spaces without one."
        yield Fault(message, cites={"wcag": ""}, severity="minor")
    else:
        message = "The catalog states no default language, though each passage has its own."
        yield Fault(message, cites={"wcag": "", "pdfua1": "", "matterhorn": ""}, severity="minor")


@rule(
    "string-language",
    "Alt text, bookmark or metadata has no language",
    "minor",
    cite("", "7.2", "", "11-002 11-003 11-004 11-005 11-006"),
    _SET_LANGUAGE,
)
def string_language(document: Document) -> Iterator[Fault]:
    """Text outside the page content needs a language too. A default language in the catalog covers it all."""
    if document.language is not None:
        return
    tags: list[Subject] = [
        e for e in document.structure.elements if not e.language and any(key in e.node for key in _STRINGS)
    ]
    spans: list[Subject] = [
        page
        for page in document.pages
        for tag, properties, mark in page.properties
        if tag == "/Span"
        and any(key in properties for key in _STRINGS)
        and not (mark.language or (mark.piece and mark.piece.element.language))
    ]
    unstated = [a for a in document.annotations() if not (a.element and a.element.language)]
    stated_fields = {a.form_field.key for a in document.annotations("Widget") if a.element and a.element.language}
    described: list[Subject] = [a for a in unstated if a.contents is not None]
    fields = [f.key for f in form_fields(document) if "/TU" in f and f.key not in stated_fields]
    tipped = set(fields)
    widgets: list[Subject] = [a for a in document.annotations("Widget") if a.form_field.key in tipped]
    for identifier, noun, count, places in (
        ("11-002", "alt text or replacement text", len(tags) + len(spans), tags + spans),
        ("11-003", "bookmark", len(bookmarks(document)), []),
        ("11-004", "annotation description", len(described), described),
        ("11-005", "field tooltip", len(fields), widgets),
        ("11-006", "metadata stream", int(document.metadata.has_text_without_language), []),
    ):
        if count:
            message = f"No language is stated for {counted(count, noun)}."
            yield Fault(message, kind=identifier, cites=condition(identifier), occurrences=count, others=places)


@rule(
    "language-valid",
    "Language code is not valid",
    "major",
    cite("3.1.1 3.1.2", "7.2", "8.4.4", "11-001"),
    _SET_PASSAGE,
)
def language_valid(document: Document) -> Iterator[Fault]:
    """A language is a tag such as en or en-US."""
    default = document.language
    if default is not None and not is_language_tag(default):
        problem = "is not a language code" if default else "is empty"
        yield Fault(f"The document's language {problem}.", cites={"wcag": "3.1.1"}, name=default)
    wrong: dict[str, Fault] = {}
    stated: list[tuple[str | None, Subject]] = []
    stated += [(e.node.text("/Lang"), e) for e in document.structure.elements if "/Lang" in e.node.raw]
    stated += [(properties.text("/Lang"), page) for page in document.pages for _, properties, _ in page.properties]
    for code, subject in stated:
        if code in wrong:
            wrong[code].occurrences += 1
            wrong[code].others = [*wrong[code].others[:MAX_OTHER_PLACES], subject]
        elif code is not None and not is_language_tag(code):
            # An empty code on a passage is how ISO 32000 says "unknown", and the default then applies.
            message = f"A passage's language {'is not a language code' if code else 'is empty'}."
            cites = {"wcag": "3.1.2" if code else ""}
            wrong[code] = Fault(message, subject, "passage", cites, severity="minor", name=code, identity=code)
    yield from wrong.values()


def _default_language_text(block: Block, default: str) -> tuple[str, str]:
    """The language declared for most of the block, and the text that it is declared for."""
    if len(block.runs) == 1:
        return block.runs[0].language or default, block.text
    declared = [run.language or default for run in block.runs]
    if len(set(declared)) == 1:
        return declared[0], block.text
    sizes = dict.fromkeys(declared, 0)
    for code, run in zip(declared, block.runs, strict=True):
        sizes[code] += len(run.text)
    main = max(sizes, key=sizes.__getitem__)
    return main, join_runs([run for code, run in zip(declared, block.runs, strict=True) if code == main])


@rule(
    "language-match",
    "Declared language does not match the text",
    "major",
    cite("3.1.1 3.1.2", "7.2", "", "11-007"),
    _SET_PASSAGE,
    applies=has_text,
    assisted=True,
)
def language_match(document: Document) -> Iterator[Fault]:
    """Compares the declared language with the one detected, for the document and for each longer passage."""
    default = document.language or ""
    passages = [(block, *_default_language_text(block, default)) for block in blocks(document) if not block.is_code]
    by_language: dict[str, list[str]] = {}
    for _, declared, text in passages:
        by_language.setdefault(primary_subtag(declared), []).append(text)
    if not document.tagged:
        by_language = {primary_subtag(default): [join_runs(page.runs) for page in document.pages[:20]]}
    main = max(by_language, key=lambda code: sum(map(len, by_language[code])), default="")
    overall = differing_language(main, " ".join(by_language[main])[:20_000]) if main else None
    if overall:
        yield Fault(f'The text is declared as "{main}", but reads as "{overall}".', cites={"wcag": "3.1.1"})
    elif default and by_language and primary_subtag(default) not in by_language:
        message = "No passage is in the language that the document declares."
        yield Fault(message, kind="unused", cites={"wcag": "3.1.1"}, severity="minor")
    reported = set()  # A paragraph that runs over a page's end is two blocks.
    for block, declared, text in passages:
        if (
            len(text) < _MIN_PASSAGE_LETTERS
            or block.element in reported
            or (overall and primary_subtag(declared) == main)
        ):
            continue
        if detected := differing_language(declared, text[:_SAMPLE_LENGTH], min_letters=_MIN_PASSAGE_LETTERS - 10):
            message = f'This passage is declared as "{primary_subtag(declared)}", but reads as "{detected}".'
            reported.add(block.element)
            yield Fault(message, block.element, cites={"wcag": "3.1.2"}, severity="minor")
