"""A second model, for texts of a few words, on which the first is often unsure or wrong.

It takes most of a second and 100 MB to load, through a temporary file, so it cannot be used in the sandbox.
"""

from functools import cache
from typing import Any

from preflight.engines.common.language import (
    DETECTABLE,
    WIDESPREAD,
    are_close,
    differing_language,
    doubtful_words,
    primary_subtag,
)

_NO_LANGUAGE = "zxx"
# The model holds all its languages equally likely, but a stray text is most often English, and seldom in a rare one.
_WEIGHTS, _RARE_WEIGHT = dict.fromkeys(WIDESPREAD, 1.0) | {"en": 2.0}, 0.3
_MIN_SHARE, _MIN_TIMES_LIKELIER = 0.5, 5


def differing_language_checked(declared: str, text: str, *, min_letters: int) -> str | None:
    """As `differing_language`, but the second model decides on a short text that does not read as declared."""
    expected = primary_subtag(declared)
    first = differing_language(declared, text, min_letters=min_letters)
    words = doubtful_words(expected, text, min_letters)
    if not words or not any(are_close(expected, code) for code in _model().labels):
        return first
    chances: dict[str, float] = {
        code: chance * _WEIGHTS.get(code, _RARE_WEIGHT) for code, chance in _model().rank(" ".join(words))
    }
    second = max(chances, key=chances.__getitem__)
    if second == _NO_LANGUAGE or are_close(expected, second):
        return None
    if first and are_close(first, second):
        return first
    found, as_declared = (
        sum(chance for code, chance in chances.items() if are_close(code, language)) for language in (second, expected)
    )
    return second if found >= max(_MIN_SHARE * sum(chances.values()), _MIN_TIMES_LIKELIER * as_declared) else None


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    model = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    model.set_languages([code for code in model.labels if code in DETECTABLE or code == _NO_LANGUAGE])
    return model
