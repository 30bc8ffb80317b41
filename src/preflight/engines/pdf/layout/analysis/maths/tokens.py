"""Joins a formula's glyphs into its signs, numbers and words."""

import unicodedata
from dataclasses import replace
from xml.sax.saxutils import escape

from preflight.engines.pdf.fonts.font import UNMAPPED, UNNAMED
from preflight.engines.pdf.geometry import shared_height, shared_width, union
from preflight.engines.pdf.layout.analysis.maths.glyphs import AXIS, Atom
from preflight.engines.pdf.layout.analysis.maths.symbols import ACCENTS, BARS, BRACES, FUNCTION, PIECES

_OVERLAID = {
    "\u0338=": "≠", "\u0338∈": "∉", "/∈": "∉", "\u0338≡": "≢", "\u0338⊂": "⊄", "\u0338⊆": "⊈", "↦→": "↦", "=⇒": "⟹",
    "⇐⇒": "⟺", "−→": "⟶", "←−": "⟵", "∼=": "≅",
}  # fmt: skip
_MARKS = {mark: accent for accent, mark in reversed(ACCENTS.items())} | {"\u20d7": "→", "\u0305": "¯"}


class Unclear(Exception):
    """The glyphs make no formula that is known here."""


def tag(name: str, *kids: str) -> str:
    return f"<{name}>{''.join(kids)}</{name.split()[0]}>"


def markup_of(atom: Atom) -> str:
    text = atom.text
    if atom.markup:
        return atom.markup
    if not text or any(each in (UNMAPPED, UNNAMED) or unicodedata.category(each)[0] in "CM" for each in text):
        raise Unclear
    if text[0].isdecimal():
        return tag("mn", text)
    if not (text[0].isalpha() or text in "∞∂∇∅"):
        return tag("mo", escape(text))
    if len(text) > 1 and not FUNCTION.fullmatch(text):
        return tag("mtext", escape(text))
    return tag('mi mathvariant="bold"' if atom.bold and len(text) == 1 else "mi", escape(text))


def whole_signs(atoms: list[Atom]) -> list[Atom]:
    """Puts together what is painted in parts: tall brackets, struck-out relations, accents and their letters."""
    signs: list[Atom] = []
    for atom in atoms:
        # Bold is faked by painting a glyph several times.
        if twin := next((each for each in signs[-12:] if _is_twin(each, atom)), None):
            twin.bold = True
        elif signs and (joined := _joined(signs[-1], atom)):
            signs[-1] = joined
        else:
            signs.append(replace(atom))
            _join_dots(signs)
    for sign in signs:
        sign.text = PIECES.get(sign.text, sign.text)
    for accent in [sign for sign in signs if sign.text in ACCENTS or sign.text in _MARKS]:
        signs.remove(accent)
        _put_accent(accent, signs)
    return signs


def _join_dots(signs: list[Atom]) -> None:
    """TeX builds the upright and slanting dots of a matrix from three full stops."""
    dots = signs[-3:]
    if [dot.text for dot in dots] == ["."] * 3 and 0.3 < (dots[2].baseline - dots[0].baseline) / dots[0].size < 1:
        text = "⋮" if abs(dots[2].left - dots[0].left) < 0.1 * dots[0].size else "⋱"
        box = union(dot.box for dot in dots)
        signs[-3:] = [replace(dots[2], text=text, box=(box[0], dots[2].box[1], box[2], box[3]))]


def _is_twin(first: Atom, second: Atom) -> bool:
    apart = max(abs(first.left - second.left), abs(first.baseline - second.baseline))
    return first.text == second.text and apart < 0.1 * first.size and first.text not in BRACES


def _joined(first: Atom, second: Atom) -> Atom | None:
    box, size, pair = union([first.box, second.box]), first.size, first.text + second.text
    in_parts = second.text in PIECES or (first.text == second.text and first.text in BARS)
    if in_parts and abs(first.left - second.left) < 0.2 * size and shared_height(first.box, second.box) > -0.7 * size:
        text = PIECES.get(first.text, first.text) or second.text
        return replace(first, text=text, box=box, baseline=(box[1] + box[3]) / 2 + AXIS * size)
    if first.text in BRACES and second.text in BRACES and abs(first.middle - second.middle) < size / 2:
        # TeX starts an underbrace with a tip that points up.
        return replace(first, box=box)
    if pair in _OVERLAID and second.left < first.right + (0.2 if first.left == first.right else -0.01) * size:
        return replace(second, text=_OVERLAID[pair], box=box)
    return None


def _put_accent(accent: Atom, signs: list[Atom]) -> None:
    size = accent.size
    below = [
        sign
        for sign in signs
        if -0.2 * size < sign.baseline - accent.baseline < 0.8 * size and shared_width(sign.box, accent.box) >= 0
    ]
    if not below:
        raise Unclear
    if sum(accent.left < sign.centre < accent.right for sign in below) > 1:
        raise Unclear
    base = min(below, key=lambda sign: abs(sign.centre - accent.centre))
    mark = tag("mo", _MARKS.get(accent.text, accent.text))
    base.markup, base.text = tag('mover accent="true"', markup_of(base), mark), ""


def words_and_numbers(atoms: list[Atom]) -> list[Atom]:
    """Of glyphs on one baseline, from left to right. Italic letters are variables, unless they are many."""
    tokens: list[Atom] = []
    start = 0
    while start < len(atoms):
        end = start + 1
        while end < len(atoms) and _goes_on(atoms[start:end], atoms[end : end + 2]):
            end += 1
        own = atoms[start:end]
        text = "".join(atom.text for atom in own)
        if len(own) > 1 and text.isalpha() and not FUNCTION.fullmatch(text) and _are_variables(own):
            tokens += own
        else:
            tokens.append(replace(own[0], text=text, box=union(atom.box for atom in own)))
        start = end
    return tokens


def _are_variables(letters: list[Atom]) -> bool:
    return (letters[0].italic or letters[0].bold or not letters[0].text.isascii()) and len(letters) < 5


def _goes_on(token: list[Atom], following: list[Atom]) -> bool:
    first, last, atom = token[0], token[-1], following[0]
    if atom.left - last.right > 0.12 * atom.size or not (last.text and atom.text):
        return False
    after = following[1] if len(following) > 1 and following[1].left - atom.right < 0.1 * atom.size else None
    if first.text.isdecimal():
        return atom.text.isdecimal() or bool(atom.text in ".," and after and after.text.isdecimal())
    is_letter = atom.text.isalpha() or (atom.text == "." and not first.italic)
    return first.text.isalpha() and is_letter and (atom.italic, atom.bold) == (first.italic, first.bold)
