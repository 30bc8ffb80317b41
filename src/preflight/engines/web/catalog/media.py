"""Rules about sound and video."""

from preflight.engines.web.catalog.entry import rule

_TRANSCRIPT_FIX = ("Put a transcript beside the player, or link to one.",)

ENTRIES = (
    rule(
        "autoplay",
        "Sound plays by itself and cannot be stopped",
        "critical",
        wcag="1.4.2",
        act="80f0bf 4c31df aaa1bf",
        why="It drowns out a screen reader.",
        fix=("Remove `autoplay`, or add `muted` or `controls`.",),
    ),
    rule(
        "autoplay-with-controls",
        "Sound plays by itself",
        "minor",
        act="aaa1bf",
        why="A screen reader user must find the player while it drowns out the speech.",
        fix=("Remove `autoplay`, or add `muted`.",),
    ),
    rule(
        "audio-transcript",
        "Recording needs a transcript",
        "major",
        wcag="1.2.1",
        act="e7aa44 2eb176 afb423",
        why="People who are deaf get nothing from sound alone.",
        fix=_TRANSCRIPT_FIX,
    ),
    rule(
        "video-silent-alternative",
        "Silent video needs an alternative",
        "major",
        wcag="1.2.1",
        act="c3232f ee13b5 d7ba54 fd26cf",
        why="People who are blind get nothing from a picture alone.",
        fix=("Tell what the video shows, in text beside it or in a recording.",),
    ),
    rule(
        "video-captions",
        "Video needs captions",
        "critical",
        wcag="1.2.2",
        act="eac66b f51b46 ab4d13",
        assisted=True,
        why="People who are deaf miss what is said.",
        fix=('Add a `<track kind="captions">` with a WebVTT file.',),
    ),
    rule(
        "captions-file",
        "Caption file is missing, empty or cut short",
        "critical",
        wcag="1.2.2",
        why="The player offers captions, but people who are deaf get none, or only the start.",
        fix=("Publish a WebVTT file that covers the whole video, at the address that the `<track>` names.",),
    ),
    rule(
        "video-description",
        "Video needs an audio description",
        "major",
        wcag="1.2.3 1.2.5",
        act="c5a4ea 1ec09b 1ea59c",
        assisted=True,
        why="People who are blind miss what is only shown.",
        fix=("Say in the sound track what the picture shows, or offer a described version.",),
    ),
    rule(
        "video-transcript",
        "Video needs a transcript",
        "minor",
        wcag="1.2.8",
        act="1a02b0",
        why="People who are deafblind can use only text.",
        fix=_TRANSCRIPT_FIX,
    ),
)
