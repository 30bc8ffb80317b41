"""Finds and writes WordprocessingML. Word refuses a file whose elements are out of the schema's order."""

from collections.abc import Iterator

from lxml import etree

from preflight.engines.docx.markup import VAL, W
from preflight.engines.docx.model import Paragraph, RunFormat
from preflight.engines.docx.properties import signature
from preflight.engines.ooxml import editing
from preflight.engines.ooxml.editing import Draft, new_root
from preflight.engines.ooxml.markup import Element, child, local_name, shown

_ORDER = {
    parent: tuple(children.split())
    for parent, children in {
        "p": "pPr",
        "r": "rPr",
        "tr": "tblPrEx trPr",
        "trPr": "* tblHeader tblCellSpacing jc hidden ins del trPrChange",
        "pPr": """pStyle keepNext keepLines pageBreakBefore framePr widowControl numPr suppressLineNumbers pBdr shd tabs
            suppressAutoHyphens kinsoku wordWrap overflowPunct topLinePunct autoSpaceDE autoSpaceDN bidi adjustRightInd
            snapToGrid spacing ind contextualSpacing mirrorIndents suppressOverlap jc textDirection textAlignment
            textboxTightWrap outlineLvl divId cnfStyle rPr sectPr pPrChange""",
        "rPr": """ins del moveFrom moveTo rStyle rFonts b bCs i iCs caps smallCaps strike dstrike outline shadow emboss
            imprint noProof snapToGrid vanish webHidden color spacing w kern position sz szCs highlight u effect bdr shd
            fitText vertAlign rtl cs em lang eastAsianLayout specVanish oMath * rPrChange""",
        "numPr": "ilvl numId",
        "sdtPr": "rPr alias",
        "ffData": "name label tabIndex enabled calcOnExit entryMacro exitMacro helpText statusText",
        "styles": "docDefaults latentStyles style",
        "docDefaults": "rPrDefault",
        "style": "name basedOn next qFormat pPr rPr",
        "numbering": "numPicBullet abstractNum num",
        "abstractNum": "multiLevelType lvl",
        "lvl": "start numFmt suff lvlText lvlJc pPr rPr",
    }.items()
}
_REMOVED = (W + "del", W + "moveFrom")
_PIECES = tuple(W + name for name in ("t", "tab", "ptab", "cr", "br", "noBreakHyphen", "sym"))
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def put(parent: Element, element: Element) -> Element:
    return editing.put(parent, element, _ORDER.get(local_name(parent), ()))


def add(parent: Element, name: str, **values: str) -> Element:
    return put(parent, etree.SubElement(parent, W + name, {W + key: value for key, value in values.items()}))


def ensure(parent: Element, *names: str) -> Element:
    """The descendant at the end of this path, which is made as far as it is missing."""
    for name in names:
        parent = editing.ensure(parent, W + name, _ORDER.get(local_name(parent), ()))
    return parent


def set_value(parent: Element, name: str, value: str) -> Element:
    element = ensure(parent, name)
    element.set(VAL, value)
    return element


def set_text(holder: Element, text: str) -> None:
    holder.text = text
    holder.set(_SPACE, "preserve")


def part_root(draft: Draft, kind: str) -> Element:
    """The styles or the numbering, which a document may lack."""
    root = draft.xml(draft.related(draft.main, kind))
    if root is not None:
        return root
    content_type = f"application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"
    return draft.add(
        draft.main, draft.relationship_type(kind), f"word/{kind}.xml", content_type, new_root(W + kind, "w")
    )


def own_runs(parent: Element) -> Iterator[Element]:
    """Without deleted runs, and those of text boxes."""
    for item in shown(parent):
        if item.tag == W + "r":
            yield item
            if (ruby := child(item, W + "ruby")) is not None:
                yield from own_runs(ruby)
        elif item.tag not in _REMOVED and item.tag != W + "pPr":
            yield from own_runs(item)


def format_of(run: Element, paragraph: Paragraph) -> RunFormat | None:
    """None for a run that the engine did not read, or that has changed since."""
    properties = child(run, W + "rPr")
    return paragraph.format.plain if properties is None else paragraph.format.runs.get(signature(properties))


def pieces(paragraph: Paragraph) -> list[Element] | None:
    """The element behind each of the paragraph's runs of text, or None where they cannot be matched."""
    found = [
        item
        for run in own_runs(paragraph.element)
        if (format_ := format_of(run, paragraph)) and not format_.hidden
        for item in run.iterchildren(*_PIECES)
        if item.text or item.tag != W + "t"
    ]
    matched = len(found) == len(paragraph.runs) and all(
        item.tag != W + "t" or item.text == text for item, (text, _) in zip(found, paragraph.runs, strict=True)
    )
    return found if matched else None


def is_tracked(element: Element) -> bool:
    """A reviewer has yet to accept or reject it."""
    return next(element.iterancestors(W + "ins", W + "moveTo"), None) is not None
