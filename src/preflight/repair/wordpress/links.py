"""The words of links, and the titles of frames."""

import html
from collections import defaultdict

from preflight.engines.common.wording import excerpt, is_vague_link
from preflight.engines.contract import Location
from preflight.repair.contract import NO, Choice, Question
from preflight.repair.objections import to_frame_title
from preflight.repair.wordpress.job import PostRepair, is_refusal
from preflight.repair.wordpress.markup import TEXT, Node
from preflight.repair.wordpress.passages import is_editable, is_free
from preflight.repair.wordpress.splices import escaped

_UNLINK = Choice("unlink", "Remove the empty link")
_LEAVE = Choice(NO, "Leave it as it is")


def name_links(job: PostRepair) -> None:
    markup = job.markup
    for link in job.editable("a"):
        text, inside = markup.text_of(link), markup.inside(link)
        is_named = link.get("aria-label") or link.get("aria-labelledby") or (link.get("title") and not text)
        if is_named or not (link.get("href") and link.is_closed and is_editable(markup, link, link.start, link.end)):
            continue
        if any(each.name in ("img", "svg") for each in inside):
            continue
        if is_vague_link(text) or not any(map(str.isalnum, text)):
            _name(job, link, text, inside)


def ask_for_link_text(job: PostRepair, link: Node, text: str, *choices: Choice) -> str | None:
    address = excerpt(link.get("href"), 200)
    what = f"The link “{text}”" if text else "A link with no words"
    question = Question(
        job.question_id("link_text", link.get("href"), text),
        "link_text",
        f"{what} leads to {address}. What should it say?",
        Location(excerpt=text or None),
        rule_id="web.link-vague" if text else "web.link-name",
        nearby_text=job.nearby(link),
        choices=[*choices, _LEAVE],
    )
    return None if is_refusal(answer := job.answer(question)) else answer


def _name(job: PostRepair, link: Node, text: str, inside: list[Node]) -> None:
    source, splices = job.markup.source, job.splices
    is_icon = not text and any(each.classes for each in inside)
    # The block's own link has no attributes but those that the block gives it.
    is_fixed = link.block is not None and link.block.name == "wp:button"
    may_go = not (text or is_icon or is_fixed or link.get("id") or link.get("name"))
    if not (answer := ask_for_link_text(job, link, text, *[_UNLINK] * may_go)):
        return
    rule_id, address = "web.link-vague" if text else "web.link-name", excerpt(link.get("href"), 200)
    before = f"Link “{text}”, to {address}" if text else f"Link with no words, to {address}"
    if may_go and answer.casefold() == _UNLINK.answer:
        splices.replace(link.start, link.inner_start, "", "opening")
        splices.replace(link.inner_end, link.end, "", "opening")
        job.changed(rule_id, "Removed a link that had no words.", before, "No link")
        return
    words = [each for each in inside if each.name == TEXT and html.unescape(source[each.start : each.end]).strip()]
    if is_icon and not is_fixed:
        splices.set_attribute(link, "aria-label", answer)
    elif not words:
        splices.insert(link.inner_start, escaped(answer))
    for each in words:
        # The space at either end of the link may be all that parts it from its neighbours.
        old = source[each.start : each.end]
        start = each.start + (len(old) - len(old.lstrip())) * (each is words[0])
        end = each.end - (len(old) - len(old.rstrip())) * (each is words[-1])
        splices.replace(start, end, escaped(answer) if each is words[0] else "")
    job.changed(rule_id, "Gave a link words that say where it leads.", before, f"Link “{answer}”, to {address}")


def title_frames(job: PostRepair) -> None:
    frames = [each for each in job.editable("iframe") if is_free(each) and each.get("aria-hidden") != "true"]
    addresses: defaultdict[str, set[str]] = defaultdict(set)
    for frame in frames:
        addresses[frame.get("title").strip()].add(frame.get("src"))
    for frame in frames:
        old, address = frame.get("title").strip(), excerpt(frame.get("src"), 200) or "content of its own"
        is_fine = old and not to_frame_title(old) and len(addresses[old]) == 1
        if is_fine or frame.get("aria-label") or frame.get("aria-labelledby"):
            continue
        what = f"The frame “{excerpt(old)}”" if old else "A frame with no title"
        question = Question(
            job.question_id("title", frame.get("src"), old),
            "title",
            f"{what} shows {address}. Which title says what is in it?",
            rule_id="web.frame-title",
            nearby_text=job.nearby(frame),
            choices=[_LEAVE] * bool(old),
        )
        if (answer := job.answer(question)) and not is_refusal(answer) and answer != old:
            job.splices.set_attribute(frame, "title", answer)
            job.changed("web.frame-title", "Gave a frame its title.", what, f"The frame “{answer}”")
