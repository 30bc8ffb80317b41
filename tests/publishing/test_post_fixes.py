"""What a fix makes of a post's markup, to the byte."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from preflight.engines.contract import Location
from preflight.platform import serial
from preflight.repair.contract import Comparison, FixOptions, FixRequest
from preflight.repair.wordpress.fixer import fix
from preflight.repair.wordpress.harm_check import compare
from preflight.repair.wordpress.origins import origins_of
from preflight.repair.wordpress.post import Asked, Context, LibraryPicture, Post
from preflight.repair.wordpress.showing import as_page, shown_in
from tests.publishing.posts import PROSE, SPANISH, block, heading, image, invalid_blocks, paragraph, post, rows, table

CONTEXT = serial.encode(Context("en-US")).decode()
ANSWERS = {
    "alt_text": 'A "red" <hall> & [gallery]',
    "link_text": "Fee list",
    "title": "Map of the hall",
    "check": "yes",
}
ALT = "A &quot;red&quot; &lt;hall&gt; &amp; &#091;gallery&#093;"
TEXT, FEES = paragraph(PROSE), ("Permit|Fee|Days", "Fence|$20|5", "Deck|$45|10")
HEAD = '<thead><tr><th scope="col">Permit</th><th scope="col">Fee</th><th scope="col">Days</th></tr></thead>'
COLOURED = 'class="has-text-align-center has-vivid-red-color has-text-color" id="hours"'
STYLE = {"style": {"color": {"text": "#123456"}, "typography": {"lineHeight": "2"}}}
STYLED = 'class="has-text-color" style="color:#123456;line-height:2"'
MEDIA_TEXT = (
    '<div class="wp-block-media-text alignwide is-stacked-on-mobile"><figure class="wp-block-media-text__media">'
    '<img src="/a.png" alt="{}" class="wp-image-7 size-full"/></figure><div class="wp-block-media-text__content">'
    f"{TEXT}</div></div>"
)
BUTTON = '<div class="wp-block-button"><a class="wp-block-button__link wp-element-button" href="/fees">{}</a></div>'
CAPTIONED = '[caption id="attachment_7" width="300"]<img class="wp-image-7" src="/a.png" alt="{}" /> The hall[/caption]'
LINKED = '<figure class="wp-block-image"><a href="/fees"><img src="/a.png" alt="{}"/></a></figure>'


def grouped(inside):
    return block("group", f'<div class="wp-block-group">{inside}</div>')


# Each is the source, what becomes of it, and any answers that are not the usual ones.
CASES = {
    "picture": (image("/a.png"), image("/a.png", ALT)),
    "file name as alt": (image("/a.png", "IMG_2041.jpg"), image("/a.png"), {"alt_text": "decorative"}),
    "media and text": tuple(
        block("media-text", MEDIA_TEXT.format(it), mediaId=7, mediaType="image") for it in ("", ALT)
    ),
    "decorative link": (*(block("image", LINKED.format(it)) for it in ("", "Fee list")), {"alt_text": "decorative"}),
    "classic picture": ("É <IMG SRC=/a.png>\r\nMore", f'É <IMG SRC=/a.png alt="{ALT}">\r\nMore'),
    "captioned picture": (CAPTIONED.format(""), CAPTIONED.format(ALT)),
    "bold line": (post(paragraph("<strong>Hours</strong>"), TEXT), post(heading(2, "<strong>Hours</strong>"), TEXT)),
    "bold line with settings": (
        post(block("paragraph", f"<p {COLOURED}><b>Hours</b></p>", align="center", textColor="vivid-red"), TEXT),
        post(block("heading", f"<h2 {COLOURED}><b>Hours</b></h2>", textAlign="center", textColor="vivid-red"), TEXT),
    ),
    "bold line below a heading": (
        grouped(post(heading(2, "Visit"), paragraph("<b>Hours</b>"), TEXT)),
        grouped(post(heading(2, "Visit"), heading(3, "<b>Hours</b>"), TEXT)),
    ),
    "chosen level": (
        post(heading(2, "Visit"), paragraph("<b>Hours</b>"), TEXT),
        post(heading(2, "Visit"), heading(2, "<b>Hours</b>"), TEXT),
        {"check": "Level 2"},
    ),
    "classic bold line": (f"<b>Hours</b>\r\n\r\n{PROSE}", f"<h2><b>Hours</b></h2>\r\n\r\n{PROSE}"),
    "levels": (
        post(heading(3, "Visit"), heading(5, "Hours"), heading(3, "Fees")),
        post(heading(2, "Visit"), heading(3, "Hours"), heading(2, "Fees")),
    ),
    "a new heading closes the gap": (
        post(paragraph("<b>Visit</b>"), heading(3, "Hours")),
        post(heading(2, "<b>Visit</b>"), heading(3, "Hours")),
    ),
    "typed paragraphs": (
        post(paragraph("- Fence"), paragraph("-&nbsp;<em>Deck</em>"), TEXT),
        post(block("list", "<ul><li>Fence</li><li><em>Deck</em></li></ul>"), TEXT),
    ),
    "typed lines": (
        block("paragraph", f"<p {STYLED}>Bring:<br>3. Plan<br>4. Fee<br>Then wait.</p>", **STYLE),
        post(
            block("paragraph", f"<p {STYLED}>Bring:</p>", **STYLE),
            block("list", f'<ol start="3" {STYLED}><li>Plan</li><li>Fee</li></ol>', ordered=True, start=3, **STYLE),
            block("paragraph", f"<p {STYLED}>Then wait.</p>", **STYLE),
        ),
    ),
    "letters": (
        paragraph("a) Plan<br>b) Fee"),
        block("list", '<ol type="a"><li>Plan</li><li>Fee</li></ol>', ordered=True, type="a"),
    ),
    "classic list": ("Bring:\n• Plan\n• Fee\n\nWait.", "Bring:\n\n<ul><li>Plan</li>\n<li>Fee</li></ul>\n\nWait."),
    "table": (table(f"<tbody>{rows(*FEES)}</tbody>"), table(f"{HEAD}<tbody>{rows(*FEES[1:])}</tbody>")),
    "row headers": (
        table(f"<tbody>{rows(*FEES)}</tbody>"),
        table(f"<tbody>{rows(*FEES)}</tbody>".replace("<tr><td>", '<tr><th scope="row">'))
        .replace("Permit</td>", "Permit</th>")
        .replace("Fence</td>", "Fence</th>")
        .replace("Deck</td>", "Deck</th>"),
        {"check": "first column"},
    ),
    "link": (
        paragraph('See<a href="/fees"> <b>click</b> here</a>.'),
        paragraph('See<a href="/fees"> <b>Fee list</b></a>.'),
    ),
    "button": tuple(block("button", BUTTON.format(each)) for each in ("Read more", "Fee list")),
    "empty link": (paragraph('Fees<a href="/old"> </a>rise'), paragraph("Fees rise"), {"link_text": "unlink"}),
    "frame": (
        block("html", "<iframe src='/map' allowfullscreen></iframe>"),
        block("html", "<iframe src='/map' allowfullscreen title=\"Map of the hall\"></iframe>"),
    ),
    "passage": (post(TEXT, paragraph(SPANISH)), post(TEXT, paragraph(f'<span lang="es">{SPANISH}</span>'))),
    "sentence": (paragraph(f"{PROSE} {SPANISH}"), paragraph(f'{PROSE} <span lang="es">{SPANISH}</span>')),
    "language's name": tuple(paragraph(f'<span lang="{each}">{SPANISH}</span>') for each in ("spanish", "es")),
    "all in one place": (
        paragraph(f'- {SPANISH}<br>- {SPANISH} <a href="/fees">aquí</a>'),
        block(
            "list",
            f'<ul><li><span lang="es">{SPANISH}</span></li>'
            f'<li><span lang="es">{SPANISH} <a href="/fees">Fee list</a></span></li></ul>',
        ),
    ),
}
LEFT_ALONE = {
    "sound": post(
        heading(2, "Visit"), TEXT, image("/a.png", "The hall"), paragraph("<b>It is closed today.</b>"), TEXT
    ),
    "a plugin's block": block("acme/card", '<div><img src="/a.png" alt=""><a href="/x">here</a></div>', alt=""),
    "a shortcode's": '[tabs]\n\n<b>Hours</b>\n\n- A\n- B\n\n<img src="/a.png">[/tabs] [x y="<a href=\'/\'>here</a>"]',
    "reusable block": '<!-- wp:block {"ref":9} /-->',
    "code": '<pre>- One\n- Two\n\n<a href="/">here</a></pre>',
    "numbers out of order": paragraph("1. One<br>3. Three"),
    "a list within a list": paragraph("1. One<br>- Part<br>- Part<br>2. Two"),
    "unclosed": f"<p><b>Hours</b><p>{PROSE}<table><tr><td>a<td>b<tr><td>c<td>d<tr><td>e<td>f</table>",
}


def run(source, answers):
    return fix(source.data, FixRequest(frozenset(), answers=answers, prepared=CONTEXT))


def fixed(source, own=None):
    """With the usual answers. It holds for any post that nothing changes unasked, and that no harm is found."""
    source, answers = source if isinstance(source, Post) else Post(source), {}
    result = run(source, answers)
    assert result.data is None
    while asked := [each for each in result.questions if each.id not in answers]:
        answers |= {each.id: (ANSWERS | (own or {})).get(each.kind) or each.suggestion or "es" for each in asked}
        result = run(source, answers)
    assert not result.questions
    assert not compare(source.data, Comparison(result.data or source.data, FixOptions(), result.changes))
    assert all(each.before != each.after for each in result.changes)
    return Post.of(result.data or source.data)


@pytest.mark.parametrize("name", CASES)
def test_only_the_needed_bytes_change(name):
    source, expected, *answers = CASES[name]
    assert fixed(source, *answers).content == expected


@pytest.mark.parametrize("name", LEFT_ALONE)
def test_what_is_sound_or_not_the_editors_is_not_asked_about(name):
    assert run(Post(LEFT_ALONE[name]), {}).questions == []


def test_a_no_leaves_the_post_as_it_is():
    source = post(*(CASES[name][0] for name in ("bold line", "levels", "letters", "table", "link", "passage")))
    assert len(run(Post(source), {}).questions) == 6
    assert fixed(source, {"check": "no", "link_text": "No.", "language": "English"}).content == source


def test_wordpresss_own_validator_accepts_every_edited_post():
    sources = [each[0] for each in CASES.values()]
    edited = [fixed(source, *answers).content for source, _, *answers in CASES.values()]
    edited.append(fixed(post(*sources)).content)
    broken = CASES["levels"][1].replace('{"level":3} ', "")
    *verdicts, control = invalid_blocks([*sources, *edited, broken])
    assert (list(filter(None, verdicts)), control) == ([], ["core/heading"])


def test_answers_outlast_an_edit_elsewhere():
    def ids(source):
        request = FixRequest(frozenset(), prepared=CONTEXT, source_sha256="itm_1")
        return {each.id for each in fix(Post(source).data, request).questions}

    source = post(*(CASES[name][0] for name in ("bold line", "letters", "table", "link", "frame", "passage")))
    assert ids(source) == ids(post(TEXT, source))


def test_the_media_library_is_changed_for_a_featured_picture_and_a_page_builders_data_never():
    source = Post(CASES["link"][0], [LibraryPicture(7, "/a.png", ""), LibraryPicture(8, "/b.png", "The park")], "Divi")
    assert fixed(source) == Post(
        source.content, [LibraryPicture(7, "/a.png", ANSWERS["alt_text"]), source.library[1]], "Divi"
    )
    assert [each.code for each in run(source, {}).notes] == ["page_builder"]


@pytest.mark.parametrize(
    ("old", "new"),
    [("Fence", "Fense"), ("$20", "$2"), ("/a.png", "/b.png"), ("/fees", "/x"), ("<!-- /wp:table -->", "")],
)
def test_the_comparison_finds_harm(old, new):
    source = post(*(CASES[name][0] for name in ("table", "picture", "link")))
    assert compare(Post(source).data, Comparison(Post(source.replace(old, new)).data, FixOptions(), []))


PIECES = ["<p>", "</p>", "<b>Hours</b>", "\n\n", "\n", "<br>", "- One", "1. Two", "2. Six", SPANISH, PROSE, "<div>"]
PIECES += ["</div>", '<a href="/x">', "here", "</a>", "<img src=/a.png>", "<h4>Fees</h4>", "[x]", "<", "&", " ", "<!--"]
PIECES += [paragraph("- Ten"), f"<table>{rows(*FEES)}</table>", "<iframe src=/m></iframe>", "<!-- wp:paragraph -->"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_markup_is_fixed_without_harm(source):
    assert as_page(fixed(source).data, CONTEXT)


def test_an_element_is_traced_to_where_it_was_written():
    link = '<a href="/contact">Contact</a>'
    content = post(paragraph(f"It's {link}"), "[form]", block("acme/card", '<img src="/card.png">'))
    rendered = f'<p>It&#8217;s {link}</p><input class="q"><img src="/card.png">'
    places = {
        Location("main > p > a", snippet='<a href="/contact">', excerpt="Contact"): "content",
        Location("main > p", snippet="<p>", excerpt="It’s Contact"): "content",
        Location("footer > p > a", snippet='<a href="/contact">', excerpt="Contact"): "theme",
        Location("main > img", snippet='<img src="/logo.png">'): "theme",
        Location("main > input", snippet='<input class="q">'): "inserted",
        Location("main > img", snippet='<img src="/card.png">'): "inserted",
        Location("img", snippet='<img src="/hall-300x200.png" class="attachment-post-thumbnail">'): "media_library",
        Location("a", "iframe", '<a href="/contact">', excerpt="Contact"): "frame",
    }
    asked, library = Asked(rendered, list(places)), [LibraryPicture(7, "/hall.png", "")]
    assert origins_of(Post(content, library).data, asked) == list(places.values())
    assert origins_of(Post(content, library, "Elementor").data, asked)[:3] == ["page_builder", "page_builder", "theme"]


@pytest.mark.parametrize("name", CASES)
def test_a_public_page_shows_a_change_or_does_not(name):
    old, new = map(Post, CASES[name][:2])
    assert [shown_in(as_page(each.data, CONTEXT), new, old) for each in (new, old)] == ["all", "none"]
