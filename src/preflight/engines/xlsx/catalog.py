"""Every rule of the sheets engine."""

from preflight.engines.xlsx.rules import colour, contrast, data, graphics, sheets

SHEET_RULES = tuple(rule for subject in (sheets, data, graphics, contrast, colour) for rule in subject.RULES)
RULES = tuple(each.rule for each in SHEET_RULES)
