"""Gives a paragraph another style, and keeps its look by formatting it directly where the two styles differ."""

import copy

from lxml import etree

from preflight.engines.docx.markup import VAL, W, is_on, value_of
from preflight.engines.docx.model import Paragraph
from preflight.engines.docx.reader import read_styles
from preflight.engines.ooxml.editing import Draft, detach
from preflight.engines.ooxml.markup import Element, attributes, child, descend, local_name
from preflight.repair.office.docx.markup import add, ensure, own_runs, part_root, put, set_value

Look = dict[str, Element]

# Between a paragraph style and a character style, these flip instead of overriding.
_TOGGLES = "b bCs i iCs caps smallCaps strike outline shadow emboss imprint vanish".split()  # noqa: SIM905
_OFF = """dstrike noProof webHidden keepNext keepLines pageBreakBefore suppressLineNumbers suppressAutoHyphens
    contextualSpacing mirrorIndents bidi rtl cs""".split()  # noqa: SIM905
_ON = "widowControl snapToGrid kinsoku wordWrap overflowPunct autoSpaceDE autoSpaceDN adjustRightInd".split()  # noqa: SIM905
# What holds where no style says anything.
_UNSET = {
    **dict.fromkeys((*_TOGGLES, *_OFF, "kern", "position", "spacing"), "0"),
    **dict.fromkeys(_ON, "1"),
    **dict.fromkeys(("u", "highlight", "effect", "em"), "none"),
    **dict.fromkeys(("color", "textAlignment"), "auto"),
    **dict.fromkeys(("shd", "bdr"), "nil"),
    **dict.fromkeys(("sz", "szCs"), "20"),
    "jc": "left",
    "w": "100",
    "vertAlign": "baseline",
}
_UNSET_ATTRIBUTES = {"line": "240", "lineRule": "auto", "hint": "default"}
# A style overrides these one attribute at a time.
_MERGED = ("spacing", "ind", "rFonts", "lang")
_NOT_LOOK = ("outlineLvl", "pPrChange", "rPrChange", "rPr")
# Attributes that stand for one another. The first of a pair wins over the second.
_RIVALS = (
    ("asciiTheme", "ascii"), ("hAnsiTheme", "hAnsi"), ("eastAsiaTheme", "eastAsia"), ("cstheme", "cs"),
    ("hanging", "firstLine"), ("start", "left"), ("end", "right"),
)  # fmt: skip
_RIVAL = {W + one: W + other for pair in _RIVALS for one, other in (pair, pair[::-1])}


class Restyler:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._styles = read_styles(draft, None)
        self._differences: dict[tuple[str | None, str | None], tuple[Look, Look] | None] = {}

    def heading_style(self, level: int) -> str:
        """Word's own style for the level, which is defined here if the document has never used it."""
        root = part_root(self._draft, "styles")
        defined = {style.get(W + "styleId", ""): value_of(style, "name") or "" for style in root.iter(W + "style")}
        if found := next((key for key, name in defined.items() if name.lower() == f"heading {level}"), None):
            return found
        style_id = f"Heading{level}"
        while style_id in defined:
            style_id += "0"
        normal = self._styles.paragraph_style(None)
        # LibreOffice gives a heading that is based on nothing a look of its own.
        if normal is None and "Normal" not in defined:
            normal = "Normal"
            set_value(add(root, "style", type="paragraph", default="1", styleId=normal), "name", normal)
        style = add(root, "style", type="paragraph", styleId=style_id)
        set_value(style, "name", f"heading {level}")
        if normal:
            set_value(style, "basedOn", normal)
            set_value(style, "next", normal)
        for path in (["qFormat"], ["pPr", "keepNext"], ["rPr", "b"]):
            ensure(style, *path)
        set_value(ensure(style, "pPr"), "outlineLvl", str(level - 1))
        self._styles = read_styles(self._draft, None)
        return style_id

    def can_restyle(self, paragraph: Paragraph, style_id: str | None) -> bool:
        """A table's style lies between the defaults and the paragraph's style, so cells are left alone."""
        properties = child(paragraph.element, W + "pPr")
        tracked = child(properties, W + "pPrChange") is not None
        return not (paragraph.cell or paragraph.box or tracked) and self._difference(paragraph, style_id) is not None

    def restyle(self, paragraph: Paragraph, style_id: str | None) -> None:
        """None is the default style."""
        difference = self._difference(paragraph, style_id)
        assert difference is not None
        of_paragraph, of_text = difference
        properties = ensure(paragraph.element, "pPr")
        detach(child(properties, W + "outlineLvl"))
        if style_id is None:
            detach(child(properties, W + "pStyle"))
        else:
            set_value(properties, "pStyle", style_id)
        # A list's own indents already override those of any style.
        listed = paragraph.format.numbered and child(properties, W + "numPr") is not None
        _pin(properties, {tag: item for tag, item in of_paragraph.items() if not (listed and tag == W + "ind")})
        for holder in (properties, *own_runs(paragraph.element)) if of_text else ():
            direct = ensure(holder, "rPr")
            _pin(direct, _under(of_text, self._look(value_of(direct, "rStyle"), "rPr", defaults=False)))

    def _difference(self, paragraph: Paragraph, style_id: str | None) -> tuple[Look, Look] | None:
        """What keeps the paragraph's look under the new style, for it and for its text. None where nothing can."""
        old = self._styles.paragraph_style(value_of(child(paragraph.element, W + "pPr"), "pStyle"))
        new = self._styles.paragraph_style(style_id)
        if (old, new) not in self._differences:
            first, second = (_restoring(self._look(old, kind), self._look(new, kind)) for kind in ("pPr", "rPr"))
            if self._draft.strict and first and (aligned := first.get(W + "jc")) is not None:
                aligned.set(VAL, aligned.get(VAL, "").replace("left", "start"))
            self._differences[old, new] = None if first is None or second is None else (first, second)
        return self._differences[old, new]

    def _look(self, style_id: str | None, kind: str, *, defaults: bool = True) -> Look:
        root = self._draft.xml(self._draft.related(self._draft.main, "styles"))
        base = descend(root, W + "docDefaults", f"{W}{kind}Default") if defaults else None
        look: Look = {}
        for source in (base, *self._styles.chain(style_id)):
            properties = child(source, W + kind)
            for item in () if properties is None else properties:
                earlier, look[item.tag] = look.get(item.tag), copy.deepcopy(item)
                if earlier is not None and local_name(item) in _MERGED:
                    _fill_in(look[item.tag], earlier)
        return {tag: item for tag, item in look.items() if local_name(item) not in _NOT_LOOK}


def _fill_in(element: Element, source: Element) -> None:
    own = attributes(element)
    for name, value in attributes(source).items():
        if name not in own and _RIVAL.get(name) not in own:
            element.set(name, value)


def _same(first: "Element | None", second: "Element | None") -> bool:
    if first is None or second is None:
        return first is second
    return [(e.tag, attributes(e)) for e in first.iter()] == [(e.tag, attributes(e)) for e in second.iter()]


def _restoring(old: Look, new: Look) -> Look | None:
    restoring: Look = {}
    for tag in {**old, **new}:
        if _same(old.get(tag), new.get(tag)):
            continue
        if tag == W + "numPr" and tag in old:
            # The style does the numbering, and the number would change with it.
            return None
        undoing = _undoing(new[tag]) if tag in new else None
        if tag in old:
            restoring[tag] = copy.deepcopy(old[tag])
            if undoing is not None and local_name(undoing) in _MERGED:
                _fill_in(restoring[tag], undoing)
        elif undoing is not None:
            restoring[tag] = undoing
        elif tag not in (W + "tabs", W + "lang"):
            return None
    return restoring


def _undoing(item: Element) -> "Element | None":
    """The property as it is where nothing sets it."""
    name, undoing = local_name(item), etree.Element(item.tag)
    if name in ("spacing", "ind", "rFonts") and item.get(VAL) is None:
        for key in attributes(item):
            plain = key.removeprefix(W).removesuffix("Theme").removesuffix("theme")
            undoing.set(W + plain, _UNSET_ATTRIBUTES.get(plain, "Times New Roman" if name == "rFonts" else "0"))
    elif name == "pBdr":
        for side in item:
            etree.SubElement(undoing, side.tag, {VAL: "nil"})
    elif name == "numPr":
        set_value(undoing, "numId", "0")
    elif name in _UNSET and item.tag.startswith(W):
        undoing.set(VAL, _UNSET[name])
    else:
        return None
    return undoing


def _under(look: Look, character_style: Look) -> Look:
    """Direct formatting overrides a character style, so it must say what the two styles gave together."""
    combined = {tag: item for tag, item in look.items() if tag not in character_style}
    for tag in (W + name for name in _TOGGLES):
        if tag in look and tag in character_style:
            combined[tag] = etree.Element(tag, {VAL: "01"[is_on(look[tag]) != is_on(character_style[tag])]})
    return combined


def _pin(properties: Element, look: Look) -> None:
    """What is already formatted directly stays."""
    for tag, item in look.items():
        direct = child(properties, tag)
        if direct is None:
            put(properties, copy.deepcopy(item))
        elif local_name(item) in _MERGED:
            _fill_in(direct, item)
