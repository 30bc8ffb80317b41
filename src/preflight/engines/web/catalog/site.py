"""Rules that compare the pages of a site. `sites/consistency.py` runs them when the last page is in."""

from preflight.engines.web.catalog.entry import rule

ENTRIES = (
    rule(
        "title-duplicate",
        "Different pages share a title",
        "minor",
        wcag="2.4.2",
        assisted=True,
        why="Tabs, history and a screen reader's first words do not tell the pages apart.",
        fix=("Begin each title with what is particular to its page.",),
    ),
    rule(
        "navigation-order",
        "Navigation changes its order",
        "minor",
        wcag="3.2.3",
        assisted=True,
        why="People who have learned where a link is must search for it again.",
        fix=("Keep repeated links in the same order on every page.",),
    ),
    rule(
        "name-inconsistent",
        "One function has different names",
        "minor",
        wcag="3.2.4",
        assisted=True,
        why="People take the same link or button for another one.",
        fix=("Use one name for it on every page.",),
    ),
    rule(
        "help-order",
        "Help moves from page to page",
        "minor",
        wcag="3.2.6",
        assisted=True,
        why="People who need help cannot find it where it was.",
        fix=("Keep the link to help in the same part of every page.",),
    ),
    rule(
        "multiple-ways",
        "Site has only one way to find its pages",
        "minor",
        wcag="2.4.5",
        assisted=True,
        why="People who get lost in menus have no other way to find a page.",
        fix=("Add a search or a site map, and link to it from every page.",),
    ),
)
RULE_IDS = tuple(entry.rule.id for entry in ENTRIES)
