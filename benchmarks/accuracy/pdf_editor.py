"""Edits the tags and content of a PDF as a person with a tag editor would, keeping the file well formed."""

import io
from collections.abc import Callable, Iterator
from typing import Any

import pikepdf
import pypdfium2
from pikepdf import Array, Dictionary, Name, Operator

from preflight.engines.contract import Box
from preflight.engines.pdf.model import Element

Tag = Any  # a pikepdf dictionary: a structure element, or a reference to content
Step = tuple[list[Any], Operator]
SHOWING = {"Tj", "TJ", "'", '"'}


class Unsuitable(Exception):
    """The chosen place cannot take this damage."""


class Editor:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.pdf = pikepdf.open(io.BytesIO(data))
        self.parents = pikepdf.NumberTree(self.pdf.Root.StructTreeRoot.ParentTree)

    def save(self) -> bytes:
        saved = io.BytesIO()
        self.pdf.save(saved, compress_streams=False, stream_decode_level=pikepdf.StreamDecodeLevel.none)
        return saved.getvalue()

    def page(self, number: int) -> Any:
        return self.pdf.pages[number - 1].obj

    def object(self, reference: str | None) -> Any:
        if reference is None:
            raise Unsuitable
        return self.pdf.get_object(*map(int, reference.split()[:2]))

    def tag(self, element: Element) -> Tag:
        return self.object(element.node.reference)

    def kids(self, tag: Tag) -> list[Tag]:
        """Each names its page, so that it can move."""
        kids, holder = tag.get("/K", Array()), tag
        while "/Pg" not in holder and "/P" in holder:
            holder = holder.P
        kids = [Dictionary(Type=Name.MCR, MCID=k) if isinstance(k, int) else k for k in _listed(kids)]
        for kid in kids:
            if "/Pg" not in kid and "/Pg" in holder:
                kid.Pg = holder.Pg
        return kids

    def content(self, tag: Tag) -> list[Tag]:
        return [leaf for kid in self.kids(tag) for leaf in (self.content(kid) if "/S" in kid else [kid])]

    def fill(self, tag: Tag, kids: list[Tag]) -> Tag:
        tag.K = kids
        for kid in kids:
            if "/S" in kid:
                kid.P = tag
            elif "/MCID" in kid:
                self.parents[int(kid.get("/Stm", kid.Pg).StructParents)][int(kid.MCID)] = tag
            elif "/StructParent" in kid.Obj:
                self.parents[int(kid.Obj.StructParent)] = tag
        return tag

    def new(self, role: str, kids: list[Tag], **entries: Any) -> Tag:
        return self.fill(self.pdf.make_indirect(Dictionary(Type=Name.StructElem, S=Name("/" + role), **entries)), kids)

    def replace(self, tag: Tag, others: list[Tag], parent: Tag = None) -> None:
        parent = tag.P if parent is None else parent
        self.fill(parent, [new for kid in self.kids(parent) for new in (others if _same(kid, tag) else [kid])])

    def move(self, tags: list[Tag], before: Tag) -> None:
        for tag in tags:
            self.replace(tag, [])
        self.replace(before, [*tags, before])

    def new_content(self, page: Any) -> Tag:
        owners = self.parents[int(page.StructParents)]
        owners.append(None)
        return Dictionary(Type=Name.MCR, Pg=page, MCID=len(owners) - 1)

    def sequences(self, page: Any) -> Iterator[list[Step]]:
        """The page's steps, with each outermost marked-content sequence as one list."""
        depth, steps = 0, []
        for step in pikepdf.parse_content_stream(page):
            steps.append(step)
            depth += (str(step.operator) in ("BDC", "BMC")) - (str(step.operator) == "EMC")
            if depth <= 0:
                yield steps
                depth, steps = 0, []
        if steps:
            yield steps

    def rewrite(self, page: Any, change: Callable[[list[Step]], list[Step]]) -> None:
        steps = [step for sequence in self.sequences(page) for step in change(sequence)]
        page.Contents = self.pdf.make_stream(pikepdf.unparse_content_stream(steps))

    def rewrite_content(self, tag: Tag, change: Callable[[int, list[Step]], list[Step]]) -> list[Tag]:
        """Changes each sequence of a tag whose content lies in the stream of one page."""
        content = self.content(tag)
        marks = [kid for kid in content if "/MCID" in kid]
        if not marks or any("/Stm" in kid or not _same(kid.Pg, marks[0].Pg) for kid in marks):
            raise Unsuitable
        wanted = {int(kid.MCID) for kid in marks}

        def each(steps: list[Step]) -> list[Step]:
            operands = steps[0][0] if str(steps[0][1]) == "BDC" else [None, None]
            mcid = operands[1].get("/MCID") if isinstance(operands[1], Dictionary) else None
            if mcid not in wanted:
                return steps
            wanted.remove(mcid)
            return change(mcid, steps)

        self.rewrite(marks[0].Pg, each)
        if wanted:
            raise Unsuitable
        return content

    def lines(self, tag: Tag) -> list[list[Tag]]:
        """The tag's content line by line, with a sequence cut wherever a new line starts in it."""
        page = next(kid.Pg for kid in self.content(tag) if "/MCID" in kid)
        parts: dict[int, list[tuple[Tag, bool]]] = {}
        pen = _Pen()

        def cut(mcid: int, steps: list[Step]) -> list[Step]:
            changed: list[Step] = []
            parts[mcid] = []
            for step in steps:
                starts_line = pen.starts_line(step)
                if str(step[1]) in SHOWING and not parts[mcid]:
                    parts[mcid].append((Dictionary(Type=Name.MCR, Pg=page, MCID=mcid), starts_line))
                elif starts_line:
                    parts[mcid].append((self.new_content(page), True))
                    changed += [([], Operator("EMC")), opening(parts[mcid][-1][0])]
                changed.append(step)
            return changed

        lines: list[list[Tag]] = [[]]
        has_text = False
        for kid in self.rewrite_content(tag, cut):
            for part, starts_line in parts.get(kid.get("/MCID")) or [(kid, False)]:
                if starts_line and has_text:
                    lines.append([])
                lines[-1].append(part)
                has_text |= starts_line
        if len(lines) < 2:
            raise Unsuitable
        return lines

    def erase(self, tag: Tag) -> None:
        self.rewrite_content(tag, lambda _, steps: [step for step in steps if str(step[1]) not in SHOWING])

    def draw(self, page: Any, operators: str) -> Tag:
        """Paints over the page, and returns the content for a tag to hold."""
        content, sheet = self.new_content(page), pikepdf.Page(page)
        sheet.contents_add(b"q\n", prepend=True)
        sheet.contents_add(f"\nQ /P <</MCID {content.MCID}>> BDC q {operators} Q EMC".encode())
        return content

    def corner(self, page: Any, box: Box) -> tuple[float, float]:
        """The lower left of a displayed box, in the page's own space."""
        crop, media = pikepdf.Page(page).cropbox, pikepdf.Page(page).mediabox
        return float(max(crop[0], media[0])) + box[0], float(min(crop[3], media[3])) - box[3]

    def photograph(self, number: int, box: Box, dpi: int) -> str:
        """Operators that draw a JPEG of this part of the page, in its place."""
        with pypdfium2.PdfDocument(self.data) as drawn:
            picture = drawn[number - 1].render(scale=dpi / 72).to_pil().convert("RGB")
        picture, jpeg = picture.crop([round(edge * dpi / 72) for edge in box]), io.BytesIO()
        picture.save(jpeg, "JPEG", quality=70)
        size = {"Width": picture.width, "Height": picture.height, "BitsPerComponent": 8}
        image = self.pdf.make_stream(
            jpeg.getvalue(), Subtype=Name.Image, ColorSpace=Name.DeviceRGB, Filter=Name.DCTDecode, **size
        )
        name = pikepdf.Page(self.page(number)).add_resource(image, Name.XObject, Name.Photograph)
        x, y = self.corner(self.page(number), box)
        return f"{box[2] - box[0]:f} 0 0 {box[3] - box[1]:f} {x:f} {y:f} cm {name} Do"


def opening(content: Tag) -> Step:
    return [Name.P, Dictionary(MCID=content.MCID)], Operator("BDC")


def _listed(value: Any) -> list[Any]:
    return [item for item in value if item is not None] if isinstance(value, Array) else [value]


def _same(first: Tag, second: Tag) -> bool:
    return bool(first.is_indirect and first.objgen == second.objgen)


class _Pen:
    """Follows the height of the baseline, through the operators that exporters set lines with."""

    def __init__(self) -> None:
        self.height, self.scale = 0.0, 1.0
        self.last: float | None = None

    def starts_line(self, step: Step) -> bool:
        operands, operator = step[0], str(step[1])
        if operator == "BT":
            self.height, self.scale = 0.0, 1.0
        elif operator == "Tm":
            self.scale, self.height = float(operands[3]), float(operands[5])
        elif operator in ("Td", "TD"):
            self.height += float(operands[1]) * self.scale
        elif operator in ("T*", "'", '"'):
            self.height -= 1000
        if operator not in SHOWING:
            return False
        last, self.last = self.last, self.height
        return last is None or abs(self.height - last) > 6
