"""Which Latin code page a spreadsheet saved its text in. The bytes fit them all, so the language decides."""

from preflight.engines.common.language import detect_language

# English is in none: its accents are in names, which may come from anywhere.
LATIN_CODE_PAGES = {
    "cp1252": {"ca", "da", "de", "es", "eu", "fi", "fr", "ga", "gl", "is", "it", "nl", "nn", "no", "pt", "sv"},
    "cp1250": {"bs", "cs", "hr", "hu", "pl", "ro", "sh", "sk", "sl", "sq", "sr"},
    "cp1254": {"az", "tr"},
    "cp1257": {"et", "lt", "lv"},
}
_MIN_LETTERS = 12


def fitting_code_page(readings: dict[str, list[str]]) -> str | None:
    """`readings` holds the same texts as each code page reads them. None where it would be a guess."""
    doubtful = [index for index, texts in enumerate(zip(*readings.values(), strict=True)) if len(set(texts)) > 1]
    if not doubtful:
        return next(iter(readings))
    joined = {page: " ".join(texts[index] for index in doubtful) for page, texts in readings.items()}
    fitting = [
        page
        for page, text in joined.items()
        if detect_language(text, min_letters=_MIN_LETTERS) in LATIN_CODE_PAGES[page]
    ]
    return fitting[0] if len({joined[page] for page in fitting}) == 1 else None
