"""How to correct a page's faults in WordPress's own words."""

from collections.abc import Iterable

from preflight.assessment.records import Finding
from preflight.standards.rules import Repair

_OPEN = "Open the page in WordPress's editor. In the classic editor, the same controls are in the toolbar."
_ELSEWHERE = (
    "If the editor does not show this place, it belongs to the theme, a widget or a page builder. Correct it there, "
    "or ask who made it."
)
_IN_THE_EDITOR = {
    "image-alt image-alt-placeholder image-alt-long image-redundant-alt image-link-silent": (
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
# No editor's control reaches these.
_OF_THE_THEME = (
    "bypass skip-link skip-link-broken skip-link-target landmark-main landmark-duplicate landmark-nested "
    "landmark-unique region viewport-zoom viewport-zoom-large orientation focus-visible focus-removed focus-thin "
    "focus-contrast focus-obscured"
)
_THEME = "This comes from the theme or a plugin, and the page's editor cannot change it. Pass these steps to its maker."
_REPAIRS = {
    f"web.{name}": Repair(summary, (_OPEN, step, _ELSEWHERE))
    for names, (summary, step) in _IN_THE_EDITOR.items()
    for name in names.split()
}
_THEME_RULES = frozenset(f"web.{name}" for name in _OF_THE_THEME.split())
ADVISED_RULES = _REPAIRS.keys() | _THEME_RULES


def advise(findings: Iterable[Finding]) -> None:
    for finding in findings:
        if finding.repair and finding.rule_id in _THEME_RULES:
            finding.repair = Repair(_THEME, (finding.repair.summary, *finding.repair.steps))
        elif finding.repair:
            finding.repair = _REPAIRS.get(finding.rule_id, finding.repair)
