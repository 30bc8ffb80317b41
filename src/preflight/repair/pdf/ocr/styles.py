"""Gives lines the sizes and weights that their type had. What is measured wavers, which would part paragraphs."""

import numpy as np

from preflight.repair.pdf.ocr.words import Measured

_BOLD = 1.2  # times the width of the usual stroke
_CHANGE = 1.1  # the evidence that a change of weight within a line needs, in letters times shares of that width


def set_styles(lines: list[Measured]) -> None:
    printed = [each for each in lines if not each.line.handwritten and each.length] or lines
    if not printed:
        return
    sizes = _usual_sizes(printed)
    body = sizes[0]
    for each in lines:
        line = each.line
        nearest = min(sizes, key=lambda size: abs(np.log(size / line.size)) - 0.03 * (size == body))
        is_unsure = each.length < 4 and 0.6 < line.size / body < 1.35
        line.size = body if line.handwritten or is_unsure or not each.length else nearest
    weights = {each: _weights(each, body) for each in printed}
    usual = np.percentile(
        [weight for each in printed for weight in weights[each]],
        35,
        weights=[len(word.text) for each in printed for word in each.line.words],
        method="inverted_cdf",
    )
    for each in printed:
        evidence = [
            float(np.clip(weight / usual - _BOLD, -0.25, 0.25)) * min(sum(map(str.isalnum, word.text)), 8)
            for weight, word in zip(weights[each], each.line.words, strict=True)
        ]
        for word, is_bold in zip(each.line.words, _smoothed(evidence), strict=True):
            word.bold = is_bold


def _usual_sizes(lines: list[Measured]) -> list[float]:
    """The commonest first."""
    logs = np.log([each.line.size for each in lines])
    amounts = np.array([each.length + 0.1 for each in lines])
    found = []
    while len(logs):
        centre = logs[((np.abs(logs[:, None] - logs) < 0.06) @ amounts).argmax()]
        near = np.abs(logs - centre) < 0.06
        centre = np.average(logs[near], weights=amounts[near])
        found.append(float(np.exp(centre)))
        # A short line is measured less well.
        rest = np.abs(logs - centre) > np.where(amounts < 12, 0.14, 0.1)
        logs, amounts = logs[rest & ~near], amounts[rest & ~near]
    return found


def _weights(each: Measured, body: float) -> list[float]:
    """Blur widens the strokes of small type by as much as those of large type. Capitals have wider ones."""
    scale = (each.line.size / body) ** 0.7
    pairs = zip(each.strokes, each.line.words, strict=True)
    return [max(stroke, 0.1) / scale / (1.05 if word.text.upper() == word.text else 1) for stroke, word in pairs]


def _smoothed(evidence: list[float]) -> list[bool]:
    """The weights that agree best with the evidence, where each change costs some."""
    paths: dict[bool, tuple[float, list[bool]]] = {False: (0.0, []), True: (0.0, [])}
    for amount in evidence:
        best = {bold: max(paths[bold], (paths[not bold][0] - _CHANGE, paths[not bold][1])) for bold in paths}
        paths = {bold: (score + amount * bold, [*path, bold]) for bold, (score, path) in best.items()}
    return max(paths.values())[1]
