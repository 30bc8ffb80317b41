import pytest

from tests.web.scanning import Scanner, found, page, sound
from tests.web.servers import Reply

TALK = Reply(sound(1)[:40] + (16_000 * 90).to_bytes(4, "little") + sound(1)[44:] * 90)
CUE = "WEBVTT\n\n00:00.000 --> {}.000\nWelcome\n"
WALL = "<dialog><button>Accept cookies</button></dialog><script>document.querySelector('dialog').showModal()</script>"
FILES = {
    "/talk.wav": TALK,
    "/whole.vtt": CUE.format("01:10"),
    "/short.vtt": CUE.format("00:05"),
    "/bare.vtt": "WEBVTT\n",
    "/empty.vtt": "",
    "/old.srt": "1\n00:00:00,000 --> 00:01:20,000\nWelcome\n",
}


def video(*tracks, more=""):
    inner = "".join(f"<track kind=captions src={each}>" for each in tracks)
    return f"<video src=/talk.wav controls {more}>{inner}</video>"


@pytest.mark.parametrize(
    ("markup", "outcome", "words"),
    [
        (video("/none.vtt"), "failed", "answers 404"),
        (video("/empty.vtt"), "failed", "is empty"),
        (video("/bare.vtt", more="preload=none"), "failed", "holds no captions"),
        (video("/short.vtt", more="preload=none"), "needs_review", "ends at 0:05, but the video lasts 1:30"),
        (video("/old.srt"), "needs_review", "not WebVTT"),
        (video("/whole.vtt", "/none.vtt"), "needs_review", "file 2 of 2 is missing"),
        (video("/whole.vtt"), "needs_review", "give all speech"),
        (video("/whole.vtt") + WALL, "needs_review", "give all speech"),
        (video("/none.vtt") + WALL, "failed", "answers 404"),
    ],
)
def test_caption_files(scanner, markup, outcome, words):
    scanner.site.routes |= FILES
    [seen] = scanner.scan(markup, "captions-file", "video-captions").observations
    assert (seen.outcome, words in seen.message) == (outcome, True), seen.message


def test_each_frame_that_was_not_seen_says_why(scanner, other_site):
    scanner.site.routes |= {
        "/own": page("Plots"),
        "/shy": Reply(page("Plots"), headers={"X-Frame-Options": "DENY"}),
        "/plan.pdf": Reply(b"%PDF-1.7"),
    }
    frames = [f"src={other_site.url}/map", "src=/shy", "src=/plan.pdf", "src=/gone", f"data-src={other_site.url}/a"]
    frames += ["src=/own", f"src={other_site.url}/count width=1 height=1", f"src={other_site.url}/count hidden"]
    markup = "".join(f"<iframe title=Map {each}></iframe>" for each in frames) + "<object data=/own></object>"
    causes = ["no access", "refuses to be framed", "a document", "answers 404", "consent", "a document"]
    messages = [each.message for each in scanner.scan(markup, "frame-not-seen").observations]
    assert [cause in message for cause, message in zip(causes, messages, strict=True)] == [True] * 6, messages


def test_a_page_lists_its_recordings_and_the_frames_of_other_sites(engine, scanner, other_site):
    scanner.site.routes |= FILES | {"/own": page("<audio src=/talk.wav controls title=Talk></audio>")}
    other_site.routes["/map"] = page("<a href=/theirs.mp3>Theirs</a>")
    markup = f"""{video("/short.vtt")}<a href=/minutes.mp3>May meeting</a><iframe src=/own></iframe>
        <iframe title=Plots src='{other_site.url}/map?mid=7&token=secret'></iframe>
        <iframe src=https://www.youtube.com/embed/abc></iframe>"""
    with Scanner.open(engine, scanner.site, other_site) as own:
        result = own.scan(markup, "captions-file", "frame-not-seen", "embedded-player")
    assert [(each.kind, each.url.split("/", 3)[3], each.name, each.state) for each in result.embeds] == [
        ("video", "talk.wav", None, "captions_in_doubt"),
        ("audio", "minutes.mp3", "May meeting", "linked"),
        ("audio", "talk.wav", "Talk", "played"),
        ("frame", "map?mid=7", "Plots", "seen"),
        ("player", "embed/abc", None, "not_seen"),
    ]
    assert [rule for rule, _ in found(result)] == ["captions-file", "embedded-player"]
