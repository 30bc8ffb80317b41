"""Every web rule. Importing this loads neither the browser nor its scripts."""

from preflight.engines.web.catalog import aria, content, media, names, operation, page, seeing, states, structure

_TOPICS = (names, aria, structure, page, seeing, operation, media, content, states)
BY_ID = {entry.rule.id: entry for topic in _TOPICS for entry in topic.ENTRIES}
RULES = tuple(entry.rule for entry in BY_ID.values())
