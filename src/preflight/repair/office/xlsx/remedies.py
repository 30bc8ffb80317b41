"""What `preflight fix` does about each rule for sheets."""

from preflight.repair.contract import Remedy
from preflight.repair.office.remedies import CHANGES_LOOK, NEEDS_AUTHOR, of_engine

_IS_VALUE = Remedy("none", "The text is a cell's value, which formulas and other programs may depend on.")
_MOVES_CELLS = Remedy("none", "Fixing it would move or delete cells, which formulas and other programs may depend on.")

REMEDIES = of_engine(
    "xlsx",
    {
        "sheet-name": Remedy("question", "Asks for a name, and changes every formula, name and chart that uses it."),
        "table-header": Remedy(
            "fix", "Makes the row of labels the header row, where no formula uses the table's name."
        ),
        "unmarked-data": Remedy("fix", "Marks the row of labels with a name that screen readers take as headers."),
        "control-name": Remedy("question", "Asks for the control's alt text."),
        **dict.fromkeys(("link-name", "link-text", "column-name"), _IS_VALUE),
        **dict.fromkeys(("empty-sheet", "distant-start", "table-blank-cells"), _MOVES_CELLS),
        **dict.fromkeys(("header-footer-only", "text-box", "colour-only"), NEEDS_AUTHOR),
        **dict.fromkeys(("chart-colour", "red-negative"), CHANGES_LOOK),
    },
)
