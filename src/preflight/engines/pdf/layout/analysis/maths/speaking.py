"""Says MathML in English words, as a suggestion for a formula's alt text."""

import re
import unicodedata

from lxml import etree

from preflight.engines.pdf.metadata import parse_xml

_SIGNS = {
    "=": "equals", "+": "plus", "−": "minus", "-": "minus", "±": "plus or minus", "∓": "minus or plus", "×": "times",
    "⋅": "times", "·": "times", "÷": "divided by", "/": "divided by", "<": "is less than", ">": "is greater than",
    "≤": "is less than or equal to", "≥": "is greater than or equal to", "⩽": "is less than or equal to",
    "⩾": "is greater than or equal to", "≠": "is not equal to", "≈": "is approximately", "≡": "is equivalent to",
    "∼": "tilde", "∝": "is proportional to", "∈": "in", "∉": "not in", "⊂": "is a subset of", "⊤": "transpose",
    "⊆": "is a subset of or equal to", "∪": "union", "∩": "intersection", "→": "goes to", "⟶": "goes to",
    "↦": "maps to", "⇒": "implies", "⟹": "implies", "⇔": "if and only if", "⟺": "if and only if", "∀": "for all",
    "∃": "there exists", "∞": "infinity", "∂": "partial", "∇": "nabla", "∅": "the empty set", "!": "factorial",
    "′": "prime", "″": "double prime", "∗": "star", "%": "percent", "…": "and so on", "⋯": "and so on",
    "(": "open parenthesis", ")": "close parenthesis", "[": "open bracket", "]": "close bracket", "{": "open brace",
    "}": "close brace", "⟨": "open angle bracket", "⟩": "close angle bracket", "|": "bar", "‖": "double bar",
    ",": ",", ".": ".", ";": ";", ":": "colon", "∑": "the sum", "∏": "the product", "∫": "the integral",
    "∬": "the double integral", "∮": "the contour integral", "⋃": "the union", "⋂": "the intersection",
    "lim": "the limit", "min": "the minimum", "max": "the maximum", "sup": "the supremum", "inf": "the infimum",
    "sin": "sine", "cos": "cosine", "tan": "tangent", "ln": "natural log", "det": "the determinant of",
    "s.t.": "subject to", "⋮": "and so on", "⋱": "and so on",
}  # fmt: skip
_ACCENTS = {"ˆ": "hat", "^": "hat", "¯": "bar", "ˉ": "bar", "˜": "tilde", "~": "tilde", "˙": "dot", "¨": "double dot"}
_POWERS = {"2": "squared", "3": "cubed"}
_FENCES = {"||": "the absolute value of", "‖‖": "the norm of", "⌊⌋": "the floor of", "⌈⌉": "the ceiling of"}
_NOISE = re.compile(r"\b(?:greek|small|letter|mathematical|italic|symbol|lunate|sign)\b")


def spoken(mathml: bytes) -> str | None:
    root = parse_xml(mathml)
    if root is None:
        return None
    words = re.sub(r"\. \. \.|times times times", "and so on", " ".join(_say(root).split()))
    return re.sub(r"[ ,]*([,;.])(?!\d)[ ,]*(?= |$)", r"\1", words).strip(" ,.;") or None


def _name(node: etree._Element) -> str:
    return etree.QName(node).localname


def _kids(node: etree._Element) -> list[etree._Element]:
    return [kid for kid in node if isinstance(kid.tag, str) and not _name(kid).startswith("annotation")]


def _token(text: str) -> str:
    if text in _SIGNS or len(text) != 1 or text.isascii():
        return _SIGNS.get(text, text)
    if unicodedata.category(text) == "Cf":
        return ""
    return _NOISE.sub("", unicodedata.name(text, text).lower()).replace("lamda", "lambda")


def _closed(node: etree._Element, ending: str) -> str:
    """A listener needs to hear where a long part ends."""
    return f"{_say(node)}, end {ending}," if _kids(node) else _say(node)


def _say(node: etree._Element) -> str:
    kids = _kids(node)
    match _name(node), kids:
        case "mspace", _:
            return " , "
        case _, []:
            return "bold " * (node.get("mathvariant") == "bold") + _token((node.text or "").strip())
        case "mfrac", [above, below]:
            if _kids(above) or _kids(below):
                return f"the fraction {_say(above)}, over {_say(below)}, end fraction,"
            return f"{_say(above)} over {_say(below)},"
        case "msqrt", _:
            return (
                f"the square root of {' '.join(_closed(kid, 'root') if len(kids) == 1 else _say(kid) for kid in kids)}"
            )
        case "mroot", [inside, index]:
            return f"the root of index {_say(index)} of {_closed(inside, 'root')}"
        case "msub" | "msup" | "msubsup" | "munder" | "mover" | "munderover" as name, [base, first, *_]:
            lower = None if name in ("msup", "mover") else first
            return _scripted(name, base, lower, None if name in ("msub", "munder") else kids[-1])
        case "mtable", _:
            return _rows(node, "line")
        case "mrow", [opening, table] if opening.text == "{" and _name(table) == "mtable":
            return f"{_rows(table, 'case')} end cases,"
        case "mrow", [opening, table, _] if _name(table) == "mtable" and _name(opening) == "mo":
            kind = "determinant" if opening.text == "|" else "matrix"
            shape = f"{len(table)} by {max(map(len, table), default=0)}"
            return f"the {shape} {kind}, {_rows(table, 'row')} end {kind},"
        case "mrow", [opening, *inside, closing] if fence := _FENCES.get(f"{opening.text}{closing.text}"):
            return f"{fence} {' '.join(map(_say, inside))}" + f", end {fence[4:-3]}," * (len(inside) > 1)
    return " ".join(map(_say, kids))


def _rows(table: etree._Element, noun: str) -> str:
    return " ".join(f"{noun} {at}: {', '.join(map(_say, _kids(row)))};" for at, row in enumerate(_kids(table), 1))


def _scripted(name: str, base: etree._Element, lower: etree._Element | None, upper: etree._Element | None) -> str:
    words = _say(base)
    if not _kids(base) and words.startswith("the "):
        opening = "as" if base.text == "lim" else "over" if upper is None else "from"
        words += "" if lower is None else f" {opening} {_say(lower)}"
        return f"{words} of" if upper is None else f"{words} to {_say(upper)} of"
    if name in ("munder", "mover", "munderover"):
        for script, side in ((lower, "below"), (upper, "above")):
            if script is not None and (accent := {**_ACCENTS, "→": "vector"}.get(script.text or "")):
                words = f"{words}, all with a {accent}," if _name(base) == "mrow" else f"{words} {accent}"
            elif script is not None and script.text not in ("⏟", "⏞"):
                words += f", with {_say(script)} {side},"
        return words
    words += "" if lower is None else f" sub {_closed(lower, 'sub')}"
    if upper is None:
        return words
    if upper.text in _POWERS:
        return f"{words} {_POWERS[upper.text]}"
    if set("".join(map(str, upper.itertext()))) <= set("′″∗⊤†"):
        return f"{words} {_say(upper)}"
    return f"{words} to the power {_closed(upper, 'power')}"
