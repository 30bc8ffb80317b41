"""The scratch copy of a file, and what is taken out of it in every kind of file."""

import io
import itertools
import zipfile
from contextlib import suppress

from lxml import etree
from PIL import Image

from preflight.engines.contract import Box
from preflight.engines.ooxml.colours import Theme
from preflight.engines.ooxml.drawings import is_line
from preflight.engines.ooxml.editing import Draft, detach, new_root
from preflight.engines.ooxml.markup import (
    A,
    Element,
    R,
    V,
    attribute,
    child,
    descend,
    integer,
    local_name,
    points,
    truthy,
)
from preflight.engines.ooxml.package import CONTENT_TYPES, relationships_part
from preflight.engines.ooxml.sight import is_opaque
from preflight.engines.ooxml.views import drawing_view, vml_style, vml_view
from preflight.repair.office.pictures import COVER, FORMATS, UNREADABLE, kept_part

_RELATIONSHIPS = "{http://schemas.openxmlformats.org/package/2006/relationships}"
_TYPES = "{http://schemas.openxmlformats.org/package/2006/content-types}"
_LARGEST_PICTURE = (2000, 2000)
# Text keeps this share of its shape's size away from the edges, so a neighbour may graze them.
_INSET = 0.1


class Scratch(Draft):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._source = data
        self._pictures: dict[str, bytes] = {}
        self._numbers = itertools.count(1)

    def listing(self, part: str) -> Element:
        """Of the part's relationships."""
        if (found := self.xml(relationships_part(part))) is None:
            found = self._trees[relationships_part(part)] = new_root(_RELATIONSHIPS + "Relationships")
        return found

    def relate(self, source: str, kind: str, part: str) -> str:
        """Gives the new relationship's id."""
        name = f"proof{next(self._numbers)}"
        target = self._entries[part].filename if part in self._entries else part
        etree.SubElement(self.listing(source), _RELATIONSHIPS + "Relationship", Id=name, Type=kind, Target=f"/{target}")
        self._relationships.pop(source, None)
        return name

    def new_part(self, name: str, content_type: str, root: "Element | None" = None) -> str:
        """`name` has `{}` for a number."""
        part, types = name.format(next(self._numbers)), self.xml(CONTENT_TYPES)
        assert types is not None
        etree.SubElement(types, _TYPES + "Override", PartName=f"/{part}", ContentType=content_type)
        if root is not None:
            self._trees[part] = root
        return part

    def move(self, element: Element, source: str, destination: str) -> None:
        """Lets the element, which was in the part `source`, find its pictures and charts from `destination`."""
        kinds = {each.get("Id", ""): each.get("Type", "") for each in self.listing(source)}

        def moved(name: str) -> str:
            part = self.target(source, name)
            return self.relate(destination, kinds[name], part) if part else ""

        for item in element.iter(etree.Element):
            if (
                item.tag.endswith("}relIds")
                and (model := self.xml(self.target(source, item.get(R + "dm")))) is not None
            ):
                for extension in model.iter("{*}dataModelExt"):
                    extension.set("relId", moved(extension.get("relId", "")))
            for key, value in item.items():
                if str(key).startswith(R) or str(key).endswith("}relid"):
                    item.set(key, moved(str(value)))

    def strip(self, element: Element, part: str) -> None:
        """Takes out hidden shapes, what is cropped from pictures, and the files behind embedded objects."""
        for said in [each for each in element.iter("{*}cNvPr") if truthy(each.get("hidden"))]:
            holder = said.getparent()
            detach(holder if holder is None or local_name(holder) == "wsp" else holder.getparent())
        for shape in [each for each in element.iter(V + "*") if vml_style(each).get("visibility") == "hidden"]:
            detach(shape)
        for item in element.iter(A + "blip", V + "imagedata"):
            is_new = item.tag == A + "blip"
            key, view = (R + "embed", drawing_view(item)) if is_new else (R + "id", vml_view(item))
            picture = self.target(part, item.get(key)) if any(view.crop) else None
            if picture and (blanked := _without_cropped(self.read(picture), view.crop)):
                self._pictures[name := self.new_part("proof/{}.png", "image/png")] = blanked
                item.set(key, self.relate(part, self.relationship_type("image"), name))
                detach(child(item, A + "extLst"))
        # LibreOffice would open them, and might show another sheet or page than their picture does.
        for each in list(self.listing(part)):
            if each.get("Type", "").lower().endswith(("/oleobject", "/package")):
                detach(each)

    def finish(self) -> bytes:
        out = io.BytesIO(self.save() or self._source)
        with zipfile.ZipFile(out, "a") as archive:
            for name, data in self._pictures.items():
                archive.writestr(name, data)
        return out.getvalue()


def _without_cropped(data: bytes, crop: tuple[float, ...]) -> bytes | None:
    """LibreOffice does not crop a picture wherever Office does. None for a metafile."""
    with suppress(*UNREADABLE), Image.open(io.BytesIO(data), formats=FORMATS) as stored:
        kept = kept_part(stored, crop)
        image, out = Image.new("RGBA", stored.size, COVER), io.BytesIO()
        if kept[0] < kept[2] and kept[1] < kept[3]:
            image.paste(stored.crop(kept).convert("RGBA"), kept[:2])
        image.thumbnail(_LARGEST_PICTURE)
        image.save(out, "PNG", compress_level=1)
        return out.getvalue()
    return None


def omit(texts: list[Element]) -> None:
    """One mark stands for all of these elements' words."""
    for index, text in enumerate(texts):
        text.text = "" if index else "…"


def omit_covered_text(element: Element, theme: Theme) -> None:
    """Within groups. LibreOffice breaks lines in other places, so words would come out from under their cover."""
    for group in element.iter("{*}grpSp", "{*}wgp", "{*}wpc", V + "group"):
        members = [(each, box) for each in group if (box := _box(each))]
        covers = [(index, box) for index, (each, box) in enumerate(members) if _hides(each, theme)]
        for index, (member, (left, top, right, bottom)) in enumerate(members):
            across, down = (right - left) * _INSET, (bottom - top) * _INSET
            inner = left + across, top + down, right - across, bottom - down
            if (texts := list(member.iter("{*}t"))) and any(at > index and meet(inner, box) for at, box in covers):
                omit(texts)


def meet(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def _box(shape: Element) -> Box | None:
    """In its group's units."""
    if shape.tag.startswith(V):
        left, top, width, height = (points(vml_style(shape).get(key), 1) for key in ("left", "top", "width", "height"))
    else:
        xfrm = next((each for name in ("spPr", "grpSpPr") for each in shape.iterfind(f"{{*}}{name}/{A}xfrm")), None)
        left, top = (integer(attribute(child(xfrm, A + "off"), key)) for key in "xy")
        width, height = (integer(attribute(child(xfrm, A + "ext"), key)) for key in ("cx", "cy"))
    return (left, top, left + width, top + height) if width and height else None


def _hides(shape: Element, theme: Theme) -> bool:
    if shape.tag.startswith(V):
        return local_name(shape) != "line" and shape.get("filled") not in ("f", "false")
    drawn = (each for each in shape.iter("{*}sp", "{*}wsp", "{*}pic") if not is_line(_geometry(each)))
    return any(local_name(each) == "pic" or is_opaque(theme.shape_fill(each)) for each in drawn)


def _geometry(shape: Element) -> str:
    return attribute(descend(shape, "{*}spPr", A + "prstGeom"), "prst")
