"""How a PDF rule is declared, and what it yields."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from inspect import cleandoc
from typing import TYPE_CHECKING, TypeAlias

from preflight.engines.contract import Box
from preflight.engines.pdf.model import Annotation, Document, Element, Graphic, Page, Run
from preflight.standards.rules import Parameter, References, Repair, Rule, Severity

# The catalog must import quickly, and fonts bring fontTools.
if TYPE_CHECKING:
    from preflight.engines.pdf.fonts.font import Font

Subject: TypeAlias = "Element | Annotation | list[Run] | list[Graphic] | Page | Font | None"


@dataclass(slots=True)
class Fault:
    """`subject` gives the finding its place and identity; None is the document as a whole."""

    message: str
    subject: Subject = None
    # Tells apart the faults that one rule finds on one subject.
    kind: str = ""
    # Replaces the rule's references in the standards named, as in {"wcag": ""}.
    cites: dict[str, str] | None = None
    review: bool = False
    severity: Severity | None = None
    occurrences: int = 1
    name: str | None = None  # source text that helps to find the place
    identity: str | None = None  # where the subject is only an example of the fault
    component: str | None = None
    box: Box | None = None  # where the fault is only a part of its subject
    others: Sequence[Subject] = ()  # the further places that it stands for


def page_by_page(runs: Iterable[Run]) -> list[Subject]:
    """The runs of each page but the first."""
    pages: dict[Page, list[Run]] = {}
    for run in runs:
        pages.setdefault(run.page, []).append(run)
    return [each for index, each in enumerate(pages.values()) if index]


@dataclass(slots=True)
class Found:
    """A fault with its rule, and the references that hold for it."""

    rule: Rule
    fault: Fault
    references: References

    @property
    def review(self) -> bool:
        return self.fault.review or self.rule.automation == "assisted"


Judge = Callable[..., Iterable[Fault]]
Condition = Callable[[Document], object]


@dataclass(frozen=True, slots=True)
class PdfRule:
    rule: Rule
    judge: Judge
    applies: Condition | None = field(default=None)
    needs_tags: bool = False


def cite(wcag: str = "", ua1: str = "", ua2: str = "", matterhorn: str = "") -> References:
    """Each argument lists identifiers, with spaces between them."""
    return References(tuple(wcag.split()), (), tuple(ua1.split()), tuple(ua2.split()), tuple(matterhorn.split()))


def fix(summary: str, acrobat: str, source: str) -> Repair:
    return Repair(summary, (f"In the source application: {source}", f"In Acrobat Pro: {acrobat}"))


def condition(identifier: str) -> dict[str, str]:
    """Narrows a fault to the Matterhorn conditions that it meets."""
    return {"matterhorn": identifier}


def rule(
    name: str,
    title: str,
    severity: Severity,
    references: References,
    repair: Repair,
    *,
    applies: Condition | None = None,
    needs_tags: bool = False,
    assisted: bool = False,
    advisory: bool = False,
    parameters: tuple[Parameter, ...] = (),
) -> Callable[[Judge], PdfRule]:
    """The function takes the document, and each parameter by name. Its docstring describes the rule."""

    def declare(judge: Judge) -> PdfRule:
        description = " ".join(cleandoc(judge.__doc__ or "").split())
        metadata = Rule(
            f"pdf.{name}",
            title,
            severity,
            "assisted" if assisted else "automated",
            references,
            repair,
            description,
            advisory=advisory,
            parameters=parameters,
        )
        return PdfRule(metadata, judge, applies, needs_tags)

    return declare


def has_role(*roles: str) -> Condition:
    return lambda document: any(document.structure.by_role.get(role) for role in roles)


def has_annotation(*subtypes: str) -> Condition:
    return lambda document: document.annotations(*subtypes)


def has_text(document: Document) -> bool:
    return any(page.runs for page in document.pages)


def has_headings(document: Document) -> bool:
    return any(elements and elements[0].is_heading for elements in document.structure.by_role.values())
