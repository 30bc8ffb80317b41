"""Finds the formulas of a workbook, wherever they are kept, and the names of sheets in them."""

import re
from collections.abc import Callable, Iterable, Iterator

from preflight.engines.ooxml.markup import Element, local_name
from preflight.engines.ooxml.package import Package

_HOLDERS = """f formula formula1 formula2 definedName calculatedColumnFormula totalsRowFormula nf FmlaLink FmlaRange
    FmlaGroup FmlaTxbx FmlaPict sqref""".split()  # noqa: SIM905
_ATTRIBUTES = {
    "hyperlink": ("location",),
    "parameter": ("cell",),
    "cameraTool": ("cellRange",),
    "oleObject": ("link",),
    "cfvo": ("val",),
    "sp": ("textlink",),
    "formControlPr": ("fmlaLink", "fmlaRange", "fmlaGroup", "fmlaTxbx"),
    "controlPr": ("linkedCell", "listFillRange"),
}
_BARE = r"[^\s'\"!:,;()\[\]{}+\-*/^&=<>#%@]+"
# Text, another workbook's sheet, a table's column, or the one or two sheets before a reference.
_TOKEN = re.compile(
    rf"""(?P<text>"(?:[^"]|"")*")|\[\d+\]{_BARE}(?::{_BARE})?!|\[(?:[^\[\]']|'.)*\]|\#REF!"""
    rf"""|'(?P<quoted>(?:[^']|'')+)'!|(?P<bare>{_BARE}(?::{_BARE})?)!|{_BARE}"""
)
_CELL = re.compile(r"\$?[A-Za-z]{1,3}\$?\d+")
_QUOTE = '(?:"|&quot;)'
# A link to anything but a web address, or one whole text that starts with "#".
_BUILT_LINK = rf"\bHYPERLINK\((?!\s*{_QUOTE}(?:https?:|mailto:|#[^\"&]*{_QUOTE}\s*[,)]))"
_MARK_AS_TEXT = rf"\bADDRESS\(|\bCHAR\(33|!(?=[^\"<]*{_QUOTE})"

# Takes a sheet's name, and gives its new one or the same.
Renaming = Callable[[str], str]


def quoted(name: str) -> str:
    return "'" + name.replace("'", "''") + "'"


def renamed(formula: str, rename: Renaming) -> str:
    def replace(token: re.Match[str]) -> str:
        if token["text"]:
            # HYPERLINK takes a place in the workbook as text.
            inside = token[0][2:-1].replace('""', '"')
            return '"#' + renamed(inside, rename).replace('"', '""') + '"' if token[0].startswith('"#') else token[0]
        names = (token["bare"] or (token["quoted"] or "").replace("''", "'")).split(":")
        # In "Sheet1!A1:Sheet1!B2", what comes before the colon is a cell.
        is_cell = _CELL.fullmatch(names[0]) or formula[: token.start()].endswith("!")
        before = names.pop(0) + ":" if token["bare"] and len(names) == 2 and is_cell else ""
        changed = [rename(name) if name else name for name in names]
        return token[0] if changed == names else f"{before}{quoted(':'.join(changed))}!"

    return _TOKEN.sub(replace, formula) if "!" in formula else formula


def formula_parts(package: Package) -> list[str]:
    """Without strings, which are only text, and links to other workbooks, whose sheets are their own."""
    kinds = ("sharedstrings", "externallink", "calcchain", "styles", "theme")
    others = {each.target for each in package.relationships(package.main).values() if each.kind in kinds}
    return [part for part in package.parts() if part.endswith((".xml", ".vml", ".rels")) and part not in others]


def formulas(root: Element) -> Iterator[tuple[Element, str | None]]:
    """Each element that holds one, with the attribute that it is in, or None for its text."""
    for element in root.iter(*(f"{{*}}{name}" for name in (*_HOLDERS, *_ATTRIBUTES))):
        if (names := _ATTRIBUTES.get(local_name(element))) is None:
            yield element, None
        else:
            yield from ((element, name) for name in names if element.get(name))


def formula_text(element: Element, attribute: str | None) -> str:
    return element.get(attribute, "") if attribute else element.text or ""


def is_mentioned(package: Package, pattern: str) -> bool:
    """In any formula. Only the parts whose bytes hold it are parsed."""
    wanted = re.compile(pattern, re.I)
    roots = (package.xml(part) for part in formula_parts(package) if mentions(package, part, wanted))
    return any(wanted.search(formula_text(*each)) for root in roots if root is not None for each in formulas(root))


def has_built_links(package: Package, texts: Iterable[str]) -> bool:
    """Whether a link may get a sheet's name from text, where `renamed` cannot follow. `texts` are the cells'."""
    if not is_mentioned(package, _BUILT_LINK):
        return False
    # The mark that ends a sheet's name has to come from somewhere.
    return any("!" in text for text in texts) or is_mentioned(package, _MARK_AS_TEXT)


def mentions(package: Package, part: str, wanted: re.Pattern[str]) -> bool:
    """It errs to yes where the text may be spelt in another encoding or by character references."""
    text = package.read(part).decode("utf-8", "replace")
    return bool(wanted.search(text)) or "\0" in text[:100] or (not wanted.pattern.isascii() and "&#" in text)
