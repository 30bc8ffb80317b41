"""Reports broken caption files and unseen frames, and lists what a page plays and embeds."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode, urlsplit

from preflight.engines.common.wording import excerpt
from preflight.engines.contract import Embed, EmbedState
from preflight.engines.web.devtools import Json, ProtocolError
from preflight.engines.web.frames import Frame
from preflight.engines.web.local_site import HOST_SUFFIX
from preflight.engines.web.subject import Subject, step
from preflight.engines.web.traffic import Request

# These say which recording, map or calendar it is. Other parameters may hold secrets, or change with each visit.
_NAMING = frozenset(
    {"v", "id", "list", "clip_id", "view_id", "video", "videoid", "video_id", "entry_id", "mid", "pb", "q"}
    | {"src", "url", "href", "file"}
)
_UNSEEN = "What this frame shows was not checked, since {}."
_A_DOCUMENT = "it is a document of its own"
EMBEDDED_DOCUMENT = _UNSEEN.format(_A_DOCUMENT)


def load_captions(subject: Subject, frame: Frame) -> None:
    if subject.findings.wants("web.captions-file") and not subject.tab.proxy.sealed:
        frame.run("loadCaptions")


@step("web.captions-file")
def check_captions(subject: Subject) -> None:
    for frame in subject.frames:
        load_captions(subject, frame)
        subject.run_rule(frame, "web.captions-file")


@step("web.frame-not-seen")
def check_frames(subject: Subject) -> None:
    for frame in subject.frames:
        holders = [each for each in frame.run("embeds.frames") if each["isExposed"] or each["isHeldBack"]]
        subject.record("web.frame-not-seen", applied=holders)
        for holder in holders:
            if cause := _why_unseen(subject, frame, holder):
                message = _UNSEEN.format(cause)
                subject.findings.report("web.frame-not-seen", frame, holder["ref"], "needs_review", message, group=None)


def _why_unseen(subject: Subject, frame: Frame, holder: Json) -> str | None:
    address = holder["address"].partition("#")[0]
    failed = next((each for each in subject.load.traffic.failed if each.url == address), None)
    if holder["isHeldBack"]:
        return "the page loads it only later, such as after consent to cookies"
    if failed and failed.blocked:
        return "this scan has no access to its host"
    if failed and failed.status:
        return f"its server answers {failed.status}"
    if holder["isDocument"] and (holder["isBlank"] or not frame.children.get(holder["ref"])):
        return _A_DOCUMENT
    if not holder["isFrame"]:
        return "it is a player or a plug-in, whose content is not read"
    if holder["ref"] not in frame.children or holder["isBlank"]:
        return "it did not load, refuses to be framed, or is no web page"
    if frame.children[holder["ref"]] is None:
        return f"it kept changing, or comes after the page's first {subject.limits.frames} frames"
    return None


def embeds_of(subject: Subject) -> list[Embed]:
    found: dict[tuple[str, str], Embed] = {}
    for each in _embeds_in(subject, subject.top):
        # A player is often followed by a link to its file.
        if (key := (each.kind, each.url)) not in found or found[key].state == "linked":
            found[key] = replace(each, name=each.name or (found[key].name if key in found else None))
    return list(found.values())


def _embeds_in(subject: Subject, frame: Frame) -> Iterator[Embed]:
    """What another site's frame holds is that frame's affair."""
    broken = {hit.ref for hit in subject.findings.hits if hit.rule == "web.captions-file" and hit.frame is frame}
    for each in frame.run("embeds.recordings"):
        state: EmbedState = "linked" if each.get("isLink") else "played"
        if state == "played" and each["kind"] == "video":
            state = "captions_in_doubt" if each["ref"] in broken else "captioned" if each["hasTrack"] else "no_captions"
        yield Embed(each["kind"], _address(each["address"]), excerpt(each["name"]) or None, state, each.get("seconds"))
    for holder in frame.run("embeds.frames"):
        if holder["address"] and not Request(holder["address"], "Document").belongs_to(subject.load.url):
            is_seen = holder["isExposed"] and not _why_unseen(subject, frame, holder)
            address, name = _address(holder["address"]), excerpt(holder["name"]) or None
            yield Embed("player" if holder["isPlayer"] else "frame", address, name, "seen" if is_seen else "not_seen")
        elif child := frame.children.get(holder["ref"]):
            with suppress(ProtocolError):  # It has gone since it was checked.
                yield from _embeds_in(subject, child)


def _address(url: str) -> str:
    parts = urlsplit(url)
    query = urlencode(
        [(name, value.partition("?")[0]) for name, value in parse_qsl(parts.query) if name.lower() in _NAMING],
        safe=":/!@",
    )
    host = parts.netloc.rpartition("@")[2]
    origin = "" if not host or host.endswith(HOST_SUFFIX) else f"{parts.scheme}://{host}"
    return f"{origin}{parts.path}{'?' * bool(query)}{query}"[:2000]
