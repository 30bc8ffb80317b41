"""How to correct a page's faults in WordPress's own words."""

from collections.abc import Iterable

from preflight.assessment.records import Finding
from preflight.engines.contract import Origin
from preflight.standards.rules import Repair

_OPEN = "Open the page in WordPress's editor. In the classic editor, the same controls are in the toolbar."
_ELSEWHERE = (
    "If the editor does not show this place, it belongs to the theme, a widget or a page builder. Correct it there, "
    "or ask who made it."
)
_IN_THE_EDITOR = {
    "image-alt image-alt-placeholder image-alt-long image-redundant-alt image-link-silent image-hidden": (
        "Describe the picture in its block's Alternative text.",
        "Select the Image block, and fill in Alternative text in the block's settings. For a linked picture, say where "
        "the link leads. Changing it in the media library does not reach pictures that are already in pages.",
    ),
    "fake-heading": (
        "Make this line a Heading block.",
        "Select the paragraph, press the first button of its toolbar, and choose Heading. Then choose its level.",
    ),
    "heading-order": (
        "Choose the heading level that follows the one above.",
        "Select the Heading block, and change its level in the toolbar. The title is H1, so sections start at H2.",
    ),
    "empty-heading": (
        "Write the heading, or remove its block.",
        "Find it in List View. For space, use a Spacer block.",
    ),
    "heading-misused": (
        "Make this text a Paragraph block.",
        "Transform the Heading block to Paragraph, and set its size under Typography in the block's settings.",
    ),
    "fake-list": (
        "Make these lines a List block.",
        "Select them, open the first button of the toolbar, and transform them to List. Delete the typed marks.",
    ),
    "table-headers-missing empty-table-header table-header-blank": (
        "Give the table a header row.",
        "Select the Table block, switch on Header section in its settings, and name each column there.",
    ),
    "text-table": ("Put these figures in a Table block.", "Add a Table block, with Header section switched on."),
    "link-name link-vague link-vague-alone link-same-name link-same-name-anywhere": (
        "Write link text that says where the link leads.",
        "Click the link, choose Edit, and change its Text. Remove a link that has no text with Unlink.",
    ),
    "link-in-text": ("Let the link look like a link.", "Select the link's text, and clear its colour under Highlight."),
    "frame-title frame-same-title": (
        "Give the embedded frame a title.",
        'In the Custom HTML block, add title="…" to the iframe, saying what it shows.',
    ),
    "passage-language phrase-language quotation-language passage-language-valid": (
        "Mark the passage's language.",
        "Select the passage, and choose Language from the toolbar's More menu. Before WordPress 6.3, choose Edit as "
        'HTML, and put it in <span lang="…">.',
    ),
    "contrast contrast-enhanced": (
        "Choose colours that differ more.",
        "Select the block, and change Text or Background under Color in its settings. For single words, use Highlight. "
        "If no colour is set there, it is the theme's: change it under Appearance.",
    ),
    "text-justified": ("Align the text to one side.", "Select the block, and use Align in its toolbar."),
    "video-captions": ("Add captions to the video.", "Select the Video block, and add a file under Text tracks."),
    "autoplay autoplay-with-controls": ("Switch Autoplay off.", "It is in the settings of the Video or Audio block."),
}
_STEPS = {f"web.{name}": said for names, said in _IN_THE_EDITOR.items() for name in names.split()}
_NO_CONTROL = (
    "This is in the page's content, but the editor has no control for it. Use Edit as HTML, or, if it is a matter of "
    "styles, pass these steps to the theme's maker."
)
_IN_THE_LIBRARY = Repair(
    "Describe the picture in the media library.",
    ("Open Media, choose the picture, and fill in Alternative Text. This picture takes it from there.",),
)
_OUTSIDE: dict[Origin | None, str] = {
    "theme": "This is not in the page's content. It comes from the theme, a menu or a widget: correct it under "
    "Appearance, or pass these steps to the theme's maker.",
    "inserted": "A shortcode, a reusable block or a plugin puts this into the page. Correct it in their own settings, "
    "or pass these steps to the plugin's maker.",
    "page_builder": "This is in a page builder's own data. Correct it in that builder's editor.",
    "frame": "This is in what a frame shows. Pass these steps to whoever makes that.",
}


def _is_about_alt_text(rule_id: str) -> bool:
    return rule_id.startswith(("web.image-", "web.link-name")) and not rule_id.startswith("web.image-text-")


def advise(findings: Iterable[Finding]) -> None:
    """By where each was written. Where that is not known, the advice covers both cases."""
    for finding in findings:
        if not (usual := finding.repair):
            continue
        said = _STEPS.get(finding.rule_id)
        if outside := _OUTSIDE.get(finding.origin):
            finding.repair = Repair(outside, (usual.summary, *usual.steps))
        elif finding.origin == "media_library" and _is_about_alt_text(finding.rule_id):
            finding.repair = _IN_THE_LIBRARY
        elif said:
            finding.repair = Repair(said[0], (_OPEN, said[1], *[_ELSEWHERE] * (finding.origin is None)))
        elif finding.origin:
            finding.repair = Repair(usual.summary, (_NO_CONTROL, *usual.steps))
