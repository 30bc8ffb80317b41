"""Every web rule. Importing this loads neither the browser nor its scripts."""

from preflight.engines.web.catalog import (
    aria,
    content,
    forms,
    graphics,
    links,
    media,
    names,
    operation,
    page,
    reach,
    reading,
    seeing,
    site,
    states,
    structure,
    tables,
)

_TOPICS = (
    names,
    aria,
    structure,
    page,
    seeing,
    operation,
    media,
    content,
    forms,
    tables,
    links,
    graphics,
    reach,
    reading,
    states,
    site,
)
BY_ID = {entry.rule.id: entry for topic in _TOPICS for entry in topic.ENTRIES}
RULES = tuple(entry.rule for entry in BY_ID.values())
