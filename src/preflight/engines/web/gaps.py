"""Says what a scan could not see."""

from urllib.parse import urlsplit

from preflight.engines.common.wording import excerpt
from preflight.engines.web.loading import Missing, PageLoad
from preflight.engines.web.subject import Subject

_LISTED = 8
_SHAPING = ("Stylesheet", "Script", "Document", "Image", "Font", "Media", "XHR", "Fetch")


def _unseen(load: PageLoad, *, local: bool) -> list[Missing]:
    """What a site itself answers with an error is missing for its visitors too."""
    return [missing for missing in load.missing if (local or missing.status is None) and missing.type in _SHAPING]


def lacks_styles(load: PageLoad, *, local: bool) -> bool:
    return bool(load.unfinished("Stylesheet")) or any(m.type == "Stylesheet" for m in _unseen(load, local=local))


def _listing(urls: list[str]) -> str:
    """Without queries and credentials, which may hold secrets."""
    parts = map(urlsplit, urls)
    hosts = ((part.netloc.rpartition("@")[2], part.path) for part in parts)
    names = list(dict.fromkeys(path if host.endswith(".preflight.localhost") else host + path for host, path in hosts))
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(excerpt(name, 100) for name in names[:_LISTED]) + more


def note_gaps(subject: Subject, *, local: bool) -> None:
    load = subject.load
    unseen = _unseen(load, local=local)
    if blocked := [missing.url for missing in unseen if missing.blocked]:
        cause = "this scan has no access to their hosts"
        subject.limit("resources_blocked", f"These resources were not loaded, because {cause}: {_listing(blocked)}.")
    late = load.unfinished("Stylesheet", "Script", "Document")
    if absent := [missing.url for missing in unseen if not missing.blocked] + late:
        subject.limit("resources_missing", f"These resources did not load: {_listing(absent)}.")
    if lacks_styles(load, local=local):
        subject.limit("styles_missing", "A style sheet did not load, so findings about looks are for review only.")
    if (late or any(missing.type in ("Script", "XHR", "Fetch", "Document") for missing in unseen)) and subject.top.run(
        "prepare.isBlank"
    ):
        message = "The page stayed blank, and some of its scripts or data did not load. Scan it where they can."
        subject.limit("page_blank", message, incomplete=True)
    if unread := sum(child is None for frame in subject.frames for child in frame.children.values()):
        message = f"Frames that were not checked: {unread}. They kept changing, or are beyond the limit of"
        subject.limit("frames_not_checked", f"{message} {subject.limits.frames} on a page.", incomplete=True)
    if load.refresh_target:
        message = f"The page redirects to {_listing([load.refresh_target])}. It was judged as loaded."
        subject.limit("refresh_not_followed", message)


def note_wall(subject: Subject, *, passed: bool) -> None:
    if passed:
        message = "A dialog hid the page. It was checked, then taken away without a click, and the page was checked."
        subject.limit("modal_lifted", f"{message} The probes ran on the page alone.")
    else:
        message = "A dialog hides the page, and nothing could be checked beneath it."
        subject.limit("hidden_by_modal", f"{message} Give the cookie that dismisses it in `cookies`.", incomplete=True)
