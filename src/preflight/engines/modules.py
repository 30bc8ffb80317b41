"""What the sandbox loads ahead of any document."""

from collections.abc import Iterable

# Only some documents need these. The service loads them ahead too, or each of its children would load them anew.
OCCASIONAL = ("fontTools.cffLib", "preflight.engines.pdf.layout.backgrounds")


def modules_for(kinds: Iterable[str]) -> list[str]:
    return ["preflight.engines.intake.inspection", *(f"preflight.engines.{kind}.engine" for kind in sorted(kinds))]
