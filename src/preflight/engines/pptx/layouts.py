"""What a slide inherits from its layout and master, worked out once for all the slides that share them."""

from dataclasses import dataclass

from preflight.engines.ooxml.colours import WHITE, Fill, Paint, Theme, fill_among
from preflight.engines.ooxml.drawings import SHAPES
from preflight.engines.ooxml.markup import A, Element, attribute, child, descend, local_name, shown
from preflight.engines.pptx.markup import P
from preflight.engines.pptx.model import FOOTERS, TITLES, Shape
from preflight.engines.pptx.text import TextStyle


@dataclass(frozen=True, slots=True)
class Heritage:
    """What a shape starts from."""

    text: TextStyle
    # The placeholders of the layout and the master that it stands for, in that order.
    shapes: tuple[Element, ...] = ()
    frames: tuple[Element, ...] = ()


def placeholder_of(shape: Element) -> "Element | None":
    return descend(next(iter(shape), None), P + "nvPr", P + "ph")


def shape_tree(root: "Element | None") -> "Element | None":
    return descend(root, P + "cSld", P + "spTree")


def _family(kind: str) -> str:
    """A master has one placeholder for every kind of title, and one for every kind of content."""
    return "title" if kind in TITLES else kind if kind in FOOTERS else "body"


def background_of(root: "Element | None", theme: Theme) -> Fill | None:
    holder = descend(root, P + "cSld", P + "bg")
    if (fill := fill_among(child(holder, P + "bgPr"))) is not None:
        return theme.paints(fill)
    reference = child(holder, P + "bgRef")
    return None if reference is None else theme.referenced_paints(reference)


class Layout:
    """A layout on its master, under one theme."""

    def __init__(self, sources: dict[str, Element], defaults: "Element | None", theme: Theme) -> None:
        """`sources` holds the master and then the layout, by part, as far as the file has them."""
        self.theme, self.sources = theme, sources
        roots = {local_name(root): root for root in sources.values()}
        self._placeholders = [_placeholders(roots.get(name)) for name in ("sldLayout", "sldMaster")]
        self._styles = child(roots.get("sldMaster"), P + "txStyles")
        self._defaults = TextStyle(theme, None, defaults)
        self.table_text = self._defaults.under(child(self._styles, P + "otherStyle"))
        self.plain = Heritage(self.table_text if defaults is None else self._defaults)
        self._heritages: dict[tuple[str, str], Heritage] = {}
        backgrounds = ((part, background_of(root, theme)) for part, root in reversed(sources.items()))
        default: Fill = (Paint(theme.colours["bg1"]) if "bg1" in theme.colours else WHITE,)
        self.background_from, self.background = next(
            ((part, fill) for part, fill in backgrounds if fill), ("", default)
        )
        # Filled by the reader, when a slide first shows them.
        self.backdrop: list[Shape] | None = None

    def heritage(self, placeholder: Element) -> Heritage:
        kind, index = key = placeholder.get("type", "obj"), placeholder.get("idx", "0")
        if key not in self._heritages:
            of_layout, of_master = self._placeholders
            alike = [entry for entry in of_layout if _family(entry[0]) == _family(kind)]
            in_layout = next((entry for entry in alike if entry[1] == index), None)
            in_layout = in_layout or next((entry for entry in alike if kind in (*TITLES, *FOOTERS, entry[0])), None)
            in_master = next((entry for entry in of_master if _family(entry[0]) == _family(kind)), None)
            shapes = tuple(entry[2] for entry in (in_layout, in_master) if entry)
            style = "otherStyle" if kind in FOOTERS else f"{_family(kind)}Style"
            text = self._defaults.under(child(self._styles, P + style))
            for shape in reversed(shapes):
                text = styled(text, shape).under(descend(shape, P + "txBody", A + "lstStyle"))
            frames = (descend(shape, P + "txBody", A + "bodyPr") for shape in shapes)
            self._heritages[key] = Heritage(text, shapes, tuple(frame for frame in frames if frame is not None))
        return self._heritages[key]


def styled(text: TextStyle, shape: Element) -> TextStyle:
    """With the colour that the shape's style gives to text: white, in the default shapes."""
    reference = descend(shape, P + "style", A + "fontRef")
    return text if reference is None or not len(reference) else text.under({"ink": text.theme.colour(reference)})


def _placeholders(root: "Element | None") -> list[tuple[str, str, Element]]:
    found = ((placeholder_of(shape), shape) for shape in shown(shape_tree(root)) if local_name(shape) in SHAPES)
    return [(attribute(ph, "type", "obj"), attribute(ph, "idx", "0"), shape) for ph, shape in found if ph is not None]
