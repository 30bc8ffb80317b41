"""Interprets content streams: pages, form XObjects, patterns and annotations' appearances."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Literal

from preflight.engines.pdf.fonts.font import Font
from preflight.engines.pdf.geometry import IDENTITY, multiply
from preflight.engines.pdf.model import Document, FormUse, Graphic, Ink, Mark, Page
from preflight.engines.pdf.objects import Node, as_name, is_reference
from preflight.engines.pdf.paths import EVERYWHERE, UNIT_SQUARE, Shape
from preflight.engines.pdf.reading.marks import MarkReader, Owner
from preflight.engines.pdf.reading.text import TextMachine
from preflight.engines.pdf.tokens import (
    GLYPH_STEPS,
    INLINE_IMAGE,
    BadOperands,
    Operation,
    last_name,
    last_numbers,
    one_number,
    operations,
)

MAX_FORM_DEPTH = 64
# Forms that draw each other can multiply a small file's work without end.
MAX_REPEATED_OPERATIONS = 5_000_000
MAX_SHAPES_PER_PAGE = 5_000
_MIN_PATH = 8  # bytes
_CLIP = ord("W")
_PATH_ENDINGS = (b"l", b"c", b"e", b"h", b"v", b"y")
_DEVICE_SPACES = {"/DeviceGray": "DeviceGray", "/DeviceRGB": "DeviceRGB", "/DeviceCMYK": "DeviceCMYK"}


class TooComplex(Exception):
    """Form XObjects nest or repeat beyond the limits."""


class ContentReader:
    """What the pages of one document share while they are read."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.marks = MarkReader(document)
        self.no_font = Font(document.catalog.store.empty)
        self.repeated_operations = 0
        self.form_operations: dict[str | int, list[Operation]] = {}
        self.ink_changes: dict[tuple[int, str, Any], Ink] = {}
        self.space_numbers: dict[str, int] = {}
        self._font_choices: dict[object, dict[bytes, tuple[Font, float]]] = {}
        self._read_aside: set[str | int] = set()

    def prepare(self, page: Page) -> None:
        """Called before anything is placed on the page."""

    def read_page(self, page: Page) -> None:
        data = b"\n".join(stream.data() for stream in page.node.nodes("/Contents"))
        self.interpreter_of(page, page.node.holder_of("/Resources").node("/Resources")).execute(operations(data))

    def interpreter_of(self, page: Page, resources: Node) -> "Interpreter":
        return Interpreter(self, page, resources)

    def read_aside(self, stream: Node, page: Page, depth: int = 0) -> Page | None:
        """Reads, once, a stream that is no part of the page's own content. Its fonts still count."""
        if stream.key in self._read_aside or depth > MAX_FORM_DEPTH:
            return None
        self._read_aside.add(stream.key)
        scratch = Page(page.number, stream.store.empty, page.width, page.height, IDENTITY)
        resources = stream.node("/Resources") or self.document.catalog.node("/AcroForm").node("/DR")
        if "/Ref" in stream:
            self.document.forms.setdefault(stream.key, FormUse(stream, page))
        Interpreter(self, scratch, resources, depth + 1).execute(operations(stream.data_if_readable()))
        return scratch

    def font_choices(self, resources: Node) -> dict[bytes, tuple[Font, float]]:
        """The font and size that each Tf has chosen. Pages often name the same fonts alike, and then share them."""
        fonts = resources.node("/Font").raw
        if not all(map(is_reference, fonts.values())):
            return {}
        return self._font_choices.setdefault(tuple(fonts.items()), {})

    def font(self, node: Node) -> Font:
        if not node:
            return self.no_font
        if node.key not in self.document.fonts:
            self.document.fonts[node.key] = Font(node)
        return self.document.fonts[node.key]


class Interpreter(TextMachine):
    def __init__(self, reader: ContentReader, page: Page, resources: Node, depth: int = 0) -> None:
        super().__init__(page, reader.no_font)
        self.reader = reader
        self.resources = resources
        self.depth = depth
        self.ink = reader.document.inks.setdefault(self.ink, self.ink)
        self.owner = Owner(reader.document, page.node)
        self.line_width = 1.0
        self.in_blended_group = False  # which nothing inside it can undo
        self.early_path = b""  # one that another operator parted from its painting
        self.saved: list[tuple[Any, ...]] = []
        self.open_marks: list[tuple[Mark, str | None, int]] = []
        self.open_forms: list[FormUse] = []
        self.font_choices = reader.font_choices(resources)
        self.state_choices: dict[bytes, list[tuple[str, Any]]] = {}

    def execute(self, steps: Iterable[Operation]) -> None:
        handler_of = _HANDLERS.get
        for operands, operator in steps:
            try:
                if handler := handler_of(operator):
                    handler(self, operands)
                elif len(operator) < 3:
                    continue
                elif operator.startswith(GLYPH_STEPS):
                    self.show_steps(operands, operator)
                elif operator.startswith(INLINE_IMAGE):
                    self.paint("image", Shape(UNIT_SQUARE, self.matrix, self.clip), self.mark)
            except BadOperands:
                continue  # Viewers pass over an operator whose operands are wrong.

    def save(self, operands: bytes) -> None:
        if len(operands) > _MIN_PATH:
            self.early_path = operands
        self.saved.append(
            (self.matrix, self.clip, self.ink, self.line_width, self.font, self.font_size, self.character_spacing,
             self.word_spacing, self.leading, self.rise, self.stretch)
        )  # fmt: skip

    def restore(self, _: bytes) -> None:
        if self.saved:
            (self.matrix, self.clip, self.ink, self.line_width, self.font, self.font_size, self.character_spacing,
             self.word_spacing, self.leading, self.rise, self.stretch) = self.saved.pop()  # fmt: skip

    def concatenate(self, operands: bytes) -> None:
        self.matrix = multiply(last_numbers(operands, 6), self.matrix)

    def set_font(self, operands: bytes) -> None:
        choice = self.font_choices.get(operands)
        if choice is None:
            name = last_name(operands)
            font = self.reader.font(self.resources.node("/Font").node(name))
            choice = self.font_choices[operands] = font, last_numbers(operands, 1)[0]
        self.font, self.font_size = choice

    def set_line_width(self, operands: bytes) -> None:
        self.line_width = one_number(operands)

    def change_ink(self, attribute: str, value: Any) -> None:
        key = (id(self.ink), attribute, value)
        ink = self.reader.ink_changes.get(key)
        if ink is None:
            ink = replace(self.ink, **{attribute: value})
            ink = self.reader.ink_changes[key] = self.reader.document.inks.setdefault(ink, ink)
        self.ink = ink

    def set_mode(self, operands: bytes) -> None:
        if (mode := one_number(operands)) in range(8):
            self.change_ink("mode", int(mode))

    def set_state(self, operands: bytes) -> None:
        changes = self.state_choices.get(operands)
        if changes is None:
            name = last_name(operands)
            state, changes = self.resources.node("/ExtGState").node(name), []
            if "/ca" in state:
                changes.append(("alpha", state.number("/ca", 1.0)))
            if "/BM" in state or "/SMask" in state:
                blended = state.name("/BM") not in (None, "Normal", "Compatible") or bool(state.node("/SMask"))
                changes.append(("blended", blended or self.in_blended_group))
            if fonts := state.nodes("/Font"):
                self.font, self.font_size = self.reader.font(fonts[0]), state.numbers("/Font")[-1]
            else:
                self.state_choices[operands] = changes
        for attribute, value in changes:
            self.change_ink(attribute, value)

    def set_space(self, attribute: str, operands: bytes) -> None:
        name = last_name(operands)
        space: str | int | None = _DEVICE_SPACES.get(name)
        if space is None:
            raw = self.resources.node("/ColorSpace").raw.get(name, name)
            spaces = self.reader.document.colour_spaces
            space = self.reader.space_numbers.setdefault(str(raw), len(spaces))
            if space == len(spaces):
                spaces.append(raw)
        self.change_ink(attribute, (space, b""))

    def set_colour(self, attribute: str, operands: bytes) -> None:
        if b"/" not in operands:
            self.change_ink(attribute, (getattr(self.ink, attribute)[0], operands.strip()))
            return
        self.change_ink(attribute, ("Pattern", b""))
        pattern = self.resources.node("/Pattern").node(last_name(operands))
        if pattern.integer("/PatternType") == 1:
            self.reader.read_aside(pattern, self.page, self.depth)

    def end_path(self, path: bytes) -> None:
        if _CLIP in path:
            self.clip = Shape(path, self.matrix, self.clip)

    def without_path(self, operands: bytes) -> bytes:
        """Some writers set the colour between a path and its painting, which viewers allow."""
        end = max(map(operands.rfind, _PATH_ENDINGS)) + 1
        self.early_path = operands[:end] or self.early_path
        return operands[end:]

    def fill(self, path: bytes) -> None:
        if len(path) < _MIN_PATH:
            path, self.early_path = self.early_path, b""
        self.paint("fill", Shape(path, self.matrix, self.clip), self.mark)
        self.end_path(path)

    def stroke(self, path: bytes) -> None:
        if len(path) < _MIN_PATH:
            path, self.early_path = self.early_path, b""
        self.paint("stroke", Shape(path, self.matrix, self.clip, self.line_width / 2), self.mark)
        self.end_path(path)

    def shade(self, _: bytes) -> None:
        whole = Shape(UNIT_SQUARE, (self.page.width, 0, 0, self.page.height, 0, 0), None)
        self.paint("shading", Shape(EVERYWHERE, IDENTITY, self.clip or whole), self.mark)

    def paint(
        self, kind: Literal["fill", "stroke", "image", "shading"], shape: Shape, mark: Mark, image: Node | None = None
    ) -> None:
        page = self.page
        if len(page.graphics) >= MAX_SHAPES_PER_PAGE and kind != "image":
            page.crowded = True
            # The first shape of each sequence still tells whether that is tagged.
            if page.graphics[-1].mark is mark:
                return
        graphic = Graphic(kind, shape, self.ink, mark, page, image)
        page.graphics.append(graphic)
        if mark.piece and not mark.artifact:
            mark.piece.graphics.append(graphic)
        self.run = None

    def begin_mark(self, operands: bytes) -> None:
        outer = self.mark
        stream = hash((self.open_forms[-1], self.open_forms[-1].times)) if self.open_forms else 0
        self.mark, replacement, has_id = self.reader.marks.enter(
            operands, outer, self.owner, self.resources, self.page, stream
        )
        self.open_marks.append((outer, replacement, len(self.page.runs)))
        if has_id and self.open_forms:
            self.open_forms[-1].has_mcids = True

    def end_mark(self, _: bytes) -> None:
        if self.open_marks:
            self.mark, replacement, first = self.open_marks.pop()
            if replacement is not None:
                # The first run that has ink says it all.
                for run in sorted(self.page.runs[first:], key=lambda run: not run.text.strip()):
                    run.text, replacement = replacement, ""

    def draw_object(self, operands: bytes) -> None:
        name = last_name(operands)
        node = self.resources.node("/XObject").node(name)
        subtype = as_name(node.get("/Subtype"))
        mark = self.reader.marks.enter_object(node, self.mark)
        if subtype == "Image":
            self.paint("image", Shape(UNIT_SQUARE, self.matrix, self.clip), mark, node)
        elif subtype == "Form":
            use = self.reader.document.forms.setdefault(node.key, FormUse(node, self.page))
            if use not in self.open_forms:
                use.times += 1
                self._draw_form(use, mark)

    def _operations_of(self, use: FormUse) -> list[Operation]:
        reader = self.reader
        steps = reader.form_operations.get(use.node.key)
        if steps is None:
            steps = operations(use.node.data())
            if use.times > 1:
                reader.form_operations[use.node.key] = steps
        else:
            reader.repeated_operations += len(steps) + 20
        if len(self.open_forms) + self.depth > MAX_FORM_DEPTH or reader.repeated_operations > MAX_REPEATED_OPERATIONS:
            raise TooComplex
        return steps

    def _draw_form(self, use: FormUse, mark: Mark) -> None:
        node, steps = use.node, self._operations_of(use)
        self.save(b"")
        outer = (self.resources, self.owner, self.mark, self.saved, self.open_marks)
        choices = (self.font_choices, self.state_choices)
        if len(matrix := node.numbers("/Matrix")) == 6:
            self.matrix = multiply(matrix, self.matrix)
        if len(box := node.numbers("/BBox")) == 4:
            bounds = b"%f %f %f %f re" % (box[0], box[1], box[2] - box[0], box[3] - box[1])
            self.clip = Shape(bounds, self.matrix, self.clip)
        was_blended = self.in_blended_group
        if "/Group" in node and (self.ink.alpha < 1 or self.ink.blended):
            self.change_ink("blended", True)
            self.in_blended_group = True
        if "/StructParents" in node:
            self.owner = Owner(self.reader.document, node)
        self.resources = node.node("/Resources") or self.resources
        self.mark, self.saved, self.open_marks, self.font_choices, self.state_choices = mark, [], [], {}, {}
        self.open_forms.append(use)
        self.execute(steps)
        self.open_forms.pop()
        self.resources, self.owner, self.mark, self.saved, self.open_marks = outer
        self.font_choices, self.state_choices = choices
        self.in_blended_group = was_blended
        self.restore(b"")


Handler = Callable[[Interpreter, bytes], None]


def _device_colour(attribute: str, space: str) -> Handler:
    def set_colour(machine: Interpreter, operands: bytes) -> None:
        if operands.strip(b" \r\n.0123456789"):
            operands = machine.without_path(operands)
        # Word sets the colour again before each piece of text.
        if (paint := (space, operands.strip())) != getattr(machine.ink, attribute):
            machine.change_ink(attribute, paint)

    return set_colour


_HANDLERS: dict[bytes, Handler] = {
    b"q": Interpreter.save,
    b"Q": Interpreter.restore,
    b"cm": Interpreter.concatenate,
    b"w": Interpreter.set_line_width,
    b"gs": Interpreter.set_state,
    b"BT": Interpreter.begin_text,
    b"Tm": Interpreter.set_line,
    b"Td": Interpreter.move,
    b"TD": Interpreter.move_and_set_leading,
    b"T*": Interpreter.next_line,
    b"Tc": Interpreter.set_character_spacing,
    b"Tw": Interpreter.set_word_spacing,
    b"TL": Interpreter.set_leading,
    b"Ts": Interpreter.set_rise,
    b"Tz": Interpreter.set_stretch,
    b"Tr": Interpreter.set_mode,
    b"Tf": Interpreter.set_font,
    b"Tj": Interpreter.show,
    b"TJ": Interpreter.show_adjusted,
    b"'": Interpreter.show_on_next_line,
    b'"': Interpreter.show_with_spacing,
    b"g": _device_colour("fill", "DeviceGray"),
    b"G": _device_colour("stroke", "DeviceGray"),
    b"rg": _device_colour("fill", "DeviceRGB"),
    b"RG": _device_colour("stroke", "DeviceRGB"),
    b"k": _device_colour("fill", "DeviceCMYK"),
    b"K": _device_colour("stroke", "DeviceCMYK"),
    b"cs": lambda machine, operands: machine.set_space("fill", operands),
    b"CS": lambda machine, operands: machine.set_space("stroke", operands),
    **dict.fromkeys((b"sc", b"scn"), lambda machine, operands: machine.set_colour("fill", operands)),
    **dict.fromkeys((b"SC", b"SCN"), lambda machine, operands: machine.set_colour("stroke", operands)),
    **dict.fromkeys((b"f", b"F", b"f*", b"B", b"B*", b"b", b"b*"), Interpreter.fill),
    **dict.fromkeys((b"S", b"s"), Interpreter.stroke),
    b"n": Interpreter.end_path,
    b"sh": Interpreter.shade,
    b"Do": Interpreter.draw_object,
    b"BMC": Interpreter.begin_mark,
    b"BDC": Interpreter.begin_mark,
    b"EMC": Interpreter.end_mark,
}
