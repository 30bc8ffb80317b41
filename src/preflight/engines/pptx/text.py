"""Resolves the format of text: the presentation's defaults, master, layout, shape, paragraph and run."""

from dataclasses import dataclass, field
from typing import Any

from preflight.engines.ooxml.colours import BLACK, UNKNOWN, Paint, Theme, fill_among
from preflight.engines.ooxml.markup import A, Element, attribute, child, integer, shown, stated_language, truthy
from preflight.engines.pptx.model import Cell, Paragraph, Run, RunFormat

Layer = dict[str, Any]

_P, _PPR, _RUN, _FIELD, _BREAK, _RPR, _T = (A + name for name in ("p", "pPr", "r", "fld", "br", "rPr", "t"))
_BULLETS = {A + "buNone": False, A + "buChar": True, A + "buAutoNum": True, A + "buBlip": True}
_FILLS = {A + name for name in ("noFill", "solidFill", "gradFill", "blipFill", "pattFill")}


@dataclass(slots=True, eq=False)
class Level:
    """What paragraphs at one level of one text style start from, with the formats made under it."""

    layer: Layer
    formats: dict[tuple[object, ...], RunFormat] = field(default_factory=dict)


class TextStyle:
    """A list style, or a layer for every level, on top of another text style."""

    def __init__(self, theme: Theme, below: "TextStyle | None", source: "Element | Layer | None") -> None:
        self.theme, self._below, self._source = theme, below, source
        self._levels: dict[int, Level] = {}
        self._above: dict[tuple[object, ...], TextStyle] = {}

    def under(self, source: "Element | Layer | None") -> "TextStyle":
        if source is None or not len(source):
            return self
        if not isinstance(source, dict):
            return TextStyle(self.theme, self, source)
        key = tuple(source.items())
        if key not in self._above:
            self._above[key] = TextStyle(self.theme, self, source)
        return self._above[key]

    def sources(self) -> list[Element]:
        """The list styles in it, weakest first."""
        own = [] if self._source is None or isinstance(self._source, dict) else [self._source]
        return (self._below.sources() if self._below else []) + own

    def level(self, depth: int) -> Level:
        if depth not in self._levels:
            layer = dict(self._below.level(depth).layer) if self._below else {}
            if isinstance(self._source, dict):
                layer |= self._source
            else:
                for name in ("defPPr", f"lvl{depth + 1}pPr"):
                    layer |= _paragraph_layer(child(self._source, A + name), self.theme)
            self._levels[depth] = Level(layer)
        return self._levels[depth]


def _paragraph_layer(properties: "Element | None", theme: Theme) -> Layer:
    if properties is None:
        return {}
    layer: Layer = {"algn": alignment} if (alignment := properties.get("algn")) else {}
    for item in properties:
        if item.tag in _BULLETS:
            layer["bulleted"] = _BULLETS[item.tag]
        elif item.tag == A + "defRPr":
            layer |= _run_layer(item, theme)
    return layer


def _run_layer(properties: Element, theme: Theme) -> Layer:
    layer: Layer = {name: value for name in ("sz", "b", "lang", "baseline") if (value := properties.get(name))}
    for item in properties:
        tag = item.tag
        if tag in _FILLS:
            layer["ink"] = theme.fill(item)
        elif tag == A + "highlight":
            layer["highlight"] = theme.colour(item)
        elif tag == A + "ln":
            layer["outlined"] = (fill := fill_among(item)) is not None and fill.tag != A + "noFill"
        elif tag == A + "effectLst":
            layer["shadowed"] = len(item) > 0
        # A link takes the theme's colour for links, unless it says that it keeps its own.
        elif tag == A + "hlinkClick" and attribute(next(item.iter("{*}hlinkClr"), None), "val") != "tx":
            layer["ink"] = Paint(theme.colours["hlink"]) if "hlink" in theme.colours else UNKNOWN
    return layer


def _run_format(layer: Layer, theme: Theme) -> RunFormat:
    ink: Paint = layer.get("ink") or (Paint(theme.colours["tx1"]) if "tx1" in theme.colours else BLACK)
    if layer.get("outlined") or layer.get("shadowed"):
        ink = Paint(ink.rgb, exact=False, opacity=ink.opacity)
    language = layer.get("lang", "").strip()
    return RunFormat(
        size=round(max(1.0, integer(layer.get("sz"), 1800) / 100 * layer.get("scale", 1.0)), 1),
        bold=truthy(layer.get("b")),
        ink=ink,
        highlight=layer.get("highlight"),
        language=stated_language(language) or None,
        raised=integer(layer.get("baseline", "").rstrip("%").partition(".")[0]) != 0,
    )


def read_paragraphs(body: Element, style: TextStyle, cell: Cell | None = None) -> list[Paragraph]:
    theme, paragraphs = style.theme, []
    for element in body.iterchildren(_P):
        level, runs, direct = style.level(0), [], {}
        for item in shown(element):
            tag = item.tag
            if tag == _PPR:
                level = style.level(min(8, max(0, integer(item.get("lvl")))))
                direct = _paragraph_layer(item, theme)
            elif tag in (_RUN, _FIELD, _BREAK):
                text, own = "\n" if tag == _BREAK else "", direct
                for part in item:
                    if part.tag == _T:
                        text = part.text or ""
                    elif part.tag == _RPR:
                        own = direct | _run_layer(part, theme)
                key = tuple(own.items())
                format_ = level.formats.get(key)
                if format_ is None:
                    format_ = level.formats[key] = _run_format(level.layer | own, theme)
                if text:
                    runs.append(Run(text, format_, item))
        bulleted = bool(direct.get("bulleted", level.layer.get("bulleted")))
        alignment = direct.get("algn") or level.layer.get("algn", "l")
        paragraphs.append(Paragraph(element, runs, "".join([run.text for run in runs]), bulleted, alignment, cell))
    return paragraphs
