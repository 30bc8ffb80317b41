"""What `preflight fix` does about each Word rule."""

from preflight.repair.contract import Remedy
from preflight.repair.office.remedies import CHANGES_LOOK, LANGUAGE, NEEDS_AUTHOR, NEEDS_CONTENT, of_engine

_HEADER = Remedy("fix", "Marks the first row as the header row, where it labels the columns.")
_LEVELS = Remedy("fix", "Closes the gaps in the levels and keeps the look, unless that would renumber headings.")
_OF_AUTHOR = """headings-missing heading-several-top heading-too-deep heading-long header-footer-only watermark
    colour-only typed-footnote typed-caption typed-blank"""
_OF_LOOK = """floating-object word-art heading-in-table table-blank-cells layout-table typed-table blank-spacing
    background-image all-capitals justified-text"""

REMEDIES = of_engine(
    "docx",
    {
        **LANGUAGE,
        "table-header": _HEADER,
        "table-header-repeat": _HEADER,
        "control-name": Remedy("fix", "Names the control after the label beside it, and asks where there is none."),
        "fake-heading": Remedy("fix", "Gives the paragraph a Heading style, and keeps its look."),
        "heading-skip": _LEVELS,
        "heading-first-level": _LEVELS,
        "heading-empty": Remedy("fix", "Makes the empty heading an ordinary paragraph of the same height."),
        "typed-list": Remedy("fix", "Makes a real list with the same markers, where each item is a paragraph."),
        "linked-image": NEEDS_CONTENT,
        "legacy-equation": Remedy("none", "Only Word can convert the equation."),
        "editing-restricted": Remedy("none", "Only the owner may lift a restriction."),
        **dict.fromkeys(_OF_AUTHOR.split(), NEEDS_AUTHOR),
        **dict.fromkeys(_OF_LOOK.split(), CHANGES_LOOK),
    },
)
