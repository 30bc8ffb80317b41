"""Runs the two PP-OCR networks that RapidOCR ships: one finds lines of text, and one reads them.

RapidOCR's own pipeline keeps neither the place nor the probability of each letter, and may download models.
"""

import ctypes
import os
import threading
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Grey = NDArray[Any]  # one byte a pixel. The networks also take red, green and blue
HEIGHT = 48  # of what the reader takes, in pixels
_STEP = 8  # pixels along the line for each of its answers
_MAX_WIDTH = 6400
_FIRST_IDEOGRAPH = "\u2e80"
_SURE, _RIVAL = 0.9, 0.0005
# The finder takes some 300 MB for a page, and a tenth of the time.
_finding = threading.Semaphore(2)
_loading = threading.Lock()

# Pages are read side by side, which costs less than threads within one. This must come before the first page:
# while another thread is at work in OpenCV, it makes that one divide by zero, which ends the process.
cv2.setNumThreads(0)


@dataclass(frozen=True, slots=True)
class Letter:
    text: str
    x: float  # roughly its middle, in the picture's pixels
    probability: float
    space: float  # the probability of a space before it
    others: tuple[tuple[str, float], ...] = ()  # what else it may be, with the probabilities


@cache
def _load(name: str) -> Any:
    # Otherwise ONNX Runtime reports its use to its maker. It reads this as it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # It would keep a plan for each width of line.
    options.log_severity_level = 3
    path = files("rapidocr") / "models" / f"PP-OCRv6_{name}_small.onnx"
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def load_networks() -> None:
    for name in ("det", "rec"):
        _load(name)


def unload_networks() -> None:
    """They keep hundreds of megabytes of working memory. A thread that is using one keeps it until it is done."""
    _load.cache_clear()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # glibc returns freed memory only when it is told to.
        trim(0)


def _run(name: str, picture: Grey) -> NDArray[np.float32]:
    with _loading:
        session = _load(name)
    values = picture.astype(np.float32) / 127.5 - 1
    # They take blue, green and red.
    planes = np.repeat(values[None], 3, axis=0) if values.ndim == 2 else values.transpose(2, 0, 1)[::-1]
    answer: NDArray[np.float32] = session.run(None, {"x": np.ascontiguousarray(planes[None])})[0][0]
    return answer


@cache
def _alphabet() -> tuple[list[str], NDArray[np.intp]]:
    """What each answer stands for, and the answers that are no Chinese or Japanese."""
    letters = ["", *_load("rec").get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
    letters[letters.index("ⁿ")] = "n"  # as in a raised "2nd"
    return letters, np.flatnonzero([each < _FIRST_IDEOGRAPH for each in letters])


def text_map(picture: Grey, scale: float) -> Grey:
    """For each pixel, how surely it lies on the core of a line, from 0 to 255. It looks at that scale."""
    height, width = picture.shape[:2]
    size = [max(round(side * scale / 32), 1) * 32 for side in (width, height)]
    with _finding:
        found = _run("det", cv2.resize(picture, size, interpolation=cv2.INTER_AREA))[0]
    return np.asarray(cv2.resize((found * 255).astype(np.uint8), (width, height)))


def read_line(picture: Grey, stretch: float = 1.0) -> list[Letter]:
    """The time goes with the width, so a `stretch` below 1 saves some."""
    height, width = picture.shape[:2]
    wanted = min(max(round(width * stretch * HEIGHT / height), _STEP), _MAX_WIDTH)
    way = cv2.INTER_AREA if wanted < width and height >= HEIGHT else cv2.INTER_LINEAR
    resized = cv2.resize(picture, (wanted, HEIGHT), interpolation=way)
    padding = max(-wanted % _STEP, HEIGHT - wanted)
    answers = _run("rec", cv2.copyMakeBorder(resized, 0, 0, 0, padding, cv2.BORDER_REPLICATE))
    letters, western = _alphabet()
    best = answers.argmax(axis=1)
    # A speck or a dash is easily taken for an ideograph.
    eastern = [answers[step, each] for step, each in enumerate(best) if letters[each] >= _FIRST_IDEOGRAPH]
    if eastern and sum(each > _SURE for each in eastern) < 2:
        best = western[answers[:, western].argmax(axis=1)]
    found, last = [], 0
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    for start, end in zip(starts.tolist(), [*starts[1:].tolist(), len(best)], strict=True):
        if (text := letters[best[start]]).strip():
            space = 1.0 if (best[last:start] == len(letters) - 1).any() else answers[last:start, -1].max(initial=0)
            x = (start + end) / 2 * _STEP * width / wanted
            peak = answers[start + int(answers[start:end, best[start]].argmax())]
            rivals = western[peak[western] > _RIVAL] if peak[best[start]] < 1 - _RIVAL else ()
            others = tuple((letters[each], float(peak[each])) for each in rivals if each and each != best[start])
            found.append(Letter(text, x, float(peak[best[start]]), float(space), others))
            last = end
    return found


def confidence(letters: list[Letter]) -> float:
    """That of a word's least certain digit, or else letter, or else sign."""
    choices = ([each for each in letters if test(each.text)] for test in (str.isdigit, str.isalpha, bool))
    return round(min((each.probability for each in next(filter(None, choices), [])), default=0.0), 3)


def certainty(letters: list[Letter]) -> float:
    """Dots and dashes come in any number, and say nothing of how well a line was read."""
    own = [each.probability for each in letters if each.text.isalnum()] or [each.probability for each in letters]
    return sum(own) / len(own) if own else 0.0
