"""Language tags as people and programs write them."""

import re

from preflight.engines.common.language_names import NAMES

_TAG = re.compile(r"([A-Za-z]{2,3})((?:-[A-Za-z0-9]{2,8})*)")
_BY_NAME = {name.casefold(): code for code, name in NAMES.items()}
_BY_NAME |= {"filipino": "fil", "deutsch": "de", "español": "es", "français": "fr", "italiano": "it", "português": "pt"}


def language_tag(text: str) -> str | None:
    """ "en_US" is en-US and "English (UK)" is en. None for what names no language."""
    cleaned = text.strip("\0\ufeff \t\r\n\xa0").replace("_", "-")
    if named := _BY_NAME.get(cleaned.partition("(")[0].strip().casefold()):
        return named
    tag = _TAG.fullmatch(cleaned)
    return tag[1].lower() + tag[2] if tag else None
