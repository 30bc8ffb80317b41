"""Reads a package into the model: each slide in its order, on its layout and master."""

import re
from functools import cache

from preflight.engines.ooxml.colours import CLEAR, UNKNOWN, Fill, Theme, fill_among, share_of
from preflight.engines.ooxml.drawings import SHAPES, THICK_LINE, ShapeReader, about, is_drawn, unread_kinds
from preflight.engines.ooxml.markup import (
    EMU_PER_POINT,
    A,
    Element,
    R,
    attribute,
    attributes,
    child,
    descend,
    points,
    shown,
    truthy,
)
from preflight.engines.ooxml.package import Package
from preflight.engines.ooxml.properties import read_inferred, read_title
from preflight.engines.pptx.geometry import UNCHANGED, Transform, frame, into_group, turning
from preflight.engines.pptx.layouts import Heritage, Layout, background_of, placeholder_of, shape_tree, styled
from preflight.engines.pptx.markup import P14, P
from preflight.engines.pptx.model import TITLES, Deck, Shape, Slide, SlideLink
from preflight.engines.pptx.sight import look_at
from preflight.engines.pptx.tables import TableReader
from preflight.engines.pptx.text import read_paragraphs
from preflight.platform.failures import rejected

# A detailed map has a few thousand.
MAX_SHAPES_ON_A_SLIDE = 20_000

_TAGS = {P + name for name in SHAPES}
_GROUP, _PICTURE, _FRAME = P + "grpSp", P + "pic", P + "graphicFrame"
_RECTANGLES = ("rect", "roundRect", "flowChartProcess", "flowChartAlternateProcess", "round2SameRect", "snip1Rect")
# Conversions leave the prompts of placeholders behind as plain text, which tells an audience nothing.
_PROMPT = re.compile(r"click to (?:edit|add) ", re.I)
_OFF = ("0", "false")


def presentation(package: Package) -> Element:
    root = package.xml(package.main)
    if root is None or root.tag != P + "presentation":
        raise package.malformed("its main part is not a presentation")
    return root


def count_slides(package: Package) -> int:
    listed = child(presentation(package), P + "sldIdLst")
    return 0 if listed is None else len(listed)


def read_deck(package: Package) -> Deck:
    return _Reader(package).read()


class _Reader:
    def __init__(self, package: Package) -> None:
        self._package, self._root = package, presentation(package)
        self._xml = cache(package.xml)
        self._defaults = child(self._root, P + "defaultTextStyle")
        self._graphics = ShapeReader(package)
        self._tables = TableReader(package.xml(package.related(package.main, "tablestyles")))
        self._layouts: dict[tuple[object, ...], Layout] = {}
        self._deck = Deck("PowerPoint", read_title(package), read_inferred(package))

    def read(self) -> Deck:
        package, root, deck = self._package, self._root, self._deck
        size = child(root, P + "sldSz")
        deck.width = max(1.0, points(attribute(size, "cx"), EMU_PER_POINT, deck.width))
        deck.height = max(1.0, points(attribute(size, "cy"), EMU_PER_POINT, deck.height))
        deck.default_language = attribute(descend(self._defaults, A + "defPPr", A + "defRPr"), "lang") or None
        show = child(package.xml(package.related(package.main, "presprops")), P + "showPr")
        deck.uses_timings = attribute(show, "useTimings") not in _OFF
        deck.sections = [section.get("name", "") for section in root.iter(P14 + "section")]
        for number, listed in enumerate(shown(child(root, P + "sldIdLst")), 1):
            part = package.target(package.main, listed.get(R + "id"))
            content = package.xml(part)
            if part is None or content is None or content.tag != P + "sld":
                deck.missing.append(number)
            else:
                slide = Slide(number, part, content, content.get("show") in _OFF, listed.get("id", ""))
                deck.slides.append(self._slide(slide))
                if self._lacks_layout(part):
                    deck.missing.append(number)
            deck.count = number
        deck.unread_kinds = unread_kinds(package, [slide.part for slide in deck.slides])
        look_at(deck)
        return deck

    def _lacks_layout(self, part: str) -> bool:
        layout = self._package.related(part, "slidelayout")
        return layout is None or self._package.related(layout, "slidemaster") is None

    def _slide(self, slide: Slide) -> Slide:
        layout = self._layout(slide)
        own = background_of(slide.root, layout.theme)
        slide.background, slide.background_from = (own, None) if own else (layout.background, layout.background_from)
        if slide.root.get("showMasterSp") not in _OFF:
            slide.backdrop = self._backdrop(layout, slide)
        self._shapes(shape_tree(slide.root), slide.whole, slide.part, layout, UNCHANGED, slide.shapes)
        slide.title = next((shape for shape in slide.shapes if shape.placeholder in TITLES and shape.text), None)
        self._deck.written += [shape for shape in slide.shapes if shape.text]
        return slide

    def _layout(self, slide: Slide) -> Layout:
        package = self._package
        part, own_theme = package.related(slide.part, "slidelayout"), package.related(slide.part, "themeoverride")
        roles = attributes(descend(slide.root, P + "clrMapOvr", A + "overrideClrMapping"))
        key = (part, own_theme, *roles.items())
        if key not in self._layouts:
            master = package.related(part, "slidemaster") if part else None
            roles = roles or attributes(descend(self._xml(part), P + "clrMapOvr", A + "overrideClrMapping"))
            roles = roles or attributes(child(self._xml(master), P + "clrMap"))
            overrides = (own_theme, part and package.related(part, "themeoverride"))
            colours = next((each for each in overrides if child(self._xml(each), A + "clrScheme") is not None), None)
            theme = Theme(self._xml(colours or package.related(master or package.main, "theme")), roles)
            sources = {each: root for each in (master, part) if each and (root := self._xml(each)) is not None}
            self._layouts[key] = Layout(sources, self._defaults, theme)
        return self._layouts[key]

    def _backdrop(self, layout: Layout, slide: Slide) -> list[Shape]:
        if layout.backdrop is None:
            layout.backdrop = []
            for part, root in layout.sources.items():
                if root.get("showMasterSp") in _OFF:
                    layout.backdrop.clear()
                holder = Shape(slide, root, inherited=True)
                self._shapes(shape_tree(root), holder, part, layout, UNCHANGED, layout.backdrop)
            known = {shape.element for shape in self._deck.inherited}
            new = (shape for shape in layout.backdrop if shape.text and shape.element not in known)
            self._deck.inherited += [shape for shape in new if not _PROMPT.match(shape.text)]
        return layout.backdrop

    def _shapes(
        self, parent: "Element | None", holder: Shape, part: str, layout: Layout, outer: Transform, found: list[Shape]
    ) -> None:
        for element in shown(parent):
            if element.tag not in _TAGS:
                continue
            said, placeholder = about(element), placeholder_of(element)
            kind = None if placeholder is None else placeholder.get("type", "obj")
            # A title that is hidden from sight is still read out. A layout's placeholders are never drawn.
            hidden = truthy(attribute(said, "hidden"))
            if (hidden and kind not in TITLES) or (kind and holder.inherited):
                continue
            shape = Shape(holder.slide, element, attribute(said, "id"), attribute(said, "name"), len(found))
            shape.group, shape.placeholder, shape.inherited = (
                holder if holder.order >= 0 else None,
                kind,
                holder.inherited,
            )
            found.append(shape)
            if len(found) > MAX_SHAPES_ON_A_SLIDE:
                raise rejected(
                    "page_limit_exceeded",
                    f"Slide {holder.slide.number} has more than {MAX_SHAPES_ON_A_SLIDE:,} shapes. "
                    "Replace its most detailed drawing with a picture.",
                )
            heritage = layout.plain if placeholder is None else layout.heritage(placeholder)
            inner = self._place(shape, heritage, outer)
            shape.box = None if hidden else shape.box
            self._content(shape, heritage, layout)
            if not shape.inherited:
                self._graphic(shape, part, layout.theme)
            if element.tag == _GROUP:
                self._shapes(element, shape, part, layout, inner, found)

    def _place(self, shape: Shape, heritage: Heritage, outer: Transform) -> Transform:
        """Returns the transform for its members."""
        tag = shape.element.tag
        properties = [
            child(each, P + ("grpSpPr" if tag == _GROUP else "spPr")) for each in (shape.element, *heritage.shapes)
        ]
        shape.fill = (UNKNOWN,) if tag == _PICTURE else _fill(shape, properties, heritage)
        shape.stroke = _stroke(shape, child(properties[0], A + "ln"), heritage.text.theme)
        if shape.fill != (CLEAR,):
            outline = next((item for each in properties if (item := _outline(each)) is not None), None)
            shape.rectangular = outline is None or outline.get("prst") in _RECTANGLES
        own = [child(shape.element, P + "xfrm")] if tag == _FRAME else []
        for xfrm in (*own, *(child(each, A + "xfrm") for each in properties)):
            if xfrm is not None and (box := frame(xfrm)):
                transform = turning(xfrm, box, outer, flips=tag == _GROUP)
                shape.box, shape.turned = transform.box(box), transform is not UNCHANGED and transform.turns
                return into_group(xfrm, box, transform) if tag == _GROUP else outer
        return outer

    def _content(self, shape: Shape, heritage: Heritage, layout: Layout) -> None:
        element = shape.element
        if (body := child(element, P + "txBody")) is not None:
            text = styled(heritage.text, element).under(child(body, A + "lstStyle"))
            settings = child(body, A + "bodyPr")
            shape.frames = heritage.frames if settings is None else (settings, *heritage.frames)
            if scale := attribute(child(settings, A + "normAutofit"), "fontScale"):
                text = text.under({"scale": share_of(scale) or 1.0})
            shape.paragraphs, shape.list_styles = read_paragraphs(body, text), text.sources
        elif element.tag == _FRAME:
            table = descend(element, A + "graphic", A + "graphicData", A + "tbl")
            if table is None:
                shape.fill = (UNKNOWN,)
            else:
                shape.table = self._tables.read(table, layout.table_text)
                shape.paragraphs = [each for row in shape.table.rows for cell in row for each in cell.paragraphs]
                shape.fill = (UNKNOWN,) if any(cell.fill for row in shape.table.rows for cell in row) else (CLEAR,)
        shape.text = "\n".join([paragraph.text for paragraph in shape.paragraphs]).strip()

    def _graphic(self, shape: Shape, part: str, theme: Theme) -> None:
        deck, element = self._deck, shape.element
        self._text_links(shape, part)
        if shape.table:
            return
        graphic = shape.graphic = self._graphics.graphic(element, part, shape, shape.text, theme)
        graphic.page, graphic.group = shape.slide, shape.group.graphic if shape.group else None
        if graphic.kind == "shape" and next(element.iter("{*}oMath"), None) is not None:
            graphic.kind = "text box"
        if shape.box:
            graphic.width, graphic.height = shape.box[2] - shape.box[0], shape.box[3] - shape.box[1]
        shape.captioned = graphic.media and next(element.iter("{*}track"), None) is not None
        link = self._graphics.link(graphic, part)
        if link:
            deck.links.append(SlideLink(shape, link.target, link.text, link.tooltip, link.graphics, graphic.covered))
        if link or graphic.kind != "shape" or graphic.described or (not shape.placeholder and is_drawn(element)):
            deck.graphics.append(graphic)
        if link and graphic.kind == "group":
            deck.links[-1].text = "".join(item.text or "" for item in element.iter(A + "t"))

    def _text_links(self, shape: Shape, part: str) -> None:
        if not shape.text or next(shape.element.iter(A + "hlinkClick"), None) is None:
            return
        for paragraph in shape.paragraphs:
            link = None
            for run in paragraph.runs:
                click = descend(run.element, A + "rPr", A + "hlinkClick")
                target = self._graphics.target(click, part)
                # PowerPoint cuts a link in pieces wherever its formatting changes.
                if link and link.target == target:
                    link.text += run.text
                    link.runs.append(run)
                elif target and run.text != "\n":
                    link = SlideLink(shape, target, run.text, attribute(click, "tooltip"), runs=[run])
                    self._deck.links.append(link)
                else:
                    link = None


def _outline(properties: "Element | None") -> "Element | None":
    return None if properties is None else next(properties.iterchildren(A + "prstGeom", A + "custGeom"), None)


def _stroke(shape: Shape, line: "Element | None", theme: Theme) -> tuple[float, Fill] | None:
    if line is None or (width := points(line.get("w"), EMU_PER_POINT)) < THICK_LINE:
        return None
    fill, reference = fill_among(line), descend(shape.element, P + "style", A + "lnRef")
    paints = theme.paints(fill) if fill is not None else (CLEAR,) if reference is None else (theme.colour(reference),)
    return None if paints == (CLEAR,) else (width, paints)


def _fill(shape: Shape, properties: "list[Element | None]", heritage: Heritage) -> Fill:
    theme = heritage.text.theme
    if truthy(shape.element.get("useBgFill")):
        return shape.slide.background
    for source, own in zip((shape.element, *heritage.shapes), properties, strict=True):
        if (fill := fill_among(own)) is not None:
            return shape.group.fill if shape.group and fill.tag == A + "grpFill" else theme.paints(fill)
        if (reference := descend(source, P + "style", A + "fillRef")) is not None:
            return theme.referenced_paints(reference)
    return (CLEAR,)
