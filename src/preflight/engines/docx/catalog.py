"""Every rule of the Word engine."""

from preflight.engines.docx.rules import (
    appearance,
    contrast,
    document,
    graphics,
    headings,
    interactive,
    language,
    tables,
    typed,
)

WORD_RULES = tuple(
    rule
    for subject in (document, language, graphics, headings, tables, typed, interactive, contrast, appearance)
    for rule in subject.RULES
)
RULES = tuple(word_rule.rule for word_rule in WORD_RULES)
