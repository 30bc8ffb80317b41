"""Which reader a language needs. The built-in one has Latin letters, Chinese and Japanese; Tesseract has the rest."""

from preflight.engines.common.language import primary_subtag

# By the name that Tesseract gives a script: each language's tag, and the name of its data. The commonest is first.
_SCRIPTS = {
    "Arabic": "ar:ara fa:fas ur:urd ps:pus sd:snd ug:uig",
    "Armenian": "hy:hye",
    "Bengali": "bn:ben as:asm",
    "Canadian_Aboriginal": "iu:iku",
    "Cherokee": "chr:chr",
    "Cyrillic": "ru:rus uk:ukr bg:bul sr:srp be:bel mk:mkd kk:kaz ky:kir mn:mon tg:tgk tt:tat az-cyrl:aze_cyrl "
    "uz-cyrl:uzb_cyrl",
    "Devanagari": "hi:hin mr:mar ne:nep sa:san",
    "Ethiopic": "am:amh ti:tir",
    "Georgian": "ka:kat",
    "Greek": "el:ell grc:grc",
    "Gujarati": "gu:guj",
    "Gurmukhi": "pa:pan",
    "Hebrew": "he:heb yi:yid",
    "Kannada": "kn:kan",
    "Khmer": "km:khm",
    "Korean": "ko:kor",
    "Lao": "lo:lao",
    "Malayalam": "ml:mal",
    "Myanmar": "my:mya",
    "Oriya": "or:ori",
    "Sinhala": "si:sin",
    "Syriac": "syr:syr",
    "Tamil": "ta:tam",
    "Telugu": "te:tel",
    "Thaana": "dv:div",
    "Thai": "th:tha",
    "Tibetan": "bo:bod dz:dzo",
    # The built-in reader lacks their accents.
    "Latin": "vi:vie yo:yor",
}
_DATA = dict(pair.split(":") for pairs in _SCRIPTS.values() for pair in pairs.split())


def data_for(language: str | None) -> str | None:
    """The name of Tesseract's data. None where the built-in reader serves."""
    tag = (language or "").lower()
    if "-latn" in tag and primary_subtag(tag) not in ("vi", "yo"):
        return None
    return _DATA.get("-".join(tag.split("-")[:2])) or _DATA.get(primary_subtag(tag))


def data_of_script(script: str) -> list[str]:
    pairs = _SCRIPTS.get("Korean" if script == "Hangul" else script, "") if script != "Latin" else ""
    return [pair.partition(":")[2] for pair in pairs.split()]


def is_wanted(data: str) -> bool:
    return data in _DATA.values()


def is_other_script(data: str) -> bool:
    return is_wanted(data) and f":{data}" not in _SCRIPTS["Latin"]
