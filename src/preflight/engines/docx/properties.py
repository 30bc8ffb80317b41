"""Reads one layer of formatting. A later layer's entries replace an earlier one's."""

from typing import Any

from lxml import etree

from preflight.engines.docx.colours import Palette, highlight
from preflight.engines.docx.markup import VAL, W14, W, is_on, value_of
from preflight.engines.ooxml.colours import UNKNOWN, Paint
from preflight.engines.ooxml.markup import Element, integer, points

Layer = dict[str, Any]

# Between a paragraph style and a character style, these flip instead of overriding.
TOGGLES = ("b", "bCs", "i", "caps", "vanish", "strike", "outline", "shadow", "emboss", "imprint")

_RUN_SWITCHES = {W + name: name for name in (*TOGGLES, "dstrike", "rtl", "cs")}
_RUN_VALUES = {W + name: name for name in ("rStyle", "vertAlign", "effect", "u")}
_RUN_SIZES = {W + "sz": "sz", W + "szCs": "szCs"}
_HALOS = {W14 + "textOutline", W14 + "glow", W14 + "shadow"}
_PARAGRAPH_VALUES = {W + name: name for name in ("pStyle", "jc")}

# How much of each property tells it from another of its name. Those left out have no bearing on any rule.
_VALUE, _ATTRIBUTES, _CHILDREN, _MARKUP = range(4)
_DETAIL = {
    **dict.fromkeys((*_RUN_SWITCHES, *_RUN_VALUES, *_RUN_SIZES, *_PARAGRAPH_VALUES), _VALUE),
    **dict.fromkeys((W + "highlight", W + "outlineLvl", W + "pageBreakBefore", W + "sectPr"), _VALUE),
    **dict.fromkeys((W + name for name in ("color", "shd", "lang", "spacing", "ind", "framePr")), _ATTRIBUTES),
    W + "numPr": _CHILDREN,
    **dict.fromkeys((W14 + "textFill", *_HALOS), _MARKUP),
}


def signature(properties: Element) -> tuple[object, ...]:
    """A quick key under which equal properties are resolved only once."""
    key: list[object] = []
    for item in properties:
        tag = item.tag
        detail = _DETAIL.get(tag)
        if detail is None:
            continue
        key.append(tag)
        if detail == _VALUE:
            key += item.values()
        elif detail == _ATTRIBUTES:
            key += item.items()
        elif detail == _CHILDREN:
            key += [(part.tag, *part.values()) for part in item]
        else:
            key.append(etree.tostring(item))
    return tuple(key)


def run_layer(properties: "Element | None", palette: Palette) -> Layer:
    layer: Layer = {}
    for item in () if properties is None else properties:
        tag = item.tag
        if tag in _RUN_SWITCHES:
            layer[_RUN_SWITCHES[tag]] = is_on(item)
        elif tag in _RUN_VALUES:
            layer[_RUN_VALUES[tag]] = item.get(VAL)
        elif tag in _RUN_SIZES:
            if (size := points(item.get(VAL), 2)) > 0:
                layer[_RUN_SIZES[tag]] = min(size, 1638)
        elif tag == W + "color":
            rgb = palette.colour(item)
            layer["color"] = rgb and Paint(rgb)
            layer.setdefault("textFill", None)
        elif tag == W + "shd":
            layer["shd"] = palette.shading(item)
        elif tag == W + "highlight":
            layer["highlight"] = highlight(item)
        elif tag == W + "lang":
            scripts = {"val": "lang", "eastAsia": "langEastAsia", "bidi": "langBidi"}
            layer |= {key: tag_ for name, key in scripts.items() if (tag_ := item.get(W + name, "").strip())}
        elif tag == W14 + "textFill":
            layer["textFill"] = palette.drawing_fill(item) or UNKNOWN
        elif tag in _HALOS and any(part.tag.endswith("Clr") for part in item.iter()):
            layer["halo"] = True
    return layer


def paragraph_layer(properties: "Element | None", palette: Palette) -> Layer:
    layer: Layer = {}
    for item in () if properties is None else properties:
        tag = item.tag
        if tag in _PARAGRAPH_VALUES:
            layer[_PARAGRAPH_VALUES[tag]] = item.get(VAL)
        elif tag == W + "outlineLvl":
            layer["outline"] = integer(item.get(VAL), 9)
        elif tag == W + "numPr":
            layer |= {name: value for name in ("numId", "ilvl") if (value := value_of(item, name)) is not None}
        elif tag == W + "shd":
            layer["shd"] = palette.shading(item)
        elif tag == W + "pageBreakBefore":
            layer["pageBreakBefore"] = is_on(item)
        elif tag == W + "framePr":
            is_drop_cap = item.get(W + "dropCap", "none") != "none"
            layer["frame"] = None if is_drop_cap else repr(sorted(item.items()))
        elif tag == W + "spacing":
            layer |= _lengths(item, before="before", after="after", line="line")
            if "line" in layer:
                layer["lineRule"] = item.get(W + "lineRule", "auto")
        elif tag == W + "ind":
            layer |= _lengths(item, left="left", start="left", right="right", end="right")
    return layer


def _lengths(element: Element, **keys: str) -> Layer:
    return {key: points(value, 20) for name, key in keys.items() if (value := element.get(W + name)) is not None}


def has_borders(borders: "Element | None") -> bool:
    return borders is not None and any(side.get(VAL, "nil") not in ("nil", "none") for side in borders)
