"""What `preflight fix` does about each rule for slides."""

from preflight.repair.contract import Remedy
from preflight.repair.office.remedies import CHANGES_LOOK, LANGUAGE, NEEDS_AUTHOR, of_engine

_TIMING = Remedy("none", "How the show plays is the author's choice.")

REMEDIES = of_engine(
    "pptx",
    {
        **LANGUAGE,
        "slide-title": Remedy(
            "fix", "Uses the text box that looks like the title, or asks for a title and hides it off the slide."
        ),
        "reading-order": Remedy("fix", "Reorders the shapes, where no shape then covers another differently."),
        "table-header": Remedy("fix", "Marks the first row as the header row, where it labels the columns."),
        **dict.fromkeys(("slide-title-duplicate", "section-name", "empty-slide", "master-only-text"), NEEDS_AUTHOR),
        **dict.fromkeys(("chart-colour", "typed-list", "typed-table"), CHANGES_LOOK),
        **dict.fromkeys(("auto-advance", "endless-animation", "sound-autoplay"), _TIMING),
    },
)
