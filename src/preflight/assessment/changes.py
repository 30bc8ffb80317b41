"""Tells from two content digests what has changed. A web page's has that of its styles after a slash."""

from preflight.engines.web.catalog import BY_ID


def content_of(digest: str | None) -> str:
    return (digest or "").partition("/")[0]


def same_content(before: str | None, now: str | None) -> bool:
    return content_of(before) == content_of(now)


def restyled(before: str | None, now: str | None) -> bool:
    """The digests of releases before 1.2.0b1 say nothing of styles."""
    old, new = ((each or "").partition("/")[2] for each in (before, now))
    return bool(old and new) and old != new


def depends_on_styles(rule_id: str) -> bool:
    return rule_id in BY_ID and BY_ID[rule_id].visual
