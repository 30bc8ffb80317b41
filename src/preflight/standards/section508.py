"""The rows of a Section 508 Accessibility Conformance Report, in the order of GSA's OpenACR catalog."""

from dataclasses import dataclass
from functools import cache

from preflight.standards.tables import table

OPENACR_CATALOG = "2.5-edition-wcag-2.0-508-en"


@dataclass(frozen=True, slots=True)
class AcrRow:
    chapter_id: str
    chapter_label: str
    id: str
    title: str
    anchor: str
    components: tuple[str, ...]
    # The last three are None outside the WCAG tables.
    wcag_level: str | None
    required_for_web_content: bool | None
    required_for_documents: bool | None


@cache
def acr_rows() -> tuple[AcrRow, ...]:
    answers = {"yes": True, "no": False, "": None}
    return tuple(
        AcrRow(
            row["chapter_id"],
            row["chapter_label"],
            row["id"],
            row["title"],
            row["anchor"],
            tuple(row["components"].split()),
            row["wcag_level"] or None,
            answers[row["required_for_web_content"]],
            answers[row["required_for_documents"]],
        )
        for row in table("section508")
    )
