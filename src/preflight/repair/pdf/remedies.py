"""What `preflight fix` does about each PDF rule. It imports no parser, so that reports can show it."""

from preflight.repair.contract import Remedy

_FIXED = {
    "tagged": "Tags the document.",
    "marked": "Sets the flag, once the document has tags.",
    "suspects": "Clears the flag, for a person to confirm.",
    "metadata": "Writes the XMP metadata, with the title.",
    "display-title": "Makes viewers show the title.",
    "language": "Sets the language that the passages declare or the text is in, and asks where that is unclear.",
    "string-language": "Sets the document's language, which covers these.",
    "language-valid": "Corrects the code, or removes one that names no language.",
    "untagged-text": "Tags the text, and marks page headers and footers as artifacts.",
    "covered-text": "Keeps it out of the tags. Only a redaction tool removes it from the file.",
    "tags-useless": "Replaces the tags, and keeps their alt text.",
    "artifact-text": "Tags the text, unless the tags already say it. A running head is read once.",
    "headings-missing": "Tags the paragraphs that stand out as headings.",
    "table-untagged": "Tags the table, where it plainly is one.",
    "untagged-graphics": "Tags pictures, and marks decoration as an artifact.",
    "parent-tree": "Rebuilds the parent tree.",
    "artifact-nesting": "Makes the content either tagged or an artifact.",
    "xobjects": "Gives each use its own copy. A reference to another file stays.",
    "role-map": "Maps custom tags, and removes wrong entries.",
    "role-map-unused": "Removes wrong entries.",
    "tag-parent": "Gives each tag one parent.",
    "note-id": "Gives each note an id.",
    "table-structure": "Nests the tags as rows and cells.",
    "list-structure": "Nests the tags as items, labels and bodies.",
    "toc-structure": "Nests the tags as entries.",
    "heading-levels": "Renumbers the headings.",
    "unnumbered-heading": "Gives each heading a level, by its size and depth.",
    "list-numbering": "States the numbering that the labels show.",
    "table-regular": "Adds spans and empty cells where the page shows them.",
    "table-scope": "Gives each header cell a scope.",
    "table-headers": "Marks a first row or column that stands out as header cells.",
    "scanned-page": "Adds recognized text.",
    "bookmarks": "Makes bookmarks from the headings.",
    "link-tag": "Puts the link into a Link tag.",
    "annotation-tag": "Puts the annotation into an Annot tag.",
    "annotation-description": "Describes it by its own text, and asks where it has none.",
    "link-description": "Describes the link by its text, and asks where it has none.",
    "tab-order": "Makes the Tab key follow the tags.",
    "print-annotations": "Takes printer's marks out of the tags. A trap network stays, since printing needs it.",
    "field-label": "Labels the field by its caption or the text beside it, and asks where that is unclear.",
    "field-label-quality": "Labels the field by the text beside it, and asks where that is unclear.",
    "field-tag": "Puts the field into a Form tag.",
    "embedded-file-name": "Copies the one name to the other, and asks where there is none.",
    "layers": "Names the configuration, and removes switching that has no effect.",
    "font-cid-map": "States the glyph order that viewers assume.",
    "font-glyph-list": "Removes the list, or corrects it in PDF/A-1.",
    "font-encoding": "Sets the standard encoding, where the same glyphs are then drawn.",
    "glyph-width": "Makes a TrueType, CFF or Type 3 font agree with the declared widths.",
    "unicode-map": "Recovers the characters that the embedded font names.",
    "missing-letters": "Recovers the characters that the embedded font names, and those of TeX's bitmap fonts.",
    "word-spaces": "Adds a space wherever the page shows a gap between words.",
    "shared-content": "Leaves the content in one tag.",
    "bounding-box": "States the box of each figure, formula and table.",
}
_WITH_OPTION = {
    "--declare-pdfua": {"ua1-identifier": "Writes the identifier, once no check fails and no question is open."},
    "--embed-fonts": {"font-embedded": "Embeds the installed font, or an open one with the same widths."},
    "--fix-contrast": dict.fromkeys(
        ("contrast", "contrast-enhanced"), "Gives the text the nearest colour with enough contrast."
    ),
    "--retag": dict.fromkeys(
        """running-text decoration-tagged reading-order content-order heading-untagged
        heading-false split-text merged-text list-untagged list-item list-nesting list-broken
        focus-order blank-spacing""".split(),  # noqa: SIM905
        "Replaces all the tags. Otherwise the author's tags stand, since they may be right.",
    ),
}
_ASKED = {
    "title": "Asks for the title, unless the first heading plainly is one.",
    "title-quality": "Asks for a better title.",
    "language-match": "Asks for the document's language, and marks single passages itself.",
    "figure-alt": "Asks for the alt text.",
    "formula-alt": "Asks how the formula is spoken.",
    "alt-quality": "Asks for better alt text.",
    "link-text": "Asks where the link leads.",
    "media-clip": "Asks for the description, and states the type.",
    "inferred-changes": "Asks a person to confirm the guesses.",
    "doubtful-reading": "Asks a person whether the place reads right, and takes the right text for misread words.",
}
_NEITHER = {
    "Only PDF/UA-2 asks for it, and the fixes aim at PDF/UA-1.": """ua2-identifier namespace-map document-root footnotes
        toc-targets private-use-strings caption-position math-in-formula ua2-list ua2-annotation-tag
        ua2-annotation-artifact ua2-annotation-description ua2-link-target structure-destinations ua2-fields
        embedded-file-description private-use-text""",
    "A PDF 2.0 file may use features that PDF 1.7 lacks.": "ua1-version",
    "Only the owner's password can change the permissions.": "permissions",
    "Which part is the base text and which the annotation cannot be told from the tags.": "ruby-structure",
    "The form's fields and logic have to be built again.": "xfa",
    "The file does not say which glyphs were meant, and another guess would change the page.": """font-collection
        font-cmap glyph-present glyph-notdef garbled-text""",
    "It would change how the page looks or what it says, which is for the author to do.": """picture-of-text small-text
        all-capitals justified-text heading-too-deep""",
    "Only the author knows how the pages are meant to be numbered.": "page-labels",
}

REMEDIES: dict[str, Remedy] = {
    **{f"pdf.{name}": Remedy("fix", text) for name, text in _FIXED.items()},
    **{f"pdf.{name}": Remedy("fix", text, flag) for flag, own in _WITH_OPTION.items() for name, text in own.items()},
    **{f"pdf.{name}": Remedy("question", text) for name, text in _ASKED.items()},
    **{f"pdf.{name}": Remedy("none", reason) for reason, names in _NEITHER.items() for name in names.split()},
}
