"""Every web rule. Importing this loads neither the browser nor its scripts."""

from preflight.engines.web.catalog import aria, names, page, structure

BY_ID = {entry.rule.id: entry for topic in (names, aria, structure, page) for entry in topic.ENTRIES}
RULES = tuple(entry.rule for entry in BY_ID.values())
