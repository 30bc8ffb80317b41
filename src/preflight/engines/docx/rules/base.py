"""How a Word rule is declared, and what it reports."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Any, Literal, TypeVar, cast

from preflight.engines.common.wording import collapse
from preflight.engines.docx.model import Document, Paragraph
from preflight.standards.rules import Parameter, References, Repair, Rule, Severity

Settings = Mapping[str, Any]
T = TypeVar("T")
# Enough to tell paragraphs apart. A long one may have many faults, and each carries its identity.
_IDENTITY_LENGTH = 400


@dataclass(slots=True)
class Fault:
    message: str
    # What the faulty thing is. Never its position, nor a name or id that saving again may change.
    identity: str
    # None for the document as a whole.
    paragraph: Paragraph | None = None
    certain: bool = False
    name: str | None = None
    # Defaults to the paragraph's text.
    excerpt: str | None = None
    component: str | None = None
    occurrences: int = 1
    severity: Severity | None = None


Finder = Callable[[Document, Settings], Iterable[Fault]]


@dataclass(frozen=True, slots=True)
class WordRule:
    rule: Rule
    find: Finder
    applies: Callable[[Document], object]


def rule(
    name: str,
    title: str,
    severity: Severity,
    automation: Literal["automated", "assisted"],
    wcag: str | None,
    repair: Repair,
    *,
    applies: Callable[[Document], object] = lambda document: document.written,
    parameters: tuple[Parameter, ...] = (),
) -> Callable[[Finder], WordRule]:
    """A rule that cites no WCAG criterion is advice. The function's docstring becomes the rule's description."""

    def declare(find: Finder) -> WordRule:
        references = References(wcag=tuple((wcag or "").split()))
        description = collapse(find.__doc__ or "")
        metadata = Rule(
            f"docx.{name}",
            title,
            severity,
            automation,
            references,
            repair,
            description,
            not wcag,
            "standard",
            parameters,
        )
        return WordRule(metadata, find, applies)

    return declare


def repair(summary: str, word: str, libreoffice: str | None = None, google_docs: str | None = None) -> Repair:
    """Give the other programs' steps only where they differ from Word's."""
    steps = {"Word": word, "LibreOffice": libreoffice, "Google Docs": google_docs}
    return Repair(summary, tuple(f"{program}: {step}" for program, step in steps.items() if step))


def always(document: Document) -> bool:
    return True


def once(compute: Callable[[Document], T]) -> Callable[[Document], T]:
    """For work that several rules share."""

    @wraps(compute)
    def remembered(document: Document) -> T:
        if compute not in document.memo:
            document.memo[compute] = compute(document)
        return cast(T, document.memo[compute])

    return remembered


def wording(paragraph: Paragraph) -> str:
    """The paragraph's identity: its words, without the dates, numbers and references that fields work out afresh."""
    if paragraph.wording is None:
        paragraph.wording = collapse(_stable_text(paragraph))[:_IDENTITY_LENGTH]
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


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
