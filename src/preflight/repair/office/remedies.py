"""What `preflight fix` does about the rules that all Office files share. It imports no parser."""

from preflight.repair.contract import Remedy

_TITLE = Remedy("fix", "Takes the title from the content where that marks one, and asks otherwise.")
_ALT = Remedy("question", "Asks for alt text, or for the word “decorative”.")
_CONTRAST = Remedy(
    "fix",
    "Gives the text the nearest colour with enough contrast, where it and its background are plain colours.",
    "--fix-contrast",
)
NEEDS_AUTHOR = Remedy("none", "Only the author can say what the content means, and reword it.")
CHANGES_LOOK = Remedy("none", "Fixing it would change the layout, which is the author's choice.")
NEEDS_CONTENT = Remedy("none", "It needs content that the file does not hold.")

SHARED = {
    "title": _TITLE,
    "title-placeholder": _TITLE,
    "inferred-changes": Remedy("question", "Asks whether the guesses are right, and then clears the record of them."),
    **dict.fromkeys(("image-alt", "object-alt", "alt-placeholder", "alt-generated"), _ALT),
    **dict.fromkeys(("link-name", "link-text"), Remedy("question", "Asks what the link should say.")),
    **dict.fromkeys(("contrast", "contrast-enhanced"), _CONTRAST),
    "image-of-text": NEEDS_CONTENT,
    "media": NEEDS_CONTENT,
    "unread-content": Remedy("none", "The content is in another format, or in another file."),
    "moving-content": Remedy("none", "Only the author can choose a still picture, or do without the effect."),
    "small-text": CHANGES_LOOK,
    "table-complex": CHANGES_LOOK,
}
LANGUAGE = {
    "language": Remedy("fix", "Sets the language that the text is written in, and asks where that is unclear."),
    "language-mismatch": Remedy("question", "Asks which language the text is in."),
    "language-of-parts": Remedy("question", "Asks which language the passage is in."),
}


def of_engine(engine: str, remedies: dict[str, Remedy]) -> dict[str, Remedy]:
    return {f"{engine}.{name}": remedy for name, remedy in (SHARED | remedies).items()}
