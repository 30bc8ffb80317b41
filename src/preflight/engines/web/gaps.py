"""Says what a scan could not see."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from preflight.engines.common.wording import counted, excerpt
from preflight.engines.web.arrival import Arrival
from preflight.engines.web.local_site import HOST_SUFFIX
from preflight.engines.web.subject import Subject
from preflight.engines.web.traffic import DATA_TYPES, Request

_LISTED = 8
_SHAPING = ("Stylesheet", "Script", "Document", "Image", "Font", "Media", *DATA_TYPES)
_OWN_PARTS = ("Stylesheet", "Script", "Document")
_FONT_SHEET = re.compile(
    r"//(fonts?\.|(use|p)\.typekit\.net|cloud\.typography\.com|fast\.fonts\.net|api\.fontshare\.com|rsms\.me)"
    r"|/@fontsource|/(web-?)?fonts?(\.min)?\.css",
    re.IGNORECASE,
)


class Gaps:
    """Made once the page has been checked, and before any probe."""

    def __init__(self, subject: Subject, shown_frames: Iterable[str], *, local: bool) -> None:
        self._subject = subject
        self._local = local
        self._url, traffic = subject.load.url, subject.load.traffic
        absent = [*traffic.failed, *traffic.unfinished(*_OWN_PARTS)]
        # The browser also refuses what comes with the wrong type, such as a page where a script should be.
        known, refused = {each.url for each in absent}, subject.top.page_note("refusedScripts")
        hashes = subject.top.page_note("refusedHashes")
        self._hashed: list[Request] = []
        for entry in hashes if isinstance(hashes, list) else ():
            match entry:
                case [str(url), is_script] if url.startswith("http") and url not in known:
                    self._hashed.append(Request(url, "Script" if is_script else "Stylesheet"))
                    known.add(url)
        absent += self._hashed
        for url in refused if isinstance(refused, list) else ():
            if isinstance(url, str) and url.startswith("http") and url not in known:
                absent.append(Request(url, "Script"))
        has_sheets = any(each.type == "Stylesheet" for each in absent)
        self._idle_sheets = set(subject.top.run("references.idleSheets")) if has_sheets else set()
        self._shown_frames = {url.partition("#")[0] for url in shown_frames}
        self._absent = [each for each in absent if each.type in _SHAPING]
        self._needed = list(filter(self._is_needed, self._absent))
        self.awaited_data = subject.load.left_open

    @property
    def lacks_styles(self) -> bool:
        return any(each.type == "Stylesheet" and not self._absent_for_all(each) for each in self._needed)

    def note(self, arrival: Arrival) -> None:
        self._note_resources()
        self._note_content(arrival)
        subject = self._subject
        if unread := sum(child is None for frame in subject.frames for child in frame.children.values()):
            cause = f"A scan skips those that keep changing, and all but the first {subject.limits.frames}."
            message = f"{counted(unread, 'frame')} could not be checked. {cause}"
            subject.limit("frames_not_checked", message, incomplete=True)
        if subject.load.refresh_target:
            message = (
                f"The page redirects to {listing([subject.load.refresh_target])}. It was checked before the redirect."
            )
            subject.limit("refresh_not_followed", message)
        if subject.load.ends_inside_tag:
            message = "The page ends in the middle of a tag, so it was cut off. Save or publish it again."
            subject.limit("page_cut_short", message, incomplete=True)

    def _is_needed(self, request: Request) -> bool:
        if request.type == "Stylesheet":
            return request.url not in self._idle_sheets and not _FONT_SHEET.search(request.url)
        if request.type == "Document":
            return request.url in self._shown_frames
        if request.type not in ("Script", *DATA_TYPES):
            return False
        # Where the server broke, visitors usually see what it would have sent.
        broke = not (self._local or request.blocked or self._absent_for_all(request))
        return request.may_bring_content(self._url) if broke else not request.looks_incidental

    def _absent_for_all(self, request: Request) -> bool:
        """What a site itself says is not there is missing for its visitors too."""
        return not self._local and request.status is not None and request.status < 500 and request.status != 429

    def _note_resources(self) -> None:
        limit = self._subject.limit
        own = [each for each in self._needed if each.belongs_to(self._url)]
        # A folder has no server behind it, and a site refuses some data to every visitor who is not signed in.
        data_failed = [
            each for each in own if each.type in DATA_TYPES and not (self._local or self._absent_for_all(each))
        ]
        if lost := [each for each in own if each.type in _OWN_PARTS] + data_failed:
            advice = "Put them beside the page." if self._local else "Check that the site serves them."
            if hashed := [each for each in lost if each in self._hashed]:
                cause = f"The browser refused {_named(hashed)}, which must match the hash in its `integrity` attribute."
                advice = f"{cause} Update the hash." + (f" For the rest: {advice}" if hashed != lost else "")
            message = f"These parts of the page did not load, so the scan is incomplete: {_named(lost)}. {advice}"
            limit("own_resources_missing", message, incomplete=True)
        rest = [each for each in self._absent if each not in lost and not self._absent_for_all(each)]
        if blocked := [each for each in rest if each.blocked]:
            cause = "this scan has no access to their hosts"
            limit("resources_blocked", f"These resources were not loaded, because {cause}: {_named(blocked)}.")
        if missing := [each for each in rest if not each.blocked]:
            limit("resources_missing", f"These resources did not load: {_named(missing)}.")

    def note_styles(self, *, lowered: bool) -> None:
        """`lowered` says that a failure became a doubt for want of a sheet."""
        message = "A style sheet did not load, so issues about appearance need review."
        if lowered:
            sheets = _named(each for each in self._needed if each.type == "Stylesheet")
            advice = "Put it beside the page, or use --allow-network" if self._local else "Let the scan reach it"
            message += f" Some of them would be failures, so the scan is incomplete. {advice}: {sheets}."
        if self.lacks_styles:
            self._subject.limit("styles_missing", message, incomplete=lowered)

    def _note_content(self, arrival: Arrival) -> None:
        subject = self._subject
        broke = subject.top.note("threw") or any(each.type in ("Script", *DATA_TYPES) for each in self._needed)
        if arrival.bot_check:
            message = "The site showed a test for robots in place of the page. Ask its owner to allow Preflight."
            subject.limit("bot_check", message, incomplete=True)
        elif self.awaited_data and arrival.expects_more:
            message = f"The page was still waiting for its data: {_named(self.awaited_data)}. Scan it again later."
            subject.limit("data_still_loading", message, incomplete=True)
        elif arrival.scripted and broke and arrival.unrendered:
            message = "The page stayed empty, and one of its scripts or its data failed. Scan it where it works."
            subject.limit("page_blank", message, incomplete=True)
        elif arrival.scripted and arrival.hollow and (arrival.empty_mount or arrival.says_loading):
            message = "The page stayed empty: its scripts never drew its content. Check that it opens at this address."
            subject.limit("page_blank", message, incomplete=True)
        elif self.awaited_data:
            message = f"The page looked complete, so these requests were not waited for: {_named(self.awaited_data)}."
            subject.limit("requests_left_open", message)


def _named(requests: Iterable[Request]) -> str:
    return listing([each.url for each in requests])


def shown(url: str) -> str:
    """Without its query and credentials, which may hold secrets."""
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2]
    return excerpt(parts.path if host.endswith(HOST_SUFFIX) else host + parts.path, 200)


def listing(urls: list[str]) -> str:
    names = list(dict.fromkeys(map(shown, urls)))
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more


def note_wall(subject: Subject, *, passed: bool) -> None:
    if passed:
        message = "A dialog hid the page. It was checked, then hidden without a click, and the page was checked."
        subject.limit("modal_lifted", f"{message} Keyboard, mouse and zoom checks leave the dialog out.")
    else:
        message = "A dialog hides the page, and nothing could be checked beneath it."
        subject.limit("hidden_by_modal", f"{message} Give the scan the cookie that dismisses it.", incomplete=True)
