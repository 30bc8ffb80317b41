"""Turns the colours of WordprocessingML, DrawingML and VML into paints."""

import re

from preflight.engines.common.contrast import Rgb
from preflight.engines.docx.markup import VAL, W
from preflight.engines.ooxml.colours import NAMED, UNKNOWN, WHITE, Paint, Theme, parse_hex, with_lightness
from preflight.engines.ooxml.markup import A, Element, V, attributes, child, integer, local_name

_HIGHLIGHTS = {
    "black": "000000", "blue": "0000FF", "cyan": "00FFFF", "green": "00FF00", "magenta": "FF00FF", "red": "FF0000",
    "yellow": "FFFF00", "white": "FFFFFF", "darkBlue": "000080", "darkCyan": "008080", "darkGreen": "008000",
    "darkMagenta": "800080", "darkRed": "800000", "darkYellow": "808000", "darkGray": "808080", "lightGray": "C0C0C0",
}  # fmt: skip
_SLOTS = {
    "dark1": "dk1", "light1": "lt1", "dark2": "dk2", "light2": "lt2", "hyperlink": "hlink",
    "followedHyperlink": "folHlink",
}  # fmt: skip
# A role's attribute in the settings, its slot by default, and its names in text and in drawings.
_ROLES = (
    ("t1", "dark1", "text1", "tx1"),
    ("bg1", "light1", "background1", "bg1"),
    ("t2", "dark2", "text2", "tx2"),
    ("bg2", "light2", "background2", "bg2"),
)


def highlight(element: Element) -> Paint | None:
    rgb = parse_hex(_HIGHLIGHTS.get(element.get(VAL, "")))
    return rgb and Paint(rgb)


def vml_fill(shape: Element) -> Paint | None:
    details = attributes(child(shape, V + "fill"))
    if shape.get("filled") in ("f", "false") or details.get("on") in ("f", "false"):
        return None
    if details.get("type", "solid") != "solid" or "opacity" in details:
        return UNKNOWN
    name = details.get("color") or shape.get("fillcolor", "white")
    rgb = parse_hex(NAMED.get(name.partition(" ")[0].lower(), name))
    return Paint(rgb) if rgb else UNKNOWN


def _fraction(byte: str | None) -> float | None:
    return int(byte, 16) / 255 if byte and re.fullmatch(r"[0-9a-fA-F]{1,2}", byte) else None


class Palette:
    """The document's theme."""

    def __init__(self, theme: "Element | None", settings: "Element | None") -> None:
        self.theme = Theme(theme)
        self._colours = self.theme.colours
        self._colours |= {name: self._colours[slot] for name, slot in _SLOTS.items() if slot in self._colours}
        mapping = child(settings, W + "clrSchemeMapping")
        for attribute, default, *names in _ROLES:
            if rgb := self._colours.get(default if mapping is None else mapping.get(W + attribute, default)):
                self._colours |= dict.fromkeys(names, rgb)

    def colour(self, element: Element, attribute: str = "val") -> Rgb | None:
        """None is automatic. A theme colour wins over the value stored beside it, which may be stale."""
        stored = parse_hex(element.get(W + attribute))
        name, prefix = ("themeFill", "themeFill") if attribute == "fill" else ("themeColor", "theme")
        rgb = self._colours.get(element.get(W + name, ""))
        if rgb is None:
            return stored
        if (tint := _fraction(element.get(f"{W}{prefix}Tint"))) is not None:
            rgb = with_lightness(rgb, tint, 1 - tint)
        elif (shade := _fraction(element.get(f"{W}{prefix}Shade"))) is not None:
            rgb = with_lightness(rgb, shade, 0)
        # Where only rounding differs, the stored value is the one that Word shows.
        return stored if stored and all(abs(a - b) <= 2 for a, b in zip(stored, rgb, strict=True)) else rgb

    def shading(self, element: Element) -> Paint | None:
        pattern = element.get(VAL, "clear")
        fill = self.colour(element, "fill")
        if pattern == "nil":
            return None
        if pattern == "clear":
            return fill and Paint(fill)
        ink = self.colour(element, "color") or (0, 0, 0)
        if pattern == "solid":
            return Paint(ink)
        if not pattern.startswith("pct"):
            return UNKNOWN
        share = min(100, max(0, integer(pattern[3:]))) / 100
        red, green, blue = (round(a * share + b * (1 - share)) for a, b in zip(ink, fill or (255,) * 3, strict=True))
        return Paint((red, green, blue), exact=False)

    def drawing_fill(self, properties: "Element | None", style: "Element | None" = None) -> Paint | None:
        """The fill among a shape's or a text effect's properties, else the one that its style refers to."""
        for item in () if properties is None else properties:
            name = local_name(item)
            if name == "noFill":
                return None
            if name == "solidFill":
                return self._drawing_colour(item)
            if name.endswith("Fill"):
                return UNKNOWN
        reference = child(style, A + "fillRef")
        if reference is None or reference.get("idx") == "0":
            return None
        # The theme's first fill is plain; the others are gradients as a rule.
        return self._drawing_colour(reference) if reference.get("idx") == "1" else UNKNOWN

    def shape_ink(self, style: "Element | None") -> Paint | None:
        """The colour that a shape's style gives to text with none of its own: white, in Word's default shapes."""
        reference = child(style, A + "fontRef")
        return None if reference is None or not len(reference) else self._drawing_colour(reference)

    def _drawing_colour(self, holder: Element) -> Paint:
        """A colour that is changed in more than its lightness is left to a person."""
        paint = self.theme.colour(holder)
        changes = {local_name(change) for colour in holder for change in colour}
        return paint if paint.opacity == 1 and changes <= {"lumMod", "lumOff", "alpha"} else UNKNOWN

    def page(self, background: "Element | None", *, displayed: bool) -> Paint:
        if background is None:
            return WHITE
        if any(fill.get("type", "solid") != "solid" for fill in background.iter(V + "fill")):
            return UNKNOWN
        rgb = self.colour(background, "color")
        if rgb is None or rgb == WHITE.rgb:
            return WHITE
        # Without the setting, Word's print layout leaves the page white while other views and programs colour it.
        return Paint(rgb) if displayed else Paint(WHITE.rgb, exact=False)
