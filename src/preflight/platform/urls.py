"""One spelling for each page."""

import hashlib
import re
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from preflight.platform.egress.policy import DEFAULT_PORTS, normal_host

MAX_URL_LENGTH = 2048
_TRACKING = re.compile(
    r"(utm_\w+|gclid|gbraid|wbraid|dclid|fbclid|msclkid|yclid|igshid|mc_cid|mc_eid|_ga|_gl|_hsenc|_hsmi|mkt_tok"
    r"|phpsessid|jsessionid)(=|$)",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_ESCAPE = re.compile(r"%([0-9a-fA-F]{2})?")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")

PATH_KEY_LENGTH = 20


def normalize_url(url: str, *, keep_route: bool = False) -> str:
    """Without fragment or tracking parameters, and with the rest in order. Raises ValueError with the cause.

    `keep_route` keeps a fragment such as `#/cart`, by which an application chooses its page.
    """
    parts = urlsplit(url.strip())
    if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
        raise ValueError("must be an http or https URL with a host")
    if parts.username is not None:
        raise ValueError("must not hold a user name or password; send an Authorization header instead")
    host = normal_host(parts.hostname)
    host = f"[{host}]" if ":" in host else host
    port = "" if parts.port in (None, DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
    path = _without_dots(_escaped(_PATH_SESSION.sub("", parts.path)))
    pairs = [_escaped(pair) for pair in parts.query.split("&") if pair and not _TRACKING.match(pair)]
    query = "&".join(sorted(pairs, key=lambda pair: pair.partition("=")[0]))
    fragment = _escaped(parts.fragment) if keep_route and is_route(parts.fragment) else ""
    normal = urlunsplit((parts.scheme, host + port, path, query, fragment))
    if len(normal) > MAX_URL_LENGTH:
        raise ValueError(f"must be at most {MAX_URL_LENGTH} characters once percent-encoded")
    return normal


def is_route(fragment: str) -> bool:
    return fragment.startswith(("/", "!")) and len(fragment) > 1


def route_of(url: str) -> str:
    """What chooses an application's view."""
    parts = urlsplit(url)
    return parts.path + f"?{parts.query}" * bool(parts.query) + f"#{parts.fragment}" * is_route(parts.fragment)


def origin_of(normal_url: str) -> str:
    return normal_url[: normal_url.index("/", len("https://"))]


def path_of(normal_url: str) -> str:
    """With its query."""
    return normal_url[len(origin_of(normal_url)) :]


def _escaped(text: str) -> str:
    def normal(escape: re.Match[str]) -> str:
        if escape[1] is None:
            return "%25"
        character = chr(int(escape[1], 16))
        return character if _UNRESERVED.match(character) else escape[0].upper()

    return _ESCAPE.sub(normal, quote(text, safe="%/?:@!$&'()*+,;="))


def _without_dots(path: str) -> str:
    kept: list[str] = []
    segments = path.split("/")[1:]
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join([*kept, ""] if segments and segments[-1] in (".", "..") else kept)


# The only query that a file has.
_VERSION = re.compile(r"((v|ver|version|t)=[\w.-]+|[\da-f.]+)?")
# What follows the name of a program is its input.
_PROGRAM = re.compile(r"\.(php\d?|as[hmp]x?|jsp|cgi|cfm|pl|do)/|[;=&]", re.IGNORECASE)


def gives_input(url: str, *, to_file: bool = False) -> bool:
    """Whether it does more than name a page or a file."""
    parts = urlsplit(url)
    is_bare = _VERSION.fullmatch(parts.query) if to_file else not parts.query
    return not is_bare or bool(_PROGRAM.search(unquote(parts.path)))


def key_of(scope: str) -> str:
    """Short enough to index. The variants of one path share its beginning."""
    path, _, query = scope.partition("?")
    return "".join(hashlib.sha256(part.encode()).hexdigest()[:PATH_KEY_LENGTH] for part in (path, query))


def file_name_in(url: str) -> str:
    return unquote(urlsplit(url).path).rpartition("/")[2]
