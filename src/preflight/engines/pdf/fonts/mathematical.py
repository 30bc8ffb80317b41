"""The characters of fonts for mathematics, where the Adobe Glyph List does not give them."""

import re

# The built-in encoding of the standard font Symbol (ISO 32000-1, D.5).
SYMBOL = {
    code: character
    for first, characters in (
        (32, " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"),
        (160, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪"),
        (241, "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"),
    )
    for code, character in enumerate(characters, first)
}
_SIZE = re.compile(r"(?:[bB]igg?|text|display|wide(?:r|st)?)$")
_SIZED = {
    "parenleft": "(", "parenright": ")", "bracketleft": "[", "bracketright": "]", "braceleft": "{", "braceright": "}",
    "floorleft": "⌊", "floorright": "⌋", "ceilingleft": "⌈", "ceilingright": "⌉", "angbracketleft": "⟨",
    "angbracketright": "⟩", "slash": "/", "backslash": "\\", "radical": "√", "summation": "∑", "product": "∏",
    "coproduct": "∐", "integral": "∫", "contintegral": "∮", "union": "⋃", "intersection": "⋂", "unionsq": "⨆",
    "logicaland": "⋀", "logicalor": "⋁", "circleplus": "⨁", "circlemultiply": "⨂", "hat": "ˆ", "tilde": "˜",
}  # fmt: skip
_TEX = {
    "vextendsingle": "|", "vextenddouble": "‖", "bardbl": "‖", "radicalbt": "√", "radicalvertex": "⏐", "radicaltp": "⏐",
    "bracehtipupleft": "⏟", "bracehtipupright": "⏟", "bracehtipdownleft": "⏞", "bracehtipdownright": "⏞",
    "mapsto": "↦", "negationslash": "\u0338", "vector": "\u20d7", "prime": "′", "epsilon1": "ϵ", "rho1": "ϱ",
    "pi1": "ϖ", "lscript": "ℓ", "angbracketleft": "⟨", "angbracketright": "⟩", "floorleft": "⌊", "floorright": "⌋",
    "ceilingleft": "⌈", "ceilingright": "⌉", "latticetop": "⊤", "lessmuch": "≪", "greatermuch": "≫",
    "precedesequal": "⪯", "followsequal": "⪰", "follows": "≻", "circledot": "⊙", "turnstileleft": "⊢", "owner": "∋",
    "square": "□", "squaresolid": "■", "Rfractur": "ℜ", "Ifractur": "ℑ", "planckover2pi1": "ℏ", "star": "⋆",
    "similarequal": "≃", "lessorequalslant": "⩽", "greaterorequalslant": "⩾",
}  # fmt: skip


def text_of_tex_name(name: str) -> str | None:
    """As "summationdisplay" or "parenleftBigg"."""
    return _TEX.get(name) or _SIZED.get(_SIZE.sub("", name))
