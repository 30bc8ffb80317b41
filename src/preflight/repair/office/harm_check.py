"""What no fix of any Office file may change."""

from collections import Counter
from collections.abc import Callable, Iterator

from preflight.engines.common.contrast import contrast_ratio
from preflight.engines.ooxml.colours import Fill, Paint, over
from preflight.engines.ooxml.markup import Element, local_name
from preflight.engines.ooxml.package import Package
from preflight.engines.ooxml.sight import is_seen
from preflight.platform.content import as_bytes
from preflight.platform.failures import ScanFailure
from preflight.repair.contract import Comparison, Harm

# That of large text. The scan of the copy holds the rest to more.
_LEAST_RATIO = 3.0


def compare_packages(
    source: bytes,
    comparison: Comparison,
    kept: str,
    compare_content: Callable[[Package, Package, Comparison], Iterator[Harm]],
) -> list[Harm]:
    """`kept` names the elements of which a changed part must hold as many as before."""
    before = Package(source)
    try:
        after = Package(as_bytes(comparison.fixed))
        harms = list(_compare_parts(before, after, kept))
        # Fresh packages, since each may parse only so much.
        return harms or list(compare_content(Package(source), Package(as_bytes(comparison.fixed)), comparison))
    except ScanFailure:
        return [Harm("the fixed file does not open")]


def changed_rules(comparison: Comparison) -> set[str]:
    return {change.rule_id.partition(".")[2] for change in comparison.changes}


def is_harmful_recolouring(old: Paint | None, new: Paint | None, papers: Fill, size: float) -> bool:
    """A new colour must be known to do better on all that lies behind the text, and must not bring hidden text out."""
    if old == new:
        return False
    if old is None or new is None or not is_seen(old, papers, size):
        return True
    for paper in papers:
        before, after = over(old, paper).rgb, over(new, paper).rgb
        if paper.rgb is None or before is None or after is None:
            return True
        if contrast_ratio(after, paper.rgb) < max(_LEAST_RATIO, contrast_ratio(before, paper.rgb)):
            return True
    return False


def _compare_parts(before: Package, after: Package, kept: str) -> Iterator[Harm]:
    for part in before.parts():
        if after.checksum(part) == before.checksum(part) or part.startswith("_xmlsignatures/"):
            continue
        if part not in after:
            yield Harm("a part of the file is missing")
        elif not part.endswith((".xml", ".rels", ".vml")):
            yield Harm("a picture or an embedded file differs")
        elif _count(before.xml(part), kept) - _count(after.xml(part), kept):
            yield Harm("something that the file held is missing")


def _count(root: "Element | None", kept: str) -> Counter[str]:
    return Counter(() if root is None else map(local_name, root.iter(*(f"{{*}}{name}" for name in kept.split()))))
