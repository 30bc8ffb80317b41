"""Puts a scan's lines in the order in which a printer would have set them."""

from dataclasses import replace
from itertools import pairwise

from preflight.engines.contract import Box
from preflight.repair.pdf.ocr.records import TextLine, Word


def in_rows(lines: list[TextLine]) -> list[list[TextLine]]:
    """From the top down, and each row from the left."""
    rows: list[list[TextLine]] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        if rows and line.baseline - rows[-1][0].baseline < 0.4 * min(line.size, rows[-1][0].size):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.words[0].left) for row in rows]


def across_blanks(rows: list[list[TextLine]], rules: list[Box]) -> tuple[list[TextLine], list[Box]]:
    """A sentence goes on after a line to write on, which would pass for the gap between two columns.

    Gives the lines, and the rules that are no such blanks.
    """
    lines: list[TextLine] = []
    blanks = set()
    for row in rows:
        first = len(lines)
        near = [rule for rule in rules if -0.1 < (rule[1] - row[0].baseline) / row[0].size < 0.4]
        for line in row:
            last = lines[-1] if len(lines) > first else None
            if last and _are_alike(last, line) and _blank(last.words[-1], line.words[0], line.size, near):
                lines[-1] = replace(last, words=last.words + line.words)
            else:
                lines.append(line)
        for line in lines[first:]:
            for word, after in pairwise(line.words):
                if blank := _blank(word, after, line.size, near):
                    word.blank = True
                    blanks.add(blank)
    return lines, [rule for rule in rules if rule not in blanks]


def _are_alike(first: TextLine, second: TextLine) -> bool:
    return first.size == second.size and first.handwritten == second.handwritten and not (first.slope or second.slope)


def _blank(word: Word, after: Word, size: float, rules: list[Box]) -> Box | None:
    fitting = (rule for rule in rules if abs(rule[0] - word.right) < size and abs(rule[2] - after.left) < size)
    return next((rule for rule in fitting if rule[2] - rule[0] > size), None)
