"""Tells where the elements of a public page were written. Runs in the sandbox."""

import re
from urllib.parse import unquote

from preflight.engines.contract import Location, Origin
from preflight.repair.wordpress.markup import TEXT, Markup, Node
from preflight.repair.wordpress.post import Asked, Post

# An excerpt is cut short, and a style may put words before or after it.
_LETTERS_COMPARED = 60
_SIZE = re.compile(r"(-\d+x\d+|-scaled|-rotated)*\.\w+$")
_AROUND = re.compile(r"(?:^|> )(header|footer|nav|aside)\b")


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def stem_of(url: str) -> str:
    """The last part of its path, which all the sizes of a picture share."""
    return _SIZE.sub("", unquote(re.split(r"[?#…]", url)[0]).rstrip("/").rpartition("/")[2])


def origins_of(data: bytes, asked: Asked) -> list[Origin]:
    post = Post.of(data)
    written, rendered = Markup(post.content), Markup(asked.rendered)
    return [_origin(post, written, rendered, place) for place in asked.places]


def _origin(post: Post, written: Markup, rendered: Markup, place: Location) -> Origin:
    if place.frame:
        return "frame"
    element = next(iter(Markup(re.sub(r"…$", '">', place.snippet or "")).nodes), None)
    if element is None:
        return "theme"
    if _is_of_library(post, element):
        return "media_library"
    text = letters(place.excerpt or "")[:_LETTERS_COMPARED]
    # A menu may have a link just like one of the content.
    around = _AROUND.findall(place.selector or "")
    shown = [each for each in rendered.named(element.name) if _is_like(rendered, each, element, text)]
    if not any(all(each.name == name or each.within(name) for name in around) for each in shown):
        return "theme"
    if element.name == "a" and any(_is_of_library(post, it) for each in shown for it in each.children):
        return "media_library"
    if post.builder:
        return "page_builder"
    twins = [each for each in written.named(element.name) if _is_like(written, each, element, text)]
    if not twins and text and element.name in ("p", "figcaption"):
        # WordPress itself gives these their tags.
        twins = [each for each in written.nodes if each.name == TEXT and _holds(written, each, text)]
    return "content" if any(_is_own(written, each) for each in twins) else "inserted"


def _is_of_library(post: Post, element: Node) -> bool:
    is_attachment = element.name == "img" and any(each.startswith("attachment-") for each in element.classes)
    return is_attachment and any(stem_of(each.url) == stem_of(element.get("src")) for each in post.library)


def _is_like(markup: Markup, node: Node, element: Node, text: str) -> bool:
    if name := next((each for each in ("src", "href") if element.get(each)), None):
        # A plugin that loads pictures late keeps their addresses under other names.
        addresses = {stem_of(node.get(each)) for each in node.attributes if each.endswith(name)}
        wanted = stem_of(element.get(name))
        if not any(each == wanted or (element.get(name).endswith("…") and each) for each in addresses):
            return False
    if not (name or text):
        return set(node.classes) <= set(element.classes) and not letters(markup.text_of(node))
    return letters(markup.text_of(node)).startswith(text)


def _holds(markup: Markup, node: Node, text: str) -> bool:
    own = letters(markup.text(node.start, node.end))
    return bool(own) and (text in own or text in letters(markup.text(node.start, node.end + 1000)))


def _is_own(markup: Markup, node: Node) -> bool:
    is_plugins = node.block is not None and "/" in node.block.name
    return not is_plugins and (node.name == TEXT or not markup.meets_shortcode(node.start, node.inner_start))
