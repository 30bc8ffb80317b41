"""Paints, the theme, and the colours of DrawingML."""

import colorsys
import re
from collections.abc import Mapping
from dataclasses import dataclass

from preflight.engines.common.contrast import Rgb, to_linear
from preflight.engines.ooxml.markup import A, Element, attributes, child, integer, local_name

_HEX = re.compile(r"#?([0-9a-fA-F]{6}|[0-9a-fA-F]{3})(?![0-9a-zA-Z])")
NAMED = {
    "black": "000000", "silver": "C0C0C0", "gray": "808080", "white": "FFFFFF", "maroon": "800000", "red": "FF0000",
    "purple": "800080", "fuchsia": "FF00FF", "green": "008000", "lime": "00FF00", "olive": "808000",
    "yellow": "FFFF00", "navy": "000080", "blue": "0000FF", "teal": "008080", "aqua": "00FFFF", "window": "FFFFFF",
}  # fmt: skip
# Which of the theme's colours text and backgrounds take, unless a file maps them otherwise.
_ROLES = {"tx1": "dk1", "bg1": "lt1", "tx2": "dk2", "bg2": "lt2"}
_FILLS = {"noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill"}


@dataclass(frozen=True, slots=True)
class Paint:
    """`rgb` is None for a picture or gradient. `exact` is false for an approximation, such as a pattern's mean."""

    rgb: Rgb | None
    exact: bool = True
    opacity: float = 1.0


WHITE = Paint((255, 255, 255))
BLACK = Paint((0, 0, 0))
UNKNOWN = Paint(None, exact=False)
CLEAR = Paint((255, 255, 255), opacity=0.0)
# One paint for a plain fill, and those of its stops for a gradient.
Fill = tuple[Paint, ...]
_MOST_PAINTS = 16


def parse_hex(text: str | None) -> Rgb | None:
    match = _HEX.match(text or "")
    if not match:
        return None
    red, green, blue = bytes.fromhex(match[1] if len(match[1]) == 6 else "".join(2 * c for c in match[1]))
    return red, green, blue


def with_lightness(rgb: Rgb, factor: float, offset: float) -> Rgb:
    hue, lightness, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in rgb))
    red, green, blue = colorsys.hls_to_rgb(hue, min(1.0, max(0.0, lightness * factor + offset)), saturation)
    return round(red * 255), round(green * 255), round(blue * 255)


def over(top: Paint, below: Paint) -> Paint:
    """What is seen where one paint lies on another."""
    if top.opacity >= 1:
        return top
    if top.opacity <= 0:
        return below
    if top.rgb is None or below.rgb is None:
        return UNKNOWN
    red, green, blue = (round(a * top.opacity + b * (1 - top.opacity)) for a, b in zip(top.rgb, below.rgb, strict=True))
    return Paint((red, green, blue), top.exact and below.exact)


def layered(fill: Fill, below: Fill) -> Fill:
    """All that may be seen where one fill lies on another."""
    mixed = tuple(dict.fromkeys(over(top, each) for top in fill for each in below))
    return mixed if len(mixed) <= _MOST_PAINTS else (UNKNOWN,)


def fill_among(properties: "Element | None") -> "Element | None":
    return next((item for item in (() if properties is None else properties) if local_name(item) in _FILLS), None)


def share_of(percentage: str) -> float:
    """Strict files write "50%", and others 50000."""
    return integer(percentage.rstrip("%").partition(".")[0]) / (100 if percentage.endswith("%") else 100_000)


def _percentage(element: Element) -> float:
    return share_of(element.get("val") or next(iter(attributes(element).values()), ""))


def _from_linear(value: float) -> int:
    value = min(1.0, max(0.0, value))
    return round(255 * (value * 12.92 if value <= 0.0031308 else 1.055 * float(value ** (1 / 2.4)) - 0.055))


def _mixed_in_light(rgb: Rgb, share: float, other: float) -> Rgb:
    red, green, blue = (_from_linear(to_linear(channel) * share + other * (1 - share)) for channel in rgb)
    return red, green, blue


def _with_saturation(rgb: Rgb, factor: float) -> Rgb:
    hue, lightness, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in rgb))
    red, green, blue = colorsys.hls_to_rgb(hue, lightness, min(1.0, max(0.0, saturation * factor)))
    return round(red * 255), round(green * 255), round(blue * 255)


class Theme:
    """A theme's colours and fills, under one mapping of its colours to roles."""

    def __init__(self, theme: "Element | None", roles: Mapping[str, str] | None = None) -> None:
        scheme = None if theme is None else next(theme.iter(A + "clrScheme"), None)
        slots: dict[str, Rgb] = {}
        for slot in () if scheme is None else scheme:
            if len(slot) and (rgb := _base_colour(slot[0])):
                slots[local_name(slot)] = rgb
        mapped = {role: slots[slot] for role, slot in {**_ROLES, **(roles or {})}.items() if slot in slots}
        self.colours = slots | mapped
        self.root = theme
        self._formats = None if theme is None else next(theme.iter(A + "fmtScheme"), None)

    def colour(self, holder: "Element | None", stand_in: Paint = UNKNOWN) -> Paint:
        """The colour that an element holds. `stand_in` is the one that a theme's fill was asked for in."""
        colour = next((item for item in (() if holder is None else holder) if item.tag.endswith("Clr")), None)
        if colour is None:
            return UNKNOWN
        name = _values(colour).get("val", "")
        base = stand_in if name == "phClr" else Paint(self.colours.get(name) or _base_colour(colour))
        if base.rgb is None:
            return UNKNOWN
        changes = {local_name(change): _percentage(change) for change in colour}
        rgb, opacity = base.rgb, changes.pop("alpha", base.opacity)
        if "satMod" in changes:
            rgb = _with_saturation(rgb, changes.pop("satMod"))
        if "lumMod" in changes or "lumOff" in changes:
            rgb = with_lightness(rgb, changes.pop("lumMod", 1.0), changes.pop("lumOff", 0.0))
        for change, other in (("tint", 1.0), ("shade", 0.0)):
            if change in changes:
                rgb = _mixed_in_light(rgb, changes.pop(change), other)
        return Paint(rgb, base.exact and not changes, min(1.0, max(0.0, opacity)))

    def fill(self, fill: Element, stand_in: Paint = UNKNOWN) -> Paint:
        return _plain(self.paints(fill, stand_in))

    def paints(self, fill: Element, stand_in: Paint = UNKNOWN) -> tuple[Paint, ...]:
        """One for a plain fill, and those of its stops for a gradient."""
        name = local_name(fill)
        if name == "gradFill":
            return tuple(dict.fromkeys(self.colour(stop, stand_in) for stop in fill.iter("{*}gs"))) or (UNKNOWN,)
        return (self.colour(fill, stand_in) if name == "solidFill" else CLEAR if name == "noFill" else UNKNOWN,)

    def shape_fill(self, shape: "Element | None", default: Fill = (CLEAR,)) -> Fill:
        """Its own, or else that of its style."""
        if (fill := fill_among(child(shape, "{*}spPr"))) is not None:
            return self.paints(fill)
        reference = child(child(shape, "{*}style"), A + "fillRef")
        return default if reference is None else self.referenced_paints(reference)

    def referenced_fill(self, reference: "Element | None") -> Paint:
        return _plain(self.referenced_paints(reference))

    def referenced_paints(self, reference: "Element | None") -> tuple[Paint, ...]:
        """One of the theme's fills, or from 1001 on its backgrounds, in the colour that the reference holds."""
        index = 0 if reference is None else integer(reference.get("idx"))
        if index in (0, 1000):
            return (CLEAR,)
        fills = child(self._formats, A + ("bgFillStyleLst" if index > 1000 else "fillStyleLst"))
        if fills is None or not 0 < index % 1000 <= len(fills):
            return (self.colour(reference) if index % 1000 == 1 else UNKNOWN,)
        return self.paints(fills[index % 1000 - 1], self.colour(reference))


def _plain(paints: tuple[Paint, ...]) -> Paint:
    return paints[0] if len(paints) == 1 else UNKNOWN


def _values(colour: Element) -> dict[str, str]:
    """Word's text effects put these attributes in a namespace."""
    return {name.rpartition("}")[2]: value for name, value in attributes(colour).items()}


def _base_colour(colour: Element) -> Rgb | None:
    values = _values(colour)
    if local_name(colour) == "scrgbClr":
        red, green, blue = (_from_linear(share_of(values.get(name, ""))) for name in "rgb")
        return red, green, blue
    name = values.get("lastClr") or values.get("val", "")
    return parse_hex("000000" if name == "windowText" else NAMED.get(name, name))
