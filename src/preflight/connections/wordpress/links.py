"""Points a page's links at another file, and changes no other byte."""

import re
from urllib.parse import unquote, urlsplit

# An address in quotes, up to its query or fragment. A block repeats its link in its comment, and both must agree.
_QUOTED = re.compile(r"""(?<=["'])((?:https?:)?//[^/"'\s<>]+)?(/[^"'<>?#]*)(?=["'?#])""", re.IGNORECASE)


def relinked(markup: str, old_url: str, new_url: str) -> str:
    old, new = urlsplit(old_url), urlsplit(new_url)

    def pointed(link: re.Match[str]) -> str:
        host = (link[1] or "").rpartition("/")[2].lower()
        if unquote(link[2]) != unquote(old.path) or host not in ("", old.netloc):
            return link[0]
        return (link[1] or "") + new.path if new.netloc == old.netloc else new_url

    return _QUOTED.sub(pointed, markup)
