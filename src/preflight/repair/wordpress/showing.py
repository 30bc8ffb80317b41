"""A post as a page: on its own for a scan, and as the public gets it. Runs in the sandbox."""

from collections import Counter

from preflight.platform import serial
from preflight.repair.languages import language_tag
from preflight.repair.wordpress.markup import HEADINGS, ROOT, Markup
from preflight.repair.wordpress.origins import letters, stem_of
from preflight.repair.wordpress.passages import is_bare, passages_of
from preflight.repair.wordpress.post import Context, Extent, Post
from preflight.repair.wordpress.splices import Splices, escaped

_STYLE = "[class*=large-font-size], [class*=larger-font-size], .has-huge-font-size { font-size: 1.5em }"
_NEXT_PAGE = "<!--nextpage-->"


def as_page(data: bytes, prepared: str) -> bytes:
    """Its content below a title, with no theme and no scripts."""
    post, language = Post.of(data), serial.decode(prepared, Context).language or "und"
    markup = Markup("" if post.builder else post.content)
    splices = Splices(markup.source)
    for script in markup.named("script"):
        splices.replace(script.start, script.end, "")
    for passage in passages_of(markup) if markup.is_classic else ():
        for line in passage.lines[:-1]:
            splices.insert(line.end, "<br>" * (not markup.source[line.end : line.end + 9].lstrip().startswith("<br")))
        if is_bare(markup, passage) and passage.holder.name in (ROOT, "div", "blockquote"):
            splices.insert(passage.start, "<p>", "opening")
            splices.insert(passage.end, "</p>", "closing")
    pictures = "".join(f'<img src="{escaped(each.url)}" alt="{escaped(each.alt)}">' for each in post.library)
    head = f'<!doctype html><html lang="{language}"><meta charset="utf-8"><title>Content</title><style>{_STYLE}</style>'
    return f"{head}<main><h1>Content</h1>{pictures}{splices.applied()}</main></html>".encode()


def language_of(page: bytes) -> str:
    """That which a public page declares, or nothing."""
    roots = Markup(page[:20_000].decode(errors="replace").partition("<body")[0]).named("html")
    return (language_tag(roots[0].get("lang")) if roots else None) or ""


def shown_in(page: bytes, post: Post, replaced: Post) -> Extent:
    """How much of what a publication changed the public page has."""
    public = Markup(page.decode(errors="replace"))
    old, new = (_marks(Markup(each.content.partition(_NEXT_PAGE)[0])) for each in (replaced, post))
    has = _marks(public)
    seen = [has[mark] >= new[mark] for mark in new - old]
    # A mark that only went, such as an empty link, shows by its absence.
    seen += [has[mark] < old[mark] for mark in old - new] if not seen else []
    # A theme need not show a featured picture at all.
    images = [each for each in public.named("img") if any(name.startswith("attachment-") for name in each.classes)]
    for picture in (each for each in post.library if each not in replaced.library):
        alts = {letters(each.get("alt")) for each in images if stem_of(each.get("src")) == stem_of(picture.url)}
        was = {letters(each.alt) for each in replaced.library if each.id == picture.id}
        seen += [letters(picture.alt) in alts or not was & alts] * bool(alts)
    return "all" if all(seen) else "some" if any(seen) else "none"


def _marks(markup: Markup) -> Counter[tuple[str, ...]]:
    """What a fix can change, in a form that outlasts WordPress's typography and a theme's wrapping."""
    marks: Counter[tuple[str, ...]] = Counter()
    for node in markup.nodes:
        if node.name == "img" and "alt" in node.attributes:
            marks["img", letters(node.get("alt"))] += 1
        elif node.name == "iframe":
            marks["iframe", letters(node.get("title"))] += 1
        elif node.name == "a":
            marks["a", stem_of(node.get("href")), letters(node.get("aria-label") or markup.text_of(node))] += 1
        elif node.name in (*HEADINGS, "li", "th") and not markup.meets_shortcode(node.start, node.end):
            marks[node.name, letters(markup.text_of(node))] += 1
        if node.get("lang") and not node.is_block and node.name != "html":
            marks["lang", node.get("lang"), letters(markup.text_of(node))] += 1
    return marks
