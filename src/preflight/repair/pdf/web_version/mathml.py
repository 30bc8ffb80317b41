"""A formula's MathML, with only what draws a formula: no link, style, script or foreign element."""

from lxml import etree

from preflight.engines.pdf.metadata import parse_xml
from preflight.repair.pdf.markup.elements import Element, element

_TOKENS = frozenset({"mi", "mn", "mo", "ms", "mtext"})
_LAYOUT = frozenset(
    """math mrow mfrac msqrt mroot mstyle mpadded mphantom menclose msub msup msubsup munder mover munderover
    mmultiscripts mprescripts none mtable mtr mlabeledtr mtd mspace mfenced semantics""".split()  # noqa: SIM905
)
MATHML_ATTRIBUTES = frozenset(
    """display displaystyle scriptlevel mathvariant stretchy symmetric largeop movablelimits fence separator form accent
    accentunder linethickness columnalign columnspan rowspan notation intent arg""".split()  # noqa: SIM905
)
_MAX_DEPTH = 50


class _Unusable(Exception):
    pass


def safe_mathml(source: bytes) -> Element | None:
    """None where a browser would not show the whole formula."""
    root = parse_xml(source)
    try:
        made = _copy(root, 0) if root is not None and _name(root) == "math" else None
    except _Unusable:
        return None
    return made if made is not None and any(str(text).strip() for text in made.itertext()) else None


def _name(node: Element) -> str:
    return node.tag.rpartition("}")[2].rpartition(":")[2] if isinstance(node.tag, str) else ""


def _copy(node: Element, depth: int) -> Element:
    name = _name(node)
    if depth > _MAX_DEPTH or name not in _TOKENS | _LAYOUT or any(isinstance(kid, etree._Entity) for kid in node):
        raise _Unusable
    attributes = {str(key): str(value) for key, value in node.attrib.items() if key in MATHML_ATTRIBUTES}
    if name in _TOKENS:
        return element(name, "".join(map(str, node.itertext())), **attributes)
    # What is not drawn is not seen.
    kids = [kid for kid in node if _name(kid) not in ("", "annotation", "annotation-xml") and name != "mphantom"]
    made = element({"mfenced": "mrow", "semantics": "mrow", "none": "mrow"}.get(name, name), **attributes)
    inner = [_copy(kid, depth + 1) for kid in kids]
    if name == "mfenced":  # Word writes it, and browsers have dropped it.
        separators = "".join(node.get("separators", ",").split())
        for index in range(len(inner) - 1, 0, -1) if separators else ():
            inner.insert(index, element("mo", separators[min(index, len(separators)) - 1]))
        inner = [element("mo", node.get("open", "(")), *inner, element("mo", node.get("close", ")"))]
    elif name in ("menclose", "mlabeledtr"):  # Chromium draws neither their lines nor their labels.
        raise _Unusable
    made.extend(inner)
    return made
