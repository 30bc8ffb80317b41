import threading
from contextlib import closing

import pytest

from preflight.engines.web.engine import WebEngine
from preflight.engines.web.options import Limits
from preflight.engines.web.pictures.details import Text
from preflight.engines.web.pictures.judging import Setting, faults_of
from preflight.engines.web.pictures.records import Line, Reading
from preflight.pipeline.pictures import recognizing
from preflight.pipeline.pictures.reader import ReadingsInMemory
from tests.web.flyers import FLYER, STRIP, SWAP, TRANSCRIPT, foliage, lettered
from tests.web.scanning import Scanner, found, picture_reader
from tests.web.servers import Reply

RULES = ("image-text-missing", "image-text-contrast", "image-of-text")
MISSING = [("image-text-missing", "needs_review")]
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="190" font-size="26">{}</svg>'.format(
    "".join(f'<text x="16" y="{40 + 44 * row}">{line}</text>' for row, line in enumerate(SWAP))
)


@pytest.fixture
def recognized(monkeypatch):
    """The pictures that reached the recognizer."""
    seen, recognize = [], recognizing.recognize
    monkeypatch.setattr(recognizing, "recognize", lambda *given: seen.append(given) or recognize(*given))
    return seen


def test_a_flyer_gets_one_item_that_names_what_is_missing_and_suggests_its_words(scanner):
    scanner.site.routes["/swap.png"] = Reply(FLYER, headers={"Cache-Control": "no-store"})
    [seen] = scanner.scan("<img src=/swap.png alt='Seed swap on June 14'>", *RULES).observations
    assert seen.message.endswith("a time, a place and a phone number.")
    assert seen.location.excerpt == " / ".join(SWAP)
    assert scanner.site.paths.count("/swap.png") == 1


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<div style='width:400px;height:186px;background:url(/swap.png) no-repeat'></div>", MISSING),
        ("<div class=carousel><div hidden><img src=/swap.png alt=Swap></div></div>", MISSING),
        ("<iframe title=News width=500 height=300 srcdoc='<img src=/swap.png alt=Swap>'></iframe>", MISSING),
        (f"<img src=/swap.png alt=Swap><p hidden>{TRANSCRIPT}</p>", MISSING),
        (f"<article><img src=/swap.png alt=Swap></article><article>{TRANSCRIPT}</article>", MISSING),
        (f"<img src=/swap.png alt=Swap><details><summary>In words</summary>{TRANSCRIPT}</details>", []),
        (f"<img src=/swap.png alt=Swap aria-describedby=d><p hidden id=d>{TRANSCRIPT}</p>", []),
        ("<img src=/swap.png alt=Swap hidden>", []),
        ("<img src=/swap.png alt=Swap width=400 height=44 style='object-fit:cover;object-position:top'>", []),
        ("<img src=/gone.png alt=Swap width=400 height=300>", []),
        ("<img src=/broken.png alt=Swap width=400 height=300>", MISSING),
    ],
)
def test_where_a_flyer_and_its_words_may_stand(scanner, markup, expected):
    scanner.site.routes |= {"/swap.png": Reply(FLYER), "/broken.png": Reply(status=503)}
    assert found(scanner.scan(markup, "image-text-missing")) == expected


def test_pictures_from_another_site_are_read_and_blocked_ones_are_not_passed(engine, scanner, other_site):
    other_site.routes |= {"/a.avif": Reply(lettered(SWAP, kind="AVIF")), "/b.svg": SVG}
    markup = "".join(f"<img src={other_site.url}{path} alt=Swap width=400 height=190>" for path in other_site.routes)
    [unread] = scanner.scan(markup, *RULES).observations
    assert ("it did not load" in unread.message, unread.occurrences) == (True, 2)
    with Scanner.open(engine, scanner.site, other_site) as allowed:
        assert ["201-4477" in each.location.excerpt for each in allowed.scan(markup, *RULES).observations] == [True] * 2


def test_text_on_a_clear_ground_is_measured_against_the_page(scanner):
    scanner.site.routes["/swap.png"] = Reply(lettered(SWAP, ink="#555", ground=None))
    markup = "<div style=background:{}><img src=/swap.png alt=Swap></div>"
    assert found(scanner.scan(markup.format("#fff"), "image-text-contrast")) == []
    [seen] = scanner.scan(markup.format("#222"), "image-text-contrast").observations
    assert "on #222222), and needs 3:1" in seen.message


def test_logos_and_photographs_never_reach_the_recognizer(scanner, recognized):
    scanner.site.routes |= {"/a.png": Reply(lettered(["Town of Riverside"])), "/b.jpg": Reply(foliage(1))}
    result = scanner.scan("<a href=/><img src=/a.png alt=Riverside></a><img src=/b.jpg alt=Hedge>", *RULES)
    assert (result.observations, recognized) == ([], [])
    assert "seemed to hold text" in result.checks["web.image-text-missing"].note


def test_what_a_limit_leaves_out_needs_review(scanner):
    files = {"/a.png": FLYER, "/b.png": STRIP, "/c.jpg": foliage(2)}
    scanner.site.routes |= {path: Reply(file) for path, file in files.items()}
    markup = "<img src=/a.png alt=Swap><img src=/b.png alt=Borrow><img src=/c.jpg alt=Hedge width=150 height=100>"
    with (
        closing(WebEngine(limits=Limits(pictures=2, pictures_read=0))) as engine,
        Scanner.open(engine, scanner.site) as own,
    ):
        seen = own.scan(markup, *RULES).observations
    assert [(each.occurrences, "not read in full" in each.message) for each in seen] == [(2, True), (1, True)]


def test_a_damaged_file_is_unread_and_spares_the_others():
    damaged, photograph = picture_reader().read([FLYER[:300], foliage(3)], "en", 5)
    assert (bool(damaged.gap), photograph) == (True, Reading())


def test_readers_that_meet_one_picture_at_once_read_it_once(recognized):
    shared, results = ReadingsInMemory(), []
    threads = [
        threading.Thread(target=lambda: results.extend(picture_reader(shared).read([STRIP] * 2, "en", 5)))
        for _ in range(3)
    ]
    for act in (threading.Thread.start, threading.Thread.join):
        list(map(act, threads))
    assert (len(recognized), [each.lines[0].text for each in results]) == (1, ["Borrow seeds today"] * 6)


@pytest.mark.parametrize(
    ("shown", "said", "lacking"),
    [
        ("JUNE 14TH", "on 14 June", []),
        ("June 14", "on 6/14", []),
        ("10/12/2026", "October 12", []),
        ("14 de junio", "el 15 de junio", ["a date"]),
        ("April 3 - 18", "from April 3", ["a date"]),
        ("7 PM - 9 PM", "7-9 p.m.", []),
        ("6:30 p.m.", "at 18:30", []),
        ("6:30 p.m.", "at 6 pm", ["a time"]),
        ("(555) 201-4477", "call 201 4477", []),
        ("020 7946 0321", "call 020 7946 0322", ["a phone number"]),
        ("120 Mill Street", "at 120 Mill St.", []),
        ("ELM COMMUNITY CENTER", "at the library", ["a place"]),
        ("www.example.org/swap", "see our site", ["an email or web address"]),
        ("Budget 2025-2026: $1,204,477, up 1/2 percent", "", []),
    ],
)
def test_a_detail_counts_however_it_is_written(shown, said, lacking):
    assert Text(said).lacks([shown]) == lacking


@pytest.mark.parametrize(
    ("box", "is_level", "height", "is_reported"),
    [
        ((0.1, 0.1, 0.9, 0.2), True, 600, True),
        ((0.1, 0.1, 0.3, 0.13), True, 600, False),
        ((0.1, 0.1, 0.9, 0.2), False, 600, False),
        ((0.1, 0.1, 0.9, 0.2), True, 100, False),
    ],
)
def test_small_slanted_and_illegible_text_is_incidental(box, is_level, height, is_reported):
    sign = Line("For sale, call 555-201-4477", box, 0.03, is_level, (0, 0, 0), (255, 255, 255))
    assert any(faults_of(Reading([sign]), Setting("A house", "", None, (0, 0, 1, 1), height))) == is_reported
