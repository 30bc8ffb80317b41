"""Writes DrawingML. PowerPoint refuses a file whose elements are out of the schema's order."""

from lxml import etree

from preflight.engines.ooxml import editing
from preflight.engines.ooxml.markup import ALTERNATE_CONTENT, A, Element, local_name

_FILLS = "noFill solidFill gradFill blipFill pattFill grpFill"
_RUN = f"""ln {_FILLS} effectLst effectDag highlight uLnTx uLn uFillTx uFill latin ea cs sym hlinkClick hlinkMouseOver
    rtl extLst"""
_PARAGRAPH = """lnSpc spcBef spcAft buClrTx buClr buSzTx buSzPct buSzPts buFontTx buFont buNone buAutoNum buChar buBlip
    tabLst defRPr extLst"""
_ORDER = {
    parent: tuple(children.split())
    for parent, children in {
        "presentation": "* defaultTextStyle modifyVerifier extLst",
        "defaultTextStyle": "defPPr",
        "lstStyle": "defPPr lvl1pPr",
        "txBody": "bodyPr lstStyle",
        "bodyPr": "prstTxWarp noAutofit normAutofit spAutoFit",
        "nvPr": "ph",
        "ln": _FILLS,
        "tbl": "tblPr",
        "tblStyle": """tblBg wholeTbl band1H band2H band1V band2V lastCol firstCol lastRow seCell swCell firstRow neCell
            nwCell extLst""",
        "spPr": f"xfrm custGeom prstGeom {_FILLS} ln effectLst effectDag",
        "hlinkClick": "snd extLst",
        **dict.fromkeys(("r", "fld", "br"), "rPr"),
        **dict.fromkeys(("rPr", "defRPr"), _RUN),
        **dict.fromkeys(("defPPr", "lvl1pPr"), _PARAGRAPH),
    }.items()
}


def put(parent: Element, element: Element) -> Element:
    return editing.put(parent, element, _ORDER.get(local_name(parent), ()))


def add(parent: Element, name: str, **values: str) -> Element:
    return put(parent, etree.SubElement(parent, A + name, values))


def ensure(parent: Element, *names: str, namespace: str = A) -> Element:
    """The descendant at the end of this path, which is made as far as it is missing."""
    for name in names:
        parent = editing.ensure(parent, namespace + name, _ORDER.get(local_name(parent), ()))
    return parent


def with_alternatives(shape: Element) -> Element:
    """What stands for a shape in its tree: itself, or the set of alternatives that it is in."""
    return next(shape.iterancestors(ALTERNATE_CONTENT), shape)
