"""Passages in another language than their page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from preflight.engines.common.language import are_close, detect_language, differing_language, primary_subtag
from preflight.engines.common.language_names import NAMES
from preflight.engines.common.wording import excerpt
from preflight.engines.contract import Location
from preflight.repair.contract import Choice, Question
from preflight.repair.languages import language_tag
from preflight.repair.wordpress.job import PostRepair
from preflight.repair.wordpress.markup import TEXT, Markup, Node
from preflight.repair.wordpress.passages import Line, Passage, is_editable, is_free, marker_of

_FEWEST_LETTERS = 25
_SHOWN = 600
_RULE = "web.passage-language"
# A sentence ends, or a quotation begins or ends. No match lies within an entity.
_PARTING = re.compile(r"(?:(?<=[.!?:”»])\s+|\s+(?=[“«„])|(?<=[。！？]))(?=\S)")
_RICH_TEXT = ("p", "li", "td", "th", "cite", "figcaption", "h1", "h2", "h3", "h4", "h5", "h6")


@dataclass(frozen=True, slots=True)
class _Stretch:
    """Of one line. `language` is None where it is not another."""

    start: int
    end: int
    language: str | None


def mark_languages(job: PostRepair) -> None:
    markup = job.markup
    if not (own := job.context.language or detect_language(markup.text_of(markup.root))):
        return
    stretches = [each for passage in job.passages for each in _stretches(markup, passage, own)]
    # Those that follow one another are one question.
    for language, group in groupby(stretches, lambda each: each.language):
        if language:
            _mark(job, list(group), language, own)
    for element in (each for each in markup.nodes if each.get("lang") and not each.is_block):
        if is_editable(markup, element, element.start, element.inner_start):
            _correct(job, element)


def _mark(job: PostRepair, stretches: list[_Stretch], language: str, own: str) -> None:
    text = " ".join(job.markup.text(each.start, each.end) for each in stretches)
    choice = Choice(own, f"It is {_name_of(own)}, as the page is")
    if (tag := _ask(job, text, language, [choice])) and primary_subtag(tag) != primary_subtag(own):
        for start, end in _joined(job.markup, stretches):
            job.splices.insert(start, f'<span lang="{tag}">', "opening")
            job.splices.insert(end, "</span>", "closing")
        said = excerpt(text, _SHOWN)
        before, after = f"Read as {_name_of(own)}: {said}", f"Read as {_name_of(tag)}: {said}"
        job.changed(_RULE, "Marked the language of a passage.", before, after)


def _correct(job: PostRepair, element: Node) -> None:
    """A mark that names no language, or not that of its words."""
    old, text = element.get("lang"), job.markup.text_of(element)
    if any(each.get("lang") for each in job.markup.inside(element)) or not text:
        return
    meant = language_tag(old)
    is_valid = meant is not None and meant.casefold() == old.casefold()
    found = differing_language(old, text) if is_valid else meant or detect_language(text)
    if (found or not is_valid) and (tag := _ask(job, text, found, [])) and tag != old:
        job.splices.set_attribute(element, "lang", tag)
        said = excerpt(text, _SHOWN)
        before, after = f"Marked as “{excerpt(old, 40)}”: {said}", f"Read as {_name_of(tag)}: {said}"
        job.changed(_RULE, "Corrected the language of a passage.", before, after)


def _ask(job: PostRepair, text: str, guess: str | None, choices: list[Choice]) -> str | None:
    question = Question(
        job.question_id("language", text),
        "language",
        f"Which language is this passage in? “{excerpt(text, _SHOWN)}”",
        Location(excerpt=excerpt(text)),
        guess and _name_of(guess),
        _RULE,
        choices=choices,
    )
    return language_tag(job.answer(question) or "")


def _name_of(tag: str) -> str:
    return NAMES.get(tag) or NAMES.get(primary_subtag(tag)) or tag


def _stretches(markup: Markup, passage: Passage, own: str) -> Iterator[_Stretch]:
    holder, inside = passage.holder, markup.between(passage.start, passage.end)
    is_marked = any(each.get("lang") for each in (holder, *holder.ancestors, *inside) if not each.is_block)
    takes_span = is_free(holder) or holder.name in _RICH_TEXT
    if is_marked or not (takes_span and is_editable(markup, holder, passage.start, passage.end)):
        yield _Stretch(passage.start, passage.end, None)
        return
    ranges = [each for line in passage.lines for each in _sentences(markup, line)]
    texts = [markup.text(*each) for each in ranges]
    found = [detect_language(each, min_letters=_FEWEST_LETTERS) for each in texts]
    # Short sentences cannot be told one by one. They go with the whole, unless a part of that is in another language.
    whole = differing_language(own, " ".join(texts), min_letters=_FEWEST_LETTERS)
    is_one = whole and all(are_close(whole, each) for each in found if each)
    for (start, end), text in zip(ranges, texts, strict=True):
        if any(map(str.isalpha, text)) or is_one:
            language = whole if is_one else differing_language(own, text, min_letters=_FEWEST_LETTERS)
            yield _Stretch(start, end, language)


def _sentences(markup: Markup, line: Line) -> Iterator[tuple[int, int]]:
    """They part only between elements, and after a typed bullet, so that a span can hold each."""
    marker = marker_of(markup, line)
    start = marker.end() if marker else line.start
    for node in (each for each in line.nodes if each.name == TEXT):
        # One character further, to see what follows.
        for gap in _PARTING.finditer(markup.source, max(node.start, start), min(node.end + 1, line.end)):
            if start < gap.start() and gap.end() <= node.end:
                yield start, gap.start()
                start = gap.end()
    yield start, line.end


def _joined(markup: Markup, stretches: list[_Stretch]) -> Iterator[tuple[int, int]]:
    """Sentences of one line share a span."""
    start = stretches[0].start
    for one, other in pairwise(stretches):
        if markup.source[one.end : other.start].strip(" "):
            yield start, one.end
            start = other.start
    yield start, stretches[-1].end
