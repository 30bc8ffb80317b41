"""Judges a page's words: its language, its headings, and names that say nothing."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import cast

from preflight.engines.common import wording
from preflight.engines.common.language import detect_language, differing_language, primary_subtag
from preflight.engines.common.language_second_opinion import differing_language_checked
from preflight.engines.contract import Outcome
from preflight.engines.web.devtools import Json
from preflight.engines.web.frames import Frame
from preflight.engines.web.subject import Step, Subject, step

# Below these lengths, the detector's word is a hint and no more.
_CERTAIN_PAGE_LETTERS = 200
_CERTAIN_PASSAGE_LETTERS = 80
_FEWEST_LETTERS = 15
_UNMARKED_LETTERS = 80
_SENTENCE_LETTERS = 50
_SENTENCE = re.compile(r"[¿¡]?(?:[^\W\d_]|[ ,'’.-])+[.!?]")
_QUOTED_LETTERS = 25
_PLACEHOLDER_LABEL = re.compile(
    r"(lorem ipsum.*|untitled|(heading|label|field|input|text ?(box|field)?) ?\d+|(your )?\w+ (goes )?here|todo|tbd)",
    re.I,
)
_KIND_OF_PICTURE = re.compile(
    r"(logo|icon|banner|header|hero|slide|slider|carousel|card|stock|chart|graph|diagram|infographic|screenshot)"
    r"( (image|img|graphic|picture|photo))?\W*\d*"
    # A file's name, without its ending.
    r"|(?=\w*\d)[a-z\d]+(_[a-z\d]+)+",
    re.I,
)
_VAGUE_WITHOUT_SENTENCE = re.compile(
    r"(this|that) \w+|download|view|open|continue|pdf|html|epub|docx?|plain text|arrow|icon|button|https?://\S+\?\S+",
    re.I,
)


@step("web.language-mismatch", "web.passage-language")
def check_languages(subject: Subject) -> None:
    subject.record(*check_languages.rules, applied=False)
    for frame in subject.frames:
        for owner in frame.run("wording.languages"):
            rule = "web.language-mismatch" if owner["isPage"] else "web.passage-language"
            subject.record(rule, "web.passage-language")
            if not (owner["isWhole"] and _check_declared(subject, frame, rule, owner)):
                _check_unmarked(subject, frame, owner)


def _check_declared(subject: Subject, frame: Frame, rule: str, owner: Json) -> bool:
    declared, texts = owner["language"], [text for _, text in owner["blocks"]]
    # Repeated words, as in a menu, mislead the detector.
    whole = " ".join(dict.fromkeys(" ".join(texts).split()))
    detected = differing_language_checked(declared, whole, min_letters=_FEWEST_LETTERS)
    if not detected:
        return False
    enough = _CERTAIN_PAGE_LETTERS if owner["isPage"] else _CERTAIN_PASSAGE_LETTERS
    # Lists of names and other fragments mislead the detector, so certainty needs sentences.
    sentences = " ".join(text for text in texts if len(text) >= 60)
    certain = detect_language(sentences, min_letters=enough) == detected
    outcome: Outcome = "failed" if certain else "needs_review"
    message = f"The language is declared as `{primary_subtag(declared)}`, but the text seems to be in `{detected}`."
    subject.findings.report(rule, frame, owner["ref"], outcome, message, group=None)
    return True


def _language_of_passage(declared: str, text: str) -> str | None:
    """A short one counts only if it is a whole sentence, and a second detector agrees."""
    if sum(map(str.isalpha, text[:400])) < _UNMARKED_LETTERS and _SENTENCE.fullmatch(text):
        found = differing_language(declared, text, min_letters=_SENTENCE_LETTERS)
        return found and differing_language_checked(declared, text, min_letters=_SENTENCE_LETTERS)
    return differing_language(declared, text, min_letters=_UNMARKED_LETTERS)


def _check_unmarked(subject: Subject, frame: Frame, owner: Json) -> None:
    for ref, text in owner["blocks"]:
        if ref is not None and (found := _language_of_passage(owner["language"], text)):
            message = f"The passage seems to be in the language `{found}`, but no `lang` attribute says so."
            subject.findings.report("web.passage-language", frame, ref, "needs_review", message, group=found, act=[])


@step("web.quotation-language")
def check_quotations(subject: Subject) -> None:
    for frame in subject.frames:
        phrases = frame.run("phrases")
        subject.record("web.quotation-language", applied=phrases)
        for ref, declared, text in phrases:
            if found := differing_language(declared, text, min_letters=_QUOTED_LETTERS):
                message = f"The phrase seems to be in the language `{found}`, but no `lang` attribute says so."
                subject.findings.report("web.quotation-language", frame, ref, "needs_review", message)


@step("web.link-vague", "web.link-vague-alone")
def check_links(subject: Subject) -> None:
    extra = {
        wording.collapse(phrase).casefold()
        for rule in check_links.rules
        for phrase in cast("list[str]", subject.parameters.get(rule, {}).get("extra_phrases", []))
    }
    for frame in subject.frames:
        names = frame.run("wording.linkNames")
        subject.record(*check_links.rules, applied=names)
        vague = [
            name
            for name in names
            if wording.is_vague_link(name) or _VAGUE_WITHOUT_SENTENCE.fullmatch(name) or name.casefold() in extra
        ]
        for link in frame.run("wording.linksNamed", vague):
            if link["hasContext"] or not subject.findings.wants("web.link-vague"):
                rule, message = "web.link-vague-alone", "The link's own text may not say where it leads."
            else:
                rule, message = "web.link-vague", "The link's text is vague, and no sentence or list item explains it."
            subject.findings.report(rule, frame, link["ref"], "needs_review", message)


def _placeholders(rule: str, source: str, is_poor: Callable[[str], object], message: str) -> Step:
    @step(rule)
    def check(subject: Subject) -> None:
        for frame in subject.frames:
            named = frame.run(f"wording.{source}")
            subject.record(rule, applied=named)
            for ref, name in named:
                if is_poor(name):
                    subject.findings.report(rule, frame, ref, "needs_review", message, group=None)

    return check


@step("web.frame-same-title")
def check_frame_titles(subject: Subject) -> None:
    first_with: dict[str, str] = {}
    for frame in subject.frames:
        for ref, name, address in frame.run("wording.frames"):
            if name and first_with.setdefault(name, address) != address:
                message = "Another frame has the same title, and shows another address."
                subject.findings.report("web.frame-same-title", frame, ref, "needs_review", message)
    subject.record("web.frame-same-title", applied=first_with)


def _headings(frame: Frame) -> Iterator[tuple[Frame, int, int]]:
    for ref, level in frame.run("headings"):
        if level:
            yield frame, ref, level
        elif child := frame.children.get(ref):
            yield from _headings(child)


@step("web.heading-order")
def check_heading_order(subject: Subject) -> None:
    """In place of axe-core's rule, whose time grows with the square of the number of headings."""
    headings = list(_headings(subject.top))
    subject.record("web.heading-order", applied=headings)
    for (_, _, before), (frame, ref, level) in pairwise(headings):
        if level > before + 1:
            message = f"A heading of level {level} follows one of level {before}."
            subject.findings.report("web.heading-order", frame, ref, "failed", message)


STEPS = (
    check_heading_order,
    check_languages,
    check_quotations,
    check_links,
    check_frame_titles,
    _placeholders(
        "web.title-placeholder",
        "title",
        wording.is_placeholder_title,
        "The title is a file name, or a template's default title.",
    ),
    _placeholders(
        "web.image-alt-placeholder",
        "alternatives",
        lambda name: (
            wording.is_file_name(name)
            or wording.is_exporter_code(name)
            or wording.is_placeholder_alternative(name)
            or _KIND_OF_PICTURE.fullmatch(name)
            or wording.is_machine_written(name)
        ),
        "The alt text is a file name, a program's code or guess, or a word that would fit any image.",
    ),
    _placeholders(
        "web.label-placeholder",
        "headings",
        _PLACEHOLDER_LABEL.fullmatch,
        "The text looks like a template's placeholder.",
    ),
)
