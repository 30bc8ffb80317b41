"""Gives slides their titles, and changes nothing that an audience sees."""

import copy
import re
from functools import partial

from lxml import etree

from preflight.engines.common.wording import collapse
from preflight.engines.ooxml.colours import CLEAR, fill_among
from preflight.engines.ooxml.editing import detach, other_branches
from preflight.engines.ooxml.markup import EMU_PER_POINT, A, Element, attributes, child, descend, integer, local_name
from preflight.engines.pptx.geometry import frame_setting
from preflight.engines.pptx.layouts import placeholder_of, shape_tree
from preflight.engines.pptx.markup import P
from preflight.engines.pptx.model import TITLES, Deck, Shape, Slide
from preflight.engines.pptx.places import opening_words
from preflight.repair.contract import Subject
from preflight.repair.office.job import OfficeRepair
from preflight.repair.office.pptx.markup import add, ensure, put, with_alternatives

# How text looks where nothing says otherwise. A title must say all of it, or it takes on the master's look.
_PLAIN_TEXT = f"""<lvl1pPr xmlns="{A[1:-1]}" marL="0" marR="0" indent="0" algn="l"><lnSpc><spcPct val="100000"/></lnSpc>
<spcBef><spcPts val="0"/></spcBef><spcAft><spcPts val="0"/></spcAft><buNone/>
<defRPr sz="1800" b="0" i="0" u="none" strike="noStrike" cap="none" spc="0" baseline="0"><ln><noFill/></ln>
<solidFill><schemeClr val="tx1"/></solidFill><effectLst/><latin typeface="+mn-lt"/><ea typeface="+mn-ea"/>
<cs typeface="+mn-cs"/></defRPr></lvl1pPr>""".replace("\n", "")
_PLAIN_FRAME = {
    "vert": "horz", "wrap": "square", "lIns": "91440", "tIns": "45720", "rIns": "91440", "bIns": "45720", "anchor": "t",
    "anchorCtr": "0",
}  # fmt: skip
_FITS = (A + "noAutofit", A + "normAutofit", A + "spAutoFit")
# In points: the height of a title that stands above the slide.
_HIDDEN_HEIGHT = 80


def slide_title(job: OfficeRepair[Deck]) -> None:
    for fault in job.faults("slide-title"):
        assert fault.place is not None
        shape, slide = fault.place, fault.place.slide
        if fault.certain and job.may_guess and shape.seen == shape.text and _can_promote(shape):
            _remove_empty_titles(slide)
            _promote(shape)
            job.changed("slide-title", "inferred", "Turned the text box at the top into the slide's title.", fault)
            continue
        suggestion = collapse((shape.seen or opening_words(slide)).partition("\n")[0])[:120]
        prompt = f"What is the title of slide {slide.number}? Screen readers will read it, but it will not show."
        whole = partial(Subject, slide=slide.number)
        if (tree := shape_tree(slide.root)) is not None and (
            answer := job.answer("slide-title", "title", fault, prompt, suggestion, picture=whole)
        ):
            _remove_empty_titles(slide)
            _add_hidden_title(job.file, slide, tree, collapse(answer))
            job.changed("slide-title", "answered", "Gave the slide a hidden title for screen readers.", fault)


def _can_promote(shape: Shape) -> bool:
    """A placeholder's fill would be lost with its kind, and a title has only one level."""
    levels = (child(paragraph.element, A + "pPr") for paragraph in shape.paragraphs)
    return not (
        other_branches(shape.element)
        or (shape.placeholder and shape.fill != (CLEAR,))
        or any(integer(attributes(level).get("lvl")) for level in levels)
    )


def _remove_empty_titles(slide: Slide) -> None:
    """One that is animated stays, as an ordinary shape."""
    animated = {target.get("spid") for target in slide.root.iter(P + "spTgt")}
    for shape in slide.shapes:
        if shape.placeholder in TITLES:
            detach(placeholder_of(shape.element) if shape.id in animated else with_alternatives(shape.element))


def _kind(element: Element) -> str:
    """Elements of one kind replace each other."""
    name = local_name(element)
    if name in ("buNone", "buAutoNum", "buChar", "buBlip"):
        return "bullet"
    return "fill" if name.endswith("Fill") and name != "uFill" else re.sub(r"(?:Tx|Pct|Pts|Lst|Dag)$", "", name)


def _overlay(merged: Element, layer: "Element | None") -> None:
    for name, value in attributes(layer).items():
        merged.set(name, value)
    for item in () if layer is None else layer:
        if item.tag == A + "defRPr":
            _overlay(ensure(merged, "defRPr"), item)
        else:
            detach(next((each for each in merged if _kind(each) == _kind(item)), None))
            put(merged, copy.deepcopy(item))


def _text_look(shape: Shape, own: Element) -> Element:
    merged = etree.fromstring(_PLAIN_TEXT)
    for source in (source for source in shape.list_styles() if source is not own):
        _overlay(merged, child(source, A + "lvl1pPr"))
    reference = descend(shape.element, P + "style", A + "fontRef")
    if reference is not None and len(reference):
        layer = etree.Element(A + "defRPr")
        add(layer, "solidFill").append(copy.deepcopy(reference[0]))
        _overlay(ensure(merged, "defRPr"), layer)
    _overlay(merged, child(own, A + "lvl1pPr"))
    return merged


def _promote(shape: Shape) -> None:
    element = shape.element
    body, properties = ensure(element, "txBody", namespace=P), ensure(element, "spPr", namespace=P)
    styles = ensure(body, "lstStyle")
    look = _text_look(shape, styles)
    detach(child(styles, A + "lvl1pPr"))
    put(styles, look)
    fit = next((each for frame in shape.frames for each in frame.iterchildren(*_FITS)), None)
    settings = ensure(body, "bodyPr")
    for name, usual in _PLAIN_FRAME.items():
        settings.set(name, frame_setting(shape, name, usual))
    if fit is None or fit.getparent() is not settings:
        add(settings, "noAutofit" if fit is None else local_name(fit))
    if child(properties, A + "xfrm") is None and shape.box:
        _place(properties, *shape.box)
    if child(element, P + "style") is None:
        for holder in (properties, ensure(properties, "ln")):
            if fill_among(holder) is None:
                add(holder, "noFill")
    said = ensure(element, "nvSpPr", namespace=P)
    etree.strip_attributes(said, "txBox")
    detach(placeholder_of(element))
    ensure(said, "nvPr", "ph", namespace=P).set("type", "title")


def _place(properties: Element, left: float, top: float, right: float, bottom: float) -> None:
    x, y, width, height = (str(round(each * EMU_PER_POINT)) for each in (left, top, right - left, bottom - top))
    frame = add(properties, "xfrm")
    add(frame, "off", x=x, y=y)
    add(frame, "ext", cx=width, cy=height)


def _add_hidden_title(deck: Deck, slide: Slide, tree: Element, text: str) -> None:
    """Above the slide and growing upwards, as PowerPoint's own hidden titles do."""
    number = 1 + max([1, *(integer(said.get("id")) for said in slide.root.iter(P + "cNvPr"))])
    shape = etree.SubElement(tree, P + "sp")
    said = ensure(shape, "nvSpPr", namespace=P)
    etree.SubElement(said, P + "cNvPr", id=str(number), name=f"Title {number - 1}")
    add(ensure(said, "cNvSpPr", namespace=P), "spLocks", noGrp="1")
    ensure(said, "nvPr", "ph", namespace=P).set("type", "title")
    _place(ensure(shape, "spPr", namespace=P), 0, -_HIDDEN_HEIGHT - 20, deck.width, -20)
    body = ensure(shape, "txBody", namespace=P)
    add(body, "bodyPr", anchor="b")
    add(add(add(body, "p"), "r"), "t").text = text
    if language := next(
        (run.format.language for each in deck.written for p in each.paragraphs for run in p.runs), None
    ):
        ensure(body, "p", "r", "rPr").set("lang", language)
    leading = [item for item in tree if item.tag in (P + "nvGrpSpPr", P + "grpSpPr")]
    tree.insert(len(leading), shape)
