"""The messages of a site's rules that name a page other than their own."""

import re

_OTHER_PAGE = {
    "web.title-duplicate": (re.compile(r", among them .*(?=\. Check)"), ""),
    "web.navigation-order": (re.compile(r"(?<= than on ).*"), "another page."),
}


def without_other_page(rule_id: str, message: str) -> str:
    """For a reader who may see only some of a site's pages."""
    pattern, instead = _OTHER_PAGE.get(rule_id, (None, ""))
    return pattern.sub(instead, message) if pattern else message
