"""The kinds of sign that formulas are made of."""

import re

RELATIONS = frozenset("=<>≤≥⩽⩾≠≈≡∼≃≅∝≪≫∈∉∋⊂⊃⊆⊇→←↔↦⇒⇐⇔⟶⟹⟺≺≻⪯⪰≔≜")
OPERATORS = frozenset("+−±∓×÷·⋅∗∘∪∩∧∨⊗⊕⊙")
LARGE = frozenset("∑∏∐∫∬∭∮⋃⋂⨆⋀⋁⨁⨂")
OPENING, CLOSING, BARS = "([{⟨⌊⌈", ")]}⟩⌋⌉", "|‖"
BRACES = frozenset("⏟⏞")
# The parts that tall brackets are built of. Those that only lengthen one stand for nothing.
PIECES = {
    piece: whole
    for whole, pieces in {
        "(": "⎛⎜⎝\uf8eb\uf8ec\uf8ed", ")": "⎞⎟⎠\uf8f6\uf8f7\uf8f8", "[": "⎡⎢⎣\uf8ee\uf8ef\uf8f0",
        "]": "⎤⎥⎦\uf8f9\uf8fa\uf8fb", "{": "⎧⎨⎩\uf8f1\uf8f2\uf8f3", "}": "⎫⎬⎭\uf8fc\uf8fd\uf8fe", "∫": "⌠⎮⌡",
        "": "⎪⏐\uf8f4",
    }.items()
    for piece in pieces
}  # fmt: skip
STRETCHY = frozenset([*LARGE, *OPENING, *CLOSING, *BARS, *BRACES, *PIECES, "√", "∣", "∥"])
# An accent that is a glyph of its own, and the mark that it puts on a letter.
_MARKS = "\u0301\u0300\u0302\u0302\u0308\u0303\u0303\u0304\u0304\u0306\u0307\u030a\u030b\u030c\u0327\u0328"
ACCENTS = dict(zip("´`ˆ^¨˜~¯ˉ˘˙˚˝ˇ¸˛", _MARKS, strict=True))
FUNCTION = re.compile(
    r"(?:arc|ar)?(?:sin|cos|tan|cot|sec|csc)h?|(?:arg|lim)?(?:min|max|sup|inf)|lim|log|ln|lg|exp|det|dim|ker|deg|gcd|lcm"
    r"|mod|arg|[Tt]r|diag|rank|sgn|sign|span|[Vv]ar|[Cc]ov|Pr|Re|Im|erf|div|grad|curl"
)
MATHS_FONT = re.compile(
    r"math|^(?:cmmi|cmb?sy|cmex|msam|msbm|mtmi|mtsy|mtex|r?[tp]xmi|[tp]xsy|[tp]xex|stix|eu[rsfe])|mt.?extra|sym", re.I
)
