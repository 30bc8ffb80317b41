"""Cuts a traced run into its words, so that each can be marked by itself."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, groupby

from preflight.engines.pdf.model import Run, Shown


def _slices(shown: Shown) -> Iterator[Shown]:
    """Its words and its spaces."""
    if shown.text.split() in ([], [shown.text]):
        yield shown
        return
    measures = shown.measures()
    ends = [0.0, *accumulate(advance for _, advance in measures)]
    scale, start = (shown.right - shown.left) / (ends[-1] or 1), 0
    for _, group in groupby((text for text, _ in measures), str.isspace):
        texts = list(group)
        left, right = (shown.left + ends[at] * scale for at in (start, start + len(texts)))
        yield Shown(
            shown.drawing, shown.operation, shown.first + start, len(texts), "".join(texts), left, right,
            shown.glyphs, shown.mark, shown.setters, shown.spacing, shown.after_gap and not start,
        )  # fmt: skip
        start += len(texts)


def _groups(run: Run) -> list[list[Shown]]:
    """Of each word and each space. None where it cannot be cut."""
    if not (run.upright and run.shown) or run.mark.replaced or run.unseen:
        return []
    groups: list[list[Shown]] = []
    for each in (part for shown in run.shown for part in _slices(shown)):
        if not groups or each.after_gap or each.text.isspace() or groups[-1][-1].text.isspace():
            groups.append([])
        groups[-1].append(each)
    return groups


def _run_of(run: Run, own: list[Shown]) -> Run:
    return replace(run, text="".join(each.text for each in own), left=own[0].left, right=own[-1].right, shown=own)


def words_and_spaces(run: Run) -> list[Run]:
    return [_run_of(run, own) for own in _groups(run)] or [run]


def _is_word(group: list[Shown]) -> bool:
    return any(each.text.strip() for each in group)


def word_edges(run: Run) -> tuple[float, ...]:
    """The left and right of each word of its text, or none where the run is one word or cannot be cut."""
    if (texts := run.text.split()) in ([], [run.text]):
        return ()
    words = list(filter(_is_word, _groups(run)))
    if ["".join(each.text for each in own) for own in words] != texts:
        return ()
    return tuple(round(edge, 1) for own in words for edge in (own[0].left, own[-1].right))


def spaced_words(run: Run) -> list[Run]:
    """One for each pair of `word_edges`, with the spaces after it."""
    words: list[list[Shown]] = [[]]
    for group in _groups(run):
        if _is_word(group) and _is_word(words[-1]):
            words.append([])
        words[-1] += group
    return [_run_of(run, own) for own in words]
