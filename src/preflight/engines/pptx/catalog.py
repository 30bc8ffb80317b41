"""Every rule of the slides engine."""

from preflight.engines.pptx.rules import contrast, graphics, order, slides, tables, text, timing

SLIDE_RULES = tuple(
    rule for subject in (slides, order, graphics, tables, text, contrast, timing) for rule in subject.RULES
)
RULES = tuple(each.rule for each in SLIDE_RULES)
